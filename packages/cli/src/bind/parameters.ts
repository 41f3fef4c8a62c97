import { memoryOf } from '@kerngrad/analysis';
import {
  alignmentOf,
  isBodilessCall,
  leavesOf,
  usageError,
  refuse,
  sizeOf,
  typeName,
  type Func,
  type Module,
  type Parameter,
  type ScalarName,
  type Type,
} from '@kerngrad/ir';

/** How a binding gets each of the kernel's arguments. The expressions are in the binding's language. */
export interface BindingRequest {
  /** Arrays that the binding allocates, as zeros of this shape, and returns. */
  readonly returns: Readonly<Record<string, string>>;
  /** Arrays that the kernel changes in place. The binding takes them, and returns changed copies. */
  readonly updates: readonly string[];
  /** Numbers that are computed instead of passed. */
  readonly computed: Readonly<Record<string, string>>;
  /** The shapes that input arrays must have. */
  readonly shapes: Readonly<Record<string, string>>;
  /** More integer arguments, which only the expressions use. */
  readonly sizes: readonly string[];
  readonly grid: string;
  readonly block: string;
  readonly sharedBytes: string | undefined;
}

export interface BoundParameter {
  readonly name: string;
  /** An active number is an `input`, since only a tensor can carry a derivative. */
  readonly role: 'number' | 'input' | 'updated' | 'returned';
  readonly scalar: ScalarName;
  readonly active: boolean;
  readonly byValue: boolean;
  /** For an array of structs: the field that each number of an element belongs to, or `-` for padding. */
  readonly columns: readonly string[];
  readonly alignment: number;
}

/** The one scalar type that an element is made of, with the field at each of its places. */
function layoutOf(element: Type): Pick<BoundParameter, 'scalar' | 'columns'> | undefined {
  const leaves = leavesOf(element);
  const type = leaves[0]?.type;
  if (type?.kind !== 'scalar' || leaves.some((leaf) => typeName(leaf.type) !== type.name)) return undefined;
  const fields = new Map(leaves.map(({ offset, path }) => [offset / sizeOf(type), path.join('.')]));
  const columns = Array.from({ length: sizeOf(element) / sizeOf(type) }, (_, i) => fields.get(i) ?? '-');
  return { scalar: type.name, columns };
}

export const isInput = ({ role }: BoundParameter): boolean => role === 'input' || role === 'updated';
export const isOutput = ({ role }: BoundParameter): boolean => role === 'returned' || role === 'updated';
export const isPadded = ({ columns }: BoundParameter): boolean => columns.includes('-');

function checkNames(kernel: Func, request: BindingRequest): void {
  const named = (isArray: boolean) =>
    kernel.params.filter(({ value }) => (value.type.kind === 'pointer') === isArray).map(({ name }) => name);
  const arrays = [...Object.keys(request.returns), ...request.updates];
  const expect = (names: readonly string[], known: readonly string[], what: string) => {
    const stray = names.find((name) => !known.includes(name));
    if (stray !== undefined)
      usageError(`${kernel.id} has no ${what} '${stray}'`, `its ${what}s are: ${known.join(', ') || 'none'}`);
  };
  expect([...arrays, ...Object.keys(request.shapes)], named(true), 'array');
  expect(Object.keys(request.computed), named(false), 'number');
  const twice = [...request.updates, ...Object.keys(request.shapes)].find((name) =>
    Object.hasOwn(request.returns, name),
  );
  if (twice !== undefined) usageError(`'${twice}' is given to --returns, and also as an input`);
  const clash = request.sizes.find((name) => kernel.params.some((param) => param.name === name));
  if (clash !== undefined) usageError(`--size ${clash} is already a parameter of ${kernel.id}`);
}

/** Decides each parameter's part in a binding, and stops on any that a tensor or a number cannot stand for. */
export function bindParameters(module: Module, kernel: Func, tangent: Func, request: BindingRequest): BoundParameter[] {
  checkNames(kernel, request);
  const global = tangent.params.find(({ shadow }) => shadow?.isGlobal)?.shadow;
  if (global) refuse(kernel.location, `a binding cannot pass the global '${global.of}'`, 'make it a parameter');
  const writes = memoryOf(module, kernel)
    .accessesIn(kernel.body)
    .filter((access) => access.writes);

  function roleOf({ name, value }: Parameter, active: boolean): BoundParameter['role'] {
    if (value.type.kind !== 'pointer') {
      if (active && Object.hasOwn(request.computed, name))
        usageError(`'${name}' is in --wrt, so it cannot be computed by --let`);
      return active ? 'input' : 'number';
    }
    if (Object.hasOwn(request.returns, name)) return 'returned';
    if (request.updates.includes(name)) return 'updated';
    const { readOnly } = value.type;
    // A function that has no body is taken to respect `const`, though the kernel itself may cast it away.
    const isWritten = ({ op, place: { root } }: (typeof writes)[number]) =>
      root.space === 'parameter' && root.name === name && !(readOnly && (isBodilessCall(op) || op.kind === 'call'));
    if (writes.some(isWritten)) {
      usageError(
        `${kernel.id} writes '${name}'`,
        `give its shape, as in --returns '${name}=(n, 3)', or pass it in with --updates ${name}`,
      );
    }
    return 'input';
  }

  const bound = kernel.params.map((parameter): BoundParameter => {
    const { name, passing, value } = parameter;
    const element = value.type.kind === 'pointer' ? value.type.to : value.type;
    const byValue = value.type.kind !== 'pointer';
    const layout = passing === 'value' ? layoutOf(element) : undefined;
    if (!layout || (byValue && ['__half', '__nv_bfloat16'].includes(layout.scalar))) {
      refuse(
        kernel.location,
        `a binding cannot pass '${name}', of type ${typeName(passing === 'value' ? value.type : element)}`,
        'pass integers, floats, doubles, and pointers to numbers or to structs of one numeric type',
      );
    }
    const active = tangent.params.some(({ shadow }) => shadow?.of === name);
    return { name, role: roleOf(parameter, active), active, byValue, alignment: alignmentOf(element), ...layout };
  });
  const active = bound.filter((each) => each.active);
  if (!active.some(isInput)) usageError('the binding would have no differentiable input', 'name one with --wrt');
  if (!active.some(isOutput)) usageError('the binding would have no differentiable output', 'name one with --returns');
  return bound;
}
