// A kernel's parameters and globals, taken apart into the numbers and arrays that a binding passes.
import { DEREFERENCE, calleesFirst, isPrefix, memoryOf, type Place } from '@kerngrad/analysis';
import {
  alignmentOf,
  allOps,
  at,
  fieldOffsets,
  isBodilessCall,
  isFloat,
  leavesOf,
  pointee,
  refuse,
  sizeOf,
  typeName,
} from '@kerngrad/ir';
import type { Func, GlobalVariable, Module, Op, ScalarName, Type } from '@kerngrad/ir';

/** As NumPy and PyTorch name them. */
export const DTYPES: Readonly<Record<ScalarName, string>> = {
  bool: 'bool',
  char: 'int8',
  'signed char': 'int8',
  'unsigned char': 'uint8',
  short: 'int16',
  'unsigned short': 'uint16',
  int: 'int32',
  unsigned: 'uint32',
  long: 'int64',
  'unsigned long': 'uint64',
  'long long': 'int64',
  'unsigned long long': 'uint64',
  __half: 'float16',
  __nv_bfloat16: 'bfloat16',
  float: 'float32',
  double: 'float64',
};

export interface Slot {
  /** Such as `x`, `a.data` or `a.rows[2]`. */
  readonly name: string;
  /** The parameter or global that holds it, with that one's size and the offset in it. */
  readonly variable: string;
  readonly variableBytes: number;
  readonly offset: number;
  readonly scalar: ScalarName;
  readonly dtype: string;
  readonly active: boolean;
}

export interface ArraySlot extends Slot {
  /** For an array of structs: the field that each number of an element belongs to, or `-` for padding. */
  readonly columns: readonly string[];
  /** That of the widest type that the kernel reads it as. */
  readonly alignment: number;
  readonly written: boolean;
  /** Set for a global, which is a copy of this many elements. */
  readonly count?: number;
}

export type Tree =
  | { readonly kind: 'integer' | 'real' | 'array'; readonly index: number }
  | { readonly kind: 'struct'; readonly fields: Readonly<Record<string, Tree>> }
  | { readonly kind: 'list'; readonly items: readonly Tree[] }
  | {
      readonly kind: 'accessor';
      readonly index: number;
      readonly sizes: readonly number[];
      readonly strides: readonly number[];
    };

export interface Variable {
  readonly name: string;
  readonly tree: Tree;
  /** In a template: its type in terms of the template's parameters. */
  readonly generic?: string | undefined;
}

export interface Layout {
  readonly parameters: readonly Variable[];
  readonly globals: readonly Variable[];
  readonly integers: readonly Slot[];
  readonly reals: readonly Slot[];
  readonly arrays: readonly ArraySlot[];
}

/** The fields on the way to a slot, after its variable. */
const stepsOf = (name: string) => name.replace(/\[\d+\]/g, '').split('.');

/** Whether a place may be in the array that a parameter is, or holds a pointer to. */
export function liesIn(
  { root, path }: Place,
  { name, variable, count }: Pick<ArraySlot, 'name' | 'variable' | 'count'>,
): boolean {
  if (root.space !== 'parameter' || root.name !== variable || count !== undefined) return false;
  if (name === variable) return true;
  const fields = stepsOf(name).slice(1);
  const pointer = path.slice(0, path.indexOf(DEREFERENCE));
  return path.includes(DEREFERENCE) && (isPrefix(pointer, fields) || isPrefix(fields, pointer));
}

/** The one scalar type that an element is made of, with the field at each of its places. */
function columnsOf(element: Type): Pick<ArraySlot, 'scalar' | 'columns'> | undefined {
  const leaves = leavesOf(element);
  const type = leaves[0]?.type;
  if (type?.kind !== 'scalar' || leaves.some((leaf) => typeName(leaf.type) !== type.name)) return undefined;
  const fields = new Map(leaves.map(({ offset, path }) => [offset / sizeOf(type), path.join('.')]));
  const columns = Array.from({ length: sizeOf(element) / sizeOf(type) }, (_, i) => fields.get(i) ?? '-');
  return { scalar: type.name, columns };
}

const innermost = (type: Type): Type => (type.kind === 'array' ? innermost(type.element) : type);

function asAccessor({ data_, sizes_, strides_ }: Readonly<Record<string, Tree>>): Tree | undefined {
  if (data_?.kind !== 'array' || sizes_?.kind !== 'list' || strides_?.kind !== 'list') return undefined;
  const indices = (items: readonly Tree[]) => items.flatMap((item) => (item.kind === 'integer' ? item.index : []));
  return { kind: 'accessor', index: data_.index, sizes: indices(sizes_.items), strides: indices(strides_.items) };
}

