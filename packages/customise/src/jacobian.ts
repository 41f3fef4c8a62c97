// A companion is linear in its tangents or its seeds, so calling it with a 1 in each place gives every partial.
import { at, constant, holdsFloat, isFloat, leavesOf, undefinedOf } from '@kerngrad/ir';
import type { Builder, Func, Mode, Operand, Type } from '@kerngrad/ir';
import { callOnCopies, type Data, type Signature } from './signatures';

/** One floating-point number of a parameter, or of the result, which counts as the last. */
export interface Cell {
  readonly slot: number;
  readonly leaf: number;
}

export type Partials = (output: Cell, input: Cell) => Operand;

const typesOf = ({ slots, result }: Signature): Type[] => [
  ...slots.map(({ type }) => type),
  ...(result ? [result] : []),
];

function cellsOf(signature: Signature, counts: (slot: number) => boolean): Cell[] {
  return typesOf(signature).flatMap((type, slot) =>
    counts(slot) ? leavesOf(type).flatMap((each, leaf) => (isFloat(each.type) ? [{ slot, leaf }] : [])) : [],
  );
}

export const inputCells = (signature: Signature): Cell[] => cellsOf(signature, (i) => i < signature.slots.length);
export const outputCells = (signature: Signature): Cell[] =>
  cellsOf(signature, (i) => signature.slots[i]?.writable ?? true);

export const valueAt = (data: Data, { slot, leaf }: Cell): Operand => at(at(data, slot), leaf);

/** Calls a tangent once for each input, or an adjoint once for each output. Calls that nothing needs die later. */
export function partialsFrom(b: Builder, companion: Func, mode: Mode, signature: Signature, args: Data): Partials {
  const types = typesOf(signature);

  function shadowsAfter(seeded: Cell): Data {
    const given: (readonly Operand[])[] = [];
    const positions = types.map((type, slot) => {
      if (slot < args.length) given.push(at(args, slot));
      if (!holdsFloat(type)) return undefined;
      const unit = leavesOf(type).map((each, leaf) =>
        each.type.kind === 'scalar'
          ? constant(each.type, slot === seeded.slot && leaf === seeded.leaf)
          : undefinedOf(each.type),
      );
      return given.push(unit) - 1;
    });
    const after = callOnCopies(b, companion, given);
    return positions.map((position) => (position === undefined ? [] : at(after, position)));
  }

  const key = ({ slot, leaf }: Cell) => `${slot} ${leaf}`;
  const seeds = mode === 'forward' ? inputCells(signature) : outputCells(signature);
  const shadows = new Map(seeds.map((cell) => [key(cell), shadowsAfter(cell)]));
  return (output, input) => {
    const [seeded, read] = mode === 'forward' ? [input, output] : [output, input];
    return valueAt(shadows.get(key(seeded)) ?? [], read);
  };
}
