import { INT, arrayOf, at, int, isBool, scalar, sizeOf, shortPlace } from '@kerngrad/ir';
import type { Builder, Location, Operand, Type, Value } from '@kerngrad/ir';

/** Declares one object of a type per slot, and returns the address of each. */
export type Slots = (type: Type, name: string) => (slot: Operand) => Operand;

export const localSlots =
  (b: Builder, count: number): Slots =>
  (type, name) => {
    const tape = b.alloc(arrayOf(type, count), name);
    return (slot) => b.element(tape, slot);
  };

export const lesser = (b: Builder, x: Operand, y: Operand, name?: string): Operand =>
  b.value({ kind: 'primitive', name: 'min', effect: 'none', operands: [x, y] }, INT, name);

const loopName = (loop: Location): string => `the loop at ${shortPlace(loop)}`;

export function trapUnless(b: Builder, holds: Operand, loop: Location, problem: string): void {
  b.when(b.not(holds), () => b.add({ kind: 'trap', message: `kerngrad: ${loopName(loop)} ${problem}` }));
}

export const LOCAL_OVERFLOW = 'overflowed its tape; raise --tape-bytes, or use --tape global';
export const GLOBAL_OVERFLOW = 'overflowed its tape; give --tape global a larger buffer';

const FLAGS_PER_BYTE = 8;

/** Values that share a column: several flags, as the bits of a byte, or any other value alone. */
function columnsOf(values: readonly Value[]): Value[][] {
  const flags = values.filter(({ type }) => isBool(type));
  return [
    ...values.filter(({ type }) => !isBool(type)).map((value) => [value]),
    ...flags.flatMap((_, i) => (i % FLAGS_PER_BYTE ? [] : [flags.slice(i, i + FLAGS_PER_BYTE)])),
  ];
}

export const rowBytes = (values: readonly Value[]): number =>
  columnsOf(values).reduce((total, column) => total + sizeOf(at(column, 0).type), 0);

/** Some values, once per slot. */
export interface Rows {
  readonly save: (slot: Operand, read: (value: Value) => Operand) => void;
  readonly load: (slot: Operand) => [Value, Operand][];
}

export function declareRows(
  b: Builder,
  slots: Slots,
  values: readonly Value[],
  nameOf: (value: Value) => string,
  suffix: string,
): Rows {
  const byte = scalar('unsigned char');
  const columns = columnsOf(values).map((column): Rows => {
    const value = at(column, 0);
    if (column.length === 1) {
      const address = slots(value.type, `${nameOf(value)}_${suffix}`);
      return {
        save: (slot, read) => b.store(address(slot), read(value)),
        load: (slot) => [[value, b.load(address(slot), value.name)]],
      };
    }
    const address = slots(byte, `flags_${suffix}`);
    return {
      save(slot, read) {
        const bits = column.map((flag, i) => b.select(read(flag), int(1 << i), int(0)));
        b.store(
          address(slot),
          b.convert(
            bits.reduce((all, bit) => b.binary('or', all, bit)),
            byte,
          ),
        );
      },
      load(slot) {
        const bits = b.convert(b.load(address(slot)), INT, 'flags');
        return column.map((flag, i) => [flag, b.binary('ne', b.binary('and', bits, int(1 << i)), int(0), flag.name)]);
      },
    };
  });
  return {
    save: (slot, read) => columns.forEach(({ save }) => save(slot, read)),
    load: (slot) => columns.flatMap(({ load }) => load(slot)),
  };
}
