import { memoryOf, overlaps, type Memory } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  allOps,
  at,
  copyValue,
  derivativeType,
  newValue,
  operandOf,
  pointee,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Value } from '@kerngrad/ir';

export const isOpen = (op: Op): boolean => op.kind === 'accumulate' && op.sharing === 'open';

/** The additions in a loop's body, outside inner loops, that can wait because nothing in the loop reads their target. */
export function deferrable(module: Module, func: Func, loop: Op, body: Region): Op[] {
  const memory = memoryOf(module, func);
  const others = memory.accessesIn(loop).filter(({ op, reads }) => reads || op.kind === 'store');
  const direct = ({ ops }: Region): Op[] =>
    ops.flatMap((op) => (op.kind === 'if' ? op.regions.flatMap(direct) : isOpen(op) ? [op] : []));
  return direct(body).filter(
    (op) => !memory.placesOf(operandOf(op)).some((place) => others.some((other) => overlaps(other.place, place))),
  );
}

/** A register that stands in for one address. */
export interface Register {
  readonly address: Operand;
  readonly sum: Value;
  /** Set once anything has been added, since until then the address need not be valid. Undefined if every trip adds. */
  readonly touched: Value | undefined;
}

export const partsOfRegisters = (registers: readonly Register[]): Value[] =>
  registers.flatMap(({ sum, touched }) => (touched ? [sum, touched] : [sum]));
export const emptyRegisters = (registers: readonly Register[]): Operand[] =>
  registers.flatMap(({ sum, touched }) => (touched ? [zeroOf(sum.type), FALSE] : [zeroOf(sum.type)]));

export function registersFor(sites: readonly Op[], body: Region, memory: Memory): Register[] {
  return [...new Set(sites.map((op) => operandOf(op)))].map((address) => ({
    address,
    sum: newValue(derivativeType(pointee(address)), `${memory.placesOf(address)[0]?.root.value.name ?? 'adjoint'}_sum`),
    touched: body.ops.some((op) => sites.includes(op) && operandOf(op) === address)
      ? undefined
      : newValue(BOOL, 'touched'),
  }));
}

/** Adds `region` with its `sites` adding to registers instead, and returns the registers' new contents. */
export function addToRegisters(
  b: Builder,
  region: Region,
  sites: readonly Op[],
  registers: readonly Register[],
  contents: readonly Operand[],
): Operand[] {
  const parts = partsOfRegisters(registers);
  let current = [...contents];
  for (const op of region.ops) {
    const register = sites.includes(op) ? registers.find(({ address }) => address === operandOf(op)) : undefined;
    b.location = op.location;
    if (register) {
      const index = parts.indexOf(register.sum);
      current[index] = b.binary('add', at(current, index), operandOf(op, 1), register.sum.name);
      if (register.touched) current[index + 1] = TRUE;
    } else if (op.kind === 'if' && allOps(op).some((inner) => sites.includes(inner))) {
      const regions = op.regions.map((arm) =>
        b.region(() => [...arm.yields, ...addToRegisters(b, arm, sites, registers, current)]),
      );
      const merged = parts.map(copyValue);
      b.keep({ ...op, regions, results: [...op.results, ...merged] });
      current = merged;
    } else {
      b.keep(op);
    }
  }
  return current;
}

/** Adds each register's contents to memory, at the address that `locate` computes. */
export function flush(
  b: Builder,
  registers: readonly Register[],
  contents: readonly Operand[],
  locate: (address: Operand) => Operand,
  sharing: 'open' | 'atomic',
): void {
  const parts = partsOfRegisters(registers);
  for (const { address, sum, touched } of registers) {
    const add = () =>
      b.add({ kind: 'accumulate', sharing, operands: [locate(address), at(contents, parts.indexOf(sum))] });
    b.when(touched ? at(contents, parts.indexOf(touched)) : TRUE, add);
  }
}
