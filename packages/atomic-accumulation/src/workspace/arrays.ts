import { calleesFirst, dependents, isPure } from '@kerngrad/analysis';
import {
  AXES,
  SIZE,
  at,
  constant,
  contains,
  functionById,
  isFloat,
  isInteger,
  newValue,
  pointee,
  resultOf,
  sizeOf,
  valueParameter,
  widened,
} from '@kerngrad/ir';
import type { Axis, Builder, Builtin, Func, Module, Op, Operand, Parameter, Value } from '@kerngrad/ir';
import type { PassOptions } from '@kerngrad/pipeline';

/** An adjoint array whose extent the launcher knows. */
export interface Extent {
  readonly shadow: Parameter;
  /** The launcher's parameter for it, unless its declaration gives its size. */
  readonly length: Parameter | undefined;
  readonly bytes: (b: Builder) => Operand;
}

/** Which arrays have a length follows from the declarations and the flags alone, as the launcher's signature must. */
export function extentsOf(module: Module, func: Func, { of }: PassOptions): Map<Value, Extent> {
  const isNoOutput = (name: string) => of?.every((output) => at(output.split('.'), 0) !== name) === true;
  const knowsAllLengths = func.companion?.purpose === 'pullback';

  function extentOf(shadow: Parameter): Extent | undefined {
    if (!shadow.shadow || shadow.passing !== 'value' || shadow.value.type.kind !== 'pointer') return undefined;
    const { of: name, isGlobal, isWidened } = shadow.shadow;
    const fixed = (bytes: number) => ({ shadow, length: undefined, bytes: () => constant(SIZE, bytes) });
    const global = isGlobal ? module.globals.find((each) => each.name === name) : undefined;
    if (global) return fixed(sizeOf(isWidened ? widened(global.type) : global.type));
    const declared = sizeOf(pointee(shadow.value));
    // Behind a void*, the adjoint of 16-bit numbers takes two bytes for each of the primal's.
    const element = isWidened && declared === 1 ? 2 : declared;
    const param = func.params.find((each) => !each.shadow && (each.of ?? each.name) === name);
    if (param?.passing !== 'value' || param.value.type.kind !== 'pointer') return fixed(element);
    if (!param.value.type.readOnly && !isNoOutput(name) && !knowsAllLengths) return undefined;
    const value = newValue(SIZE, `${param.name}_length`);
    const length: Parameter = { ...valueParameter(value), role: 'length', of: name };
    return { shadow, length, bytes: (b) => b.binary('mul', value, constant(SIZE, element)) };
  }
  const extents = func.params.flatMap((param) => extentOf(param) ?? []);
  return new Map(extents.map((extent) => [extent.shadow.value, extent]));
}

/** Whether the adjoint only adds to the array, so that the additions may wait until the kernel has ended. */
export const canWait = ({ shadow }: Extent): boolean => shadow.shadow?.use === 'reads';

export const isIndex = (op: Op, variable: Builtin['variable'], axis: Axis): boolean =>
  op.kind === 'builtin' && op.variable === variable && op.axis === axis;

/** The axes along which the source tells its threads, or its blocks, apart. */
export function axesRead(module: Module, func: Func, variable: Builtin['variable']): Axis[] {
  const source = calleesFirst(module, [functionById(module, func.companion?.primal ?? func.id)]);
  return AXES.filter((axis) => source.some(({ body }) => contains(body, (op) => isIndex(op, variable, axis))));
}

const FOLDING = ['div', 'rem', 'and', 'shr'];

/** Predicts which addresses many blocks add to: those that ignore a block index, fold an index, or come from data. */
export function hotnessIn(module: Module, func: Func): (address: Operand) => boolean {
  const along = axesRead(module, func, 'blockIdx').map((axis) =>
    dependents(func.body, [], (op) => isIndex(op, 'blockIdx', axis)),
  );
  const isOfBlock = (operand: Operand) => along.some((values) => values.has(operand));
  function scrambles(op: Op): boolean {
    if (op.results.length !== 1 || !isInteger(resultOf(op).type) || !op.operands.some(isOfBlock)) return false;
    if (op.kind === 'binary') return FOLDING.includes(op.operator);
    return op.kind === 'convert' ? op.operands.some(({ type }) => isFloat(type)) : !isPure(op);
  }
  const scrambled = dependents(func.body, [], scrambles);
  return (address) => scrambled.has(address) || along.some((values) => !values.has(address));
}
