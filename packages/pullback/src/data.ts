// What a pullback's caller hands over: arrays, and values that have gradients.
import { DEREFERENCE, arraysUsedBy, isPrefix, type Access, type Place } from '@kerngrad/analysis';
import { VOID, at, holdsFloat, leavesOf, pointee, reachesFloat, sameType } from '@kerngrad/ir';
import type {
  ArrayArgument,
  FieldPath,
  Func,
  GlobalVariable,
  Leaf,
  Module,
  Parameter,
  PointerType,
  Shadow,
  Type,
} from '@kerngrad/ir';

/** An `array` is behind a parameter or behind a pointer in a struct that is passed by value. A `value` is such a parameter itself. */
type Source =
  | { readonly kind: 'array'; readonly param: Parameter; readonly path: Leaf['path']; readonly pointer: PointerType }
  | { readonly kind: 'value'; readonly param: Parameter }
  | { readonly kind: 'global'; readonly global: GlobalVariable };

export type Datum = Source & {
  /** As the user names it: `x`, `a.data` or `a.rows[2]`. */
  readonly id: string;
  /** As part of an identifier. */
  readonly name: string;
  readonly element: Type;
  /** The fields of an element that are in `--wrt`, and in `--of`. */
  readonly inputs: readonly FieldPath[];
  readonly outputs: readonly FieldPath[];
  /** The kernel's accesses of it. */
  readonly accesses: readonly Access[];
  readonly isWritten: boolean;
};

export const idOf = ({ variable, pointer = [] }: ArrayArgument): string =>
  variable + pointer.map((step) => (typeof step === 'string' ? `.${step}` : `[${step}]`)).join('');

export const fieldsOf = (path: Leaf['path']): string[] => path.filter((step) => typeof step === 'string');

/** Whether every field of `part` is among `whole`. */
export const covers = (whole: readonly FieldPath[], part: readonly FieldPath[]): boolean =>
  part.every((path) => whole.some((each) => isPrefix(each, path)));

/** Whether a place is behind a pointer that lies in device memory, where the host cannot see it. */
export function isIndirect(func: Func, { root, path }: Place): boolean {
  const isCopy = func.params.some(({ value, passing }) => value === root.value && passing === 'copy');
  return path.filter((step) => step === DEREFERENCE).length > (isCopy ? 1 : 0);
}

/** The picked fields, as seen from behind the pointer at `path`. Picking a struct leaves out its arrays of integers. */
function behind(picked: readonly FieldPath[], path: Leaf['path'], element: Type): FieldPath[] {
  const fields = fieldsOf(path);
  const mayHoldFloats = reachesFloat(element) || sameType(element, VOID);
  return picked.flatMap((each) => {
    if (isPrefix(fields, each)) return [each.slice(fields.length)];
    return isPrefix(each, fields) && mayHoldFloats ? [[]] : [];
  });
}

/** The data of a kernel, in the order of its parameters, and then its globals. `shadows` are those of its adjoint. */
export function dataOf(module: Module, kernel: Func, shadows: readonly Shadow[]): Datum[] {
  const used = arraysUsedBy(module, kernel);

  function datum(
    source: Source,
    argument: ArrayArgument,
    element: Type,
    pick: (paths: readonly FieldPath[]) => readonly FieldPath[],
  ): Datum {
    const id = idOf(argument);
    const isIt = (each: ArrayArgument) => each.isGlobal === argument.isGlobal && idOf(each) === id;
    const accesses = used
      .flatMap((array) => (array.candidates.some(isIt) ? array.accesses : []))
      .filter(({ place }) => !isIndirect(kernel, place));
    const shadowsFor = (name: string) =>
      shadows.filter(({ of, isGlobal = false }) => of === name && isGlobal === argument.isGlobal);
    // An array that was separated from its struct has a shadow of its own, whose fields are already the array's.
    const separate = argument.pointer ? shadowsFor(id) : [];
    const picked = (side: 'inputs' | 'outputs') =>
      separate[0]?.[side] ?? pick(shadowsFor(argument.variable).flatMap((shadow) => shadow[side] ?? []));
    const isConst = source.kind === 'array' && source.pointer.readOnly === true;
    // A function that has no body is taken to respect `const`, though the kernel itself may cast it away.
    const isWritten = accesses.some(({ op, writes }) => writes && !(isConst && op.kind === 'primitive'));
    return {
      ...source,
      id,
      name: [at(argument.variable.split('::'), -1), ...(argument.pointer ?? [])].join('_'),
      element,
      inputs: picked('inputs'),
      outputs: source.kind === 'value' ? [] : picked('outputs'),
      accesses,
      isWritten,
    };
  }

  function ofParameter(param: Parameter): Datum[] {
    const argument = { variable: param.name, isGlobal: false };
    const { type } = param.value;
    if (type.kind !== 'pointer') return [datum({ kind: 'value', param }, argument, type, (paths) => paths)];
    if (param.passing !== 'copy')
      return [datum({ kind: 'array', param, path: [], pointer: type }, argument, type.to, (paths) => paths)];
    const leaves = leavesOf(pointee(param.value));
    const picksNumbers = (picked: FieldPath) =>
      leaves.some((leaf) => holdsFloat(leaf.type) && isPrefix(picked, fieldsOf(leaf.path)));
    const arrays = leaves.flatMap(({ path, type: pointer }) => {
      if (pointer.kind !== 'pointer') return [];
      const source = { kind: 'array', param, path, pointer } as const;
      return datum(source, { ...argument, pointer: path }, pointer.to, (paths) => behind(paths, path, pointer.to));
    });
    return [datum({ kind: 'value', param }, argument, type.to, (paths) => paths.filter(picksNumbers)), ...arrays];
  }

  // The module has its globals in the order of their first use, on which no signature may depend.
  const placeOf = ({ name }: GlobalVariable) => shadows.findIndex(({ of, isGlobal }) => isGlobal && of === name);
  const globals = module.globals
    .toSorted((a, b) => placeOf(a) - placeOf(b))
    .map((global) => {
      const element = global.type.kind === 'array' ? global.type.element : global.type;
      return datum({ kind: 'global', global }, { variable: global.name, isGlobal: true }, element, (paths) => paths);
    })
    .filter((each) => each.accesses.length + each.inputs.length + each.outputs.length > 0);
  return [...kernel.params.flatMap(ofParameter), ...globals];
}

export const isActive = ({ inputs, outputs }: Datum): boolean => inputs.length + outputs.length > 0;

export const shadowsOf = ({ params }: Func): Shadow[] => params.flatMap(({ shadow }) => shadow ?? []);