/** `globals` are those that the binding sets, and `active` the names in `--wrt` and `--of`. */
export function layoutOf(
  module: Module,
  kernel: Func,
  globals: readonly GlobalVariable[],
  active: readonly string[],
): Layout {
  const integers: Slot[] = [];
  const reals: Slot[] = [];
  const arrays: ArraySlot[] = [];
  const { accessesIn, placesOf } = memoryOf(module, kernel);
  const writes = accessesIn(kernel.body).filter((access) => access.writes);
  const isActive = (name: string) =>
    active.map(stepsOf).some((picked) => isPrefix(picked, stepsOf(name)) || isPrefix(stepsOf(name), picked));

  /** A callee's casts count for every array that it is given. */
  const isCast = ({ kind, results }: Op) => kind === 'convert' && at(results, 0).type.kind === 'pointer';
  const castsIn = (func: Func) => allOps(func.body).filter(isCast);
  const casts = allOps(kernel.body).flatMap((op) => {
    const callee = op.kind === 'call' ? module.functions.filter(({ id }) => id === op.callee) : [];
    const found = isCast(op) ? [op] : calleesFirst(module, callee).flatMap(castsIn);
    return found.map(({ results }) => ({ op, alignment: alignmentOf(pointee(at(results, 0))) }));
  });

  function refuseType(name: string, type: Type): never {
    return refuse(
      kernel.location,
      `a binding cannot pass '${name}', of type ${typeName(type)}`,
      'pass numbers, pointers to numbers or to structs of one numeric type, and structs of these',
    );
  }

  type Position = Pick<Slot, 'name' | 'variable' | 'variableBytes' | 'offset'>;

  function addArray(position: Position, element: Type, more: { readOnly?: boolean | undefined; count?: number }): Tree {
    const { readOnly, ...rest } = more;
    const found = columnsOf(element) ?? refuseType(position.name, element);
    const isInside = (place: Place) => liesIn(place, { ...position, ...rest });
    const own = casts.filter(({ op }) => op.operands.flatMap(placesOf).some(isInside));
    arrays.push({
      ...position,
      ...found,
      ...rest,
      dtype: DTYPES[found.scalar],
      active: isActive(position.name) && isFloat(at(leavesOf(element), 0).type),
      alignment: Math.max(alignmentOf(element), ...own.map(({ alignment }) => alignment)),
      // A function that has no body is taken to respect `const`, though the kernel itself may cast it away.
      written: writes.some(
        ({ op, place }) => isInside(place) && !(readOnly && (isBodilessCall(op) || op.kind === 'call')),
      ),
    });
    return { kind: 'array', index: arrays.length - 1 };
  }

  function add(position: Position, type: Type): Tree {
    const part = (suffix: string, offset: number, inner: Type) =>
      add({ ...position, name: position.name + suffix, offset: position.offset + offset }, inner);
    switch (type.kind) {
      case 'scalar': {
        const list = isFloat(type) ? reals : integers;
        const slot = { ...position, scalar: type.name, dtype: DTYPES[type.name] };
        list.push({ ...slot, active: isFloat(type) && isActive(position.name) });
        return { kind: isFloat(type) ? 'real' : 'integer', index: list.length - 1 };
      }
      case 'pointer':
        return addArray(position, type.to, { readOnly: type.readOnly });
      case 'array': {
        const items = Array.from({ length: type.length }, (_, i) =>
          part(`[${i}]`, i * sizeOf(type.element), type.element),
        );
        return { kind: 'list', items };
      }
      case 'struct': {
        const offsets = fieldOffsets(type);
        const fields = Object.fromEntries(
          type.fields.map(({ name, type: inner }, i) => [name, part(`.${name}`, at(offsets, i), inner)]),
        );
        return (type.name.includes('PackedTensorAccessor') && asAccessor(fields)) || { kind: 'struct', fields };
      }
      case 'opaque':
        return refuseType(position.name, type);
    }
  }

  const whole = (name: string, type: Type): Position => ({
    name,
    variable: name,
    variableBytes: sizeOf(type),
    offset: 0,
  });
  const parameters = kernel.params.map(({ name, passing, value, generic }): Variable => {
    if (passing === 'reference') refuseType(name, value.type);
    const type = passing === 'copy' ? pointee(value) : value.type;
    return { name, generic, tree: add(whole(name, type), type) };
  });
  // The shadow of a global is in device memory, as an array's is.
  const set = globals.map(({ name, type }): Variable => {
    const element = innermost(type);
    const isArray = isActive(name) || (type.kind === 'array' && columnsOf(element) !== undefined);
    const count = sizeOf(type) / sizeOf(element);
    return { name, tree: isArray ? addArray(whole(name, type), element, { count }) : add(whole(name, type), type) };
  });
  return { parameters, globals: set, integers, reals, arrays };
}
