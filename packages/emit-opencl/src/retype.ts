// Gives a function's values the types that OpenCL C has for them.
import { computedAs, pointerType, type SpacedPointer } from '@kerngrad/codegen';
import { FLOAT, at, cloneRegion, operandOf, pointee, resultOf, scalar, withBody } from '@kerngrad/ir';
import type { Func, Operand, StructType, Substitution, Type, Value } from '@kerngrad/ir';
import { lowerOps } from '@kerngrad/portable';
import { inferSpaces, isAccess, type Space } from './spaces';
import { aliasing, isNarrowFloat } from './types';

const QUALIFIERS: Readonly<Record<Space, string | undefined>> = {
  global: '__global',
  shared: '__local',
  private: undefined,
};

/** A pointer in memory is kept as its address, so that a struct is one type whatever its pointers lead to. */
const ADDRESS = scalar('unsigned long');

const storedStructs = new WeakMap<StructType, StructType>();

function stored(type: Type): Type {
  if (type.kind === 'pointer') return ADDRESS;
  if (type.kind === 'array') return { ...type, element: stored(type.element) };
  if (type.kind !== 'struct') return computedAs(type);
  const known = storedStructs.get(type) ?? {
    ...type,
    fields: type.fields.map((field) => ({ ...field, type: stored(field.type) })),
  };
  storedStructs.set(type, known);
  return known;
}

/** A 16-bit number is only stored, so a plain sum goes through a float. */
const widenSums = (func: Func): Func =>
  lowerOps(func, (b, op) => {
    if (op.kind !== 'accumulate' || op.sharing !== 'plain' || !isNarrowFloat(pointee(operandOf(op)))) return undefined;
    const held = b.load(operandOf(op));
    const sum = b.binary('add', b.convert(held, FLOAT), b.convert(operandOf(op, 1), FLOAT));
    b.store(operandOf(op), b.convert(sum, held.type));
    return [];
  });

/** A null pointer gets its space from where it is used, which it needs a value of its own for. */
const nameNullAddresses = (func: Func): Func =>
  lowerOps(func, (b, op) => {
    const [address, ...others] = op.operands;
    const isUsed = isAccess(op) || ['offset', 'element', 'member', 'atomic'].includes(op.kind);
    if (!isUsed || !address || address.kind === 'value') return undefined;
    const named = b.value({ kind: 'convert', operands: [address] }, address.type);
    return b.add({ ...op, operands: [named, ...others], results: op.results.map((result) => ({ ...result })) }).results;
  });

/** Gives the function, and what stands for each of its old values. */
export function retype(source: Func): { func: Func; replaced: ReadonlyMap<Value, Operand> } {
  const plain = nameNullAddresses(widenSums(source));
  const { spaceOf, isPunned, isSharedScalar } = inferSpaces(plain);
  const punned = new Set<Operand>();
  function retyped(value: Value): Value {
    if (value.type.kind !== 'pointer') return { ...value, type: computedAs(value.type) };
    const type: SpacedPointer = { ...value.type, to: stored(value.type.to), space: QUALIFIERS[spaceOf(value)] };
    const copy = { ...value, type: isSharedScalar(value) ? { ...type, volatile: true } : type };
    if (isPunned(value)) punned.add(copy);
    return copy;
  }
  const params = plain.params.map((param) => ({ ...param, value: retyped(param.value) }));
  const replaced: Substitution = new Map(plain.params.map(({ value }, i) => [value, at(params, i).value]));
  const typed = withBody({ ...plain, params }, cloneRegion(plain.body, replaced, retyped));

  const func = lowerOps(typed, (b, op) => {
    if (!isAccess(op)) return undefined;
    const given = operandOf(op);
    const value = op.operands[1];
    const held = pointee(given);
    const isPlain = op.kind !== 'accumulate' || op.sharing === 'plain';
    const aliases = isPlain && punned.has(given) && held.kind === 'scalar';
    if (!aliases && (value ?? resultOf(op)).type.kind !== 'pointer') return undefined;
    const type = aliases ? { ...pointerType(given), to: aliasing(held) } : given.type;
    const address = b.value({ kind: 'convert', operands: [given] }, type);
    if (!value) return [b.load(address)];
    b.add({ ...op, operands: [address, b.convert(value, held)] });
    return [];
  });
  return { func, replaced };
}
