// CUDA's functions in terms of C's, for the languages that lack them.
import {
  FROM_INTEGER,
  INT,
  PERMUTE_BYTES,
  TO_INTEGER,
  UNSIGNED,
  bitField,
  constant,
  int,
  intrinsic,
  isSigned,
  refuse,
  resultOf,
  scalar,
  shownName,
  sizeOf,
} from '@kerngrad/ir';
import type { BinaryOperator, Builder, Func, Operand, Primitive } from '@kerngrad/ir';
import { lowerOps } from './rewrite';

const WIDE = scalar('unsigned long long');
const ROUNDINGS: Readonly<Record<string, string>> = { rn: 'rint', rz: 'trunc', ru: 'ceil', rd: 'floor' };

function expand(b: Builder, op: Primitive): Operand | undefined {
  const { operands, name } = op;
  const { type } = resultOf(op);
  const [x = int(0), y = x, z = x] = operands;
  const number = (value: number) => constant(type, value);
  const call = (callee: string, ...given: Operand[]) => b.math(callee, given, type);
  const apply = (operator: BinaryOperator, left: Operand, right: Operand) => b.binary(operator, left, right);
  const inverse = (value: Operand) => apply('div', number(1), value);
  const norm = () => operands.reduce((length, each) => call('hypot', length, each));
  const joined = () => apply('or', apply('shl', b.convert(y, WIDE), int(32)), b.convert(x, WIDE));
  const low24 = (value: Operand) => apply('shr', apply('shl', value, int(8)), int(8));
  switch (name) {
    case 'add':
    case 'sub':
    case 'div':
      return apply(name, x, y);
    case 'mul':
      return b.value(intrinsic('mul_rn', [x, y]), type);
    case 'rcp':
      return inverse(x);
    case 'saturate':
      return call('fmin', call('fmax', x, number(0)), number(1));
    case 'fdim':
      return b.select(apply('le', x, y), number(0), apply('sub', x, y));
    case 'nearbyint':
      return call('rint', x);
    case 'scalbn':
      return call('ldexp', x, y);
    case 'rcbrt':
      return inverse(call('cbrt', x));
    case 'norm3d':
    case 'norm4d':
      return norm();
    case 'rhypot':
    case 'rnorm3d':
    case 'rnorm4d':
      return inverse(norm());
    case 'normcdf':
      return apply('mul', number(0.5), call('erfc', apply('mul', x, number(-Math.SQRT1_2))));
    case 'lrint':
    case 'llrint':
      return b.convert(b.math('rint', [x], x.type), type);
    case 'lround':
    case 'llround':
      return b.convert(b.math('round', [x], x.type), type);
    case TO_INTEGER:
      return b.convert(b.math(ROUNDINGS[shownName(op).slice(-2)] ?? 'trunc', [x], x.type), type);
    case FROM_INTEGER:
      return b.convert(x, type);
    case '__mul24':
    case '__umul24':
      return apply('mul', low24(x), low24(y));
    case '__mulhi':
    case '__umulhi': {
      const wide = isSigned(type) ? scalar('long long') : WIDE;
      return b.convert(apply('shr', apply('mul', b.convert(x, wide), b.convert(y, wide)), int(32)), type);
    }
    case '__sad':
    case '__usad': {
      const [larger = x, smaller = x] = ['max', 'min'].map((each) => b.convert(b.math(each, [x, y], x.type), UNSIGNED));
      return apply('add', apply('sub', larger, smaller), z);
    }
    case '__funnelshift_l':
      return b.convert(apply('shr', apply('shl', joined(), bitField(b, z, 0, 5)), int(32)), type);
    case '__funnelshift_r':
      return b.convert(apply('shr', joined(), bitField(b, z, 0, 5)), type);
    case PERMUTE_BYTES: {
      const bytes = joined();
      const picked = [0, 1, 2, 3].map((i) => {
        const shift = apply('mul', b.convert(bitField(b, z, 4 * i, 3), INT), int(8));
        return apply('shl', bitField(b, b.convert(apply('shr', bytes, shift), type), 0, 8), int(8 * i));
      });
      return picked.reduce((word, byte) => apply('or', word, byte));
    }
    default:
      return undefined;
  }
}

/** Rounding in one direction is the point of such a call, so it is not replaced by rounding to nearest. */
function refuseDirected(op: Primitive): void {
  const [first] = op.operands;
  const isExact = op.name === FROM_INTEGER && first && sizeOf(first.type) < sizeOf(resultOf(op).type);
  if (op.name === TO_INTEGER || isExact || !/^__.*_r[zud]$/.test(shownName(op))) return;
  refuse(op.location, `this target cannot round as '${shownName(op)}' does`, 'Use the form that rounds to nearest.');
}

/** Rewrites each function that is not the language's own, where simpler ones give it. The back end refuses the rest. */
export const lowerMath = (func: Func, isNative: (op: Primitive) => boolean): Func =>
  lowerOps(func, (b, op) => {
    if (op.kind !== 'primitive' || op.effect !== 'none' || op.results.length !== 1) return undefined;
    refuseDirected(op);
    const result = isNative(op) ? undefined : expand(b, op);
    return result && [result];
  });
