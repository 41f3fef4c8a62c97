/** Subjects whose companions are written out in the test, so that the checker is tested apart from the compiler. */
import {
  DOUBLE,
  EMPTY_REGION,
  INT,
  newValue,
  pointerTo,
  type Func,
  type Parameter,
  type ShadowKind,
  type Type,
} from '@kerngrad/ir';
import type { Subject } from '../src';

const location = { file: 'test.cu', line: 1, column: 1 };

const parameter = (name: string, type: Type): Parameter => ({ name, value: newValue(type), passing: 'value' });

/** The C++ parameters of `scale`-shaped kernels: `(int n, const T* x, T* y)` and its companions'. */
export const signatures = (real: string) => ({
  primal: `(int n, const ${real}* x, ${real}* y)`,
  tangent: `(int n, const ${real}* x, const ${real}* x_d, ${real}* y, ${real}* y_d)`,
  adjoint: `(int n, const ${real}* x, ${real}* x_b, ${real}* y, ${real}* y_b)`,
});

export function subjectNamed(name: string, real: Type = DOUBLE, scratch: string[] = []): Subject {
  const n = parameter('n', INT);
  const x = parameter('x', { ...pointerTo(real), readOnly: true });
  const y = parameter('y', pointerTo(real));
  const shadow = (kind: ShadowKind, of: string, use: 'reads' | 'writes'): Parameter => ({
    ...parameter(`${of}_shadow`, pointerTo(real)),
    shadow: { kind, of, fields: [[]], use },
  });
  const func = (id: string, params: Parameter[]): Func => ({
    id,
    name: id,
    namespace: [],
    kind: 'kernel',
    params,
    body: EMPTY_REGION,
    location,
  });
  const shadowed = (kind: ShadowKind) => [n, x, shadow(kind, 'x', 'reads'), y, shadow(kind, 'y', 'writes')];
  return {
    primal: func(name, [n, x, y]),
    tangent: func(`${name}_d`, shadowed('tangent')),
    adjoint: {
      ...func(`${name}_b`, shadowed('adjoint')),
      companion: { primal: name, mode: 'reverse', public: true, scratch },
    },
    globals: [],
    precision: real === DOUBLE ? 'double' : 'float',
  };
}
