// A kernel of another language takes only scalars and arrays, and cannot see the source's globals.
import {
  allOps,
  createBuilder,
  forEachUse,
  leavesOf,
  lookup,
  newValue,
  operandOf,
  pointee,
  refuse,
  resultOf,
  typeName,
} from '@kerngrad/ir';
import type { Func, Leaf, Op, Operand, Parameter, Value } from '@kerngrad/ir';
import { lowerOps } from './rewrite';

/** What a caller of the CUDA function would pass, and the part of it that one parameter takes. */
export interface ArgumentSource {
  /** A parameter's name, or a global's qualified one. */
  readonly variable: string;
  /** The index among the parameters of the function that the kernel was made from. A global has none. */
  readonly parameter: number | undefined;
  /** The subscripts of a pack, and then the way to a part of a struct that is passed by value. */
  readonly path: Leaf['path'];
}

/** As C++ would name it: `atoms.position`, or `x_d[1]`. */
export const argumentName = ({ variable, path }: ArgumentSource): string =>
  variable + path.map((step) => (typeof step === 'string' ? `.${step}` : `[${step}]`)).join('');

/** The addresses inside an object, each with its path. One that a computed index leads to has none. */
function addressesIn({ body }: Func, object: Value): Map<Operand, Leaf['path'] | undefined> {
  const paths = new Map<Operand, Leaf['path'] | undefined>([[object, []]]);
  for (const op of allOps(body)) {
    if ((op.kind !== 'member' && op.kind !== 'element') || !paths.has(operandOf(op))) continue;
    const outer = paths.get(operandOf(op));
    const [, index] = op.operands;
    const step = op.kind === 'member' ? op.field : index?.kind === 'constant' ? Number(index.value) : undefined;
    paths.set(resultOf(op), outer && step !== undefined ? [...outer, step] : undefined);
  }
  return paths;
}

/** Reads a struct's parts from their own parameters. A copy in memory serves a kernel that writes or indexes it. */
function readParts(func: Func, object: Value, parts: ReadonlyMap<Leaf, Value>): Func {
  const paths = addressesIn(func, object);
  const byPath = new Map([...parts].map(([{ path }, value]) => [path.join(), value]));
  let isOnlyRead = true;
  let isIndexed = false;
  forEachUse(func.body, (operand, user) => {
    if (!paths.has(operand)) return;
    isOnlyRead &&= ['member', 'element', 'load'].includes(user?.kind ?? '');
    isIndexed ||= user?.kind === 'load' && !partAt(user);
  });
  function partAt(load: Op): Value | undefined {
    const path = paths.get(operandOf(load));
    return path && byPath.get(path.join());
  }
  const { body } = lowerOps(func, (_, op) => {
    const part = isOnlyRead && op.kind === 'load' ? partAt(op) : undefined;
    return part && [part];
  });
  const b = createBuilder(func.location);
  const copy = b.block(() => {
    b.add({ kind: 'alloc', space: 'private', results: [object] });
    if (isOnlyRead && !isIndexed) return;
    for (const [{ path }, value] of parts) b.store(b.leaf(object, path), value);
  });
  return { ...func, body: { ...body, ops: [...copy.ops, ...body.ops] } };
}

/** Splits the structs and packs that a kernel takes by value, and makes a parameter of each global that it uses. */
export function flattenParameters(kernel: Func): { func: Func; sources: Map<Value, ArgumentSource> } {
  const sources = new Map<Value, ArgumentSource>();
  const params: Parameter[] = [];
  let func = kernel;

  function declare(value: Value, source: ArgumentSource, original?: Parameter): Value {
    if (value.type.kind === 'opaque')
      refuse(
        kernel.location,
        `'${argumentName(source)}' is a ${typeName(value.type)}, which only CUDA has`,
        'Pass numbers and arrays of numbers, or use --target cuda.',
      );
    const name = [source.variable.replace(/^.*::/, ''), ...source.path].join('_');
    params.push({ ...original, name, value, passing: 'value', pack: undefined });
    sources.set(value, source);
    return value;
  }

  kernel.params.forEach((original, parameter) => {
    const { name: variable, value, passing, pack = [] } = original;
    const subscripts = pack.map(({ index }) => index);
    if (passing !== 'copy') return void declare(value, { variable, parameter, path: subscripts }, original);
    const parts = leavesOf(pointee(value)).map((leaf) => {
      const source = { variable, parameter, path: [...subscripts, ...leaf.path] };
      return [leaf, declare(newValue(leaf.type, [variable, ...source.path].join('_')), source, original)] as const;
    });
    func = readParts(func, value, new Map(parts));
  });

  const globals = new Map<string, Operand>();
  func = lowerOps(func, (_, op) => {
    if (op.kind !== 'global') return undefined;
    if (!globals.has(op.name)) {
      const value = newValue(resultOf(op).type, op.name.replace(/^.*::/, ''));
      globals.set(op.name, declare(value, { variable: op.name, parameter: undefined, path: [] }));
    }
    return [lookup(globals, op.name)];
  });
  return { func: { ...func, params }, sources };
}
