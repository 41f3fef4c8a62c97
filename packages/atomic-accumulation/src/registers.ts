import { DEREFERENCE, definitionsIn, enclosing, memoryOf } from '@kerngrad/analysis';
import {
  BOOL,
  TRUE,
  allOps,
  appendTo,
  at,
  copyValue,
  derivativeType,
  isValue,
  newValue,
  operandOf,
  pointee,
  regionOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Value } from '@kerngrad/ir';

/** Addresses that are all valid if one is, with a register each. */
interface Bank {
  readonly addresses: readonly Operand[];
  readonly sums: readonly Value[];
  /**
   * Set once anything has been added, since until then the addresses need not be valid. Undefined if every iteration
   * adds.
   */
  readonly touched: Value | undefined;
}

export interface BankContents {
  readonly addresses: readonly Operand[];
  readonly sums: readonly Operand[];
  readonly touched: Operand;
}

function banksFor(module: Module, func: Func, loop: Op, sites: readonly Op[]): Bank[] {
  const regionAround = (op: Op) => {
    const { op: parent, region } = at(enclosing(func, op), 0);
    return regionOf(parent, region);
  };
  function objectAt(address: Operand): Operand {
    const op = isValue(address) ? definitionsIn(func).get(address) : undefined;
    return op?.kind === 'member' ? objectAt(operandOf(op)) : address;
  }
  const body = regionOf(loop, 1);
  const groups = new Map<Operand | Region, Operand[]>();
  for (const address of new Set(sites.map((op) => operandOf(op)))) {
    const regions = [...new Set(sites.filter((op) => operandOf(op) === address).map(regionAround))];
    const key = regions.includes(body)
      ? body
      : regions.length === 1 && objectAt(address) === address
        ? at(regions, 0)
        : objectAt(address);
    appendTo(groups, key, address);
  }
  const nameAt = (address: Operand) =>
    memoryOf(module, func)
      .placesOf(address)
      .map(({ root, path }) => [root.value.name, ...path.filter((step) => step !== DEREFERENCE)].join('_'))[0];
  return [...groups].map(([key, addresses]) => ({
    addresses,
    sums: addresses.map((address) => newValue(derivativeType(pointee(address)), `${nameAt(address) ?? 'adjoint'}_sum`)),
    touched: key === body ? undefined : newValue(BOOL, 'touched'),
  }));
}

/** Registers that stand in for the addresses that `sites`, in the body of `loop`, add to. */
export function registersFor(module: Module, func: Func, loop: Op, sites: readonly Op[]) {
  const banks = banksFor(module, func, loop, sites);
  const params = banks.flatMap(({ sums, touched }) => (touched ? [...sums, touched] : sums));

  /** Adds `region` with its sites adding to registers instead, and returns the registers' new contents. */
  function addTo(b: Builder, region: Region, contents: readonly Operand[]): Operand[] {
    let current = [...contents];
    for (const op of region.ops) {
      const bank = sites.includes(op) ? banks.find(({ addresses }) => addresses.includes(operandOf(op))) : undefined;
      b.location = op.location;
      if (bank) {
        const sum = at(bank.sums, bank.addresses.indexOf(operandOf(op)));
        current[params.indexOf(sum)] = b.binary('add', at(current, params.indexOf(sum)), operandOf(op, 1), sum.name);
        if (bank.touched) current[params.indexOf(bank.touched)] = TRUE;
      } else if (op.kind === 'if' && allOps(op).some((inner) => sites.includes(inner))) {
        const regions = op.regions.map((branch) => b.region(() => [...branch.yields, ...addTo(b, branch, current)]));
        const merged = params.map(copyValue);
        b.keep({ ...op, regions, results: [...op.results, ...merged] });
        current = merged;
      } else {
        b.keep(op);
      }
    }
    return current;
  }

  const byBank = (contents: readonly Operand[]): BankContents[] =>
    banks.map(({ addresses, sums, touched }) => ({
      addresses,
      sums: sums.map((sum) => at(contents, params.indexOf(sum))),
      touched: touched ? at(contents, params.indexOf(touched)) : TRUE,
    }));

  return {
    params,
    empty: params.map(({ type }) => zeroOf(type)),
    addTo,
    byBank,
    /** Adds the registers' contents to memory, at the addresses that `locate` computes. */
    flush(
      b: Builder,
      contents: readonly Operand[],
      locate: (address: Operand) => Operand,
      sharing: 'open' | 'atomic',
    ): void {
      for (const { addresses, sums, touched } of byBank(contents)) {
        b.when(touched, () =>
          addresses.forEach((address, i) =>
            b.add({ kind: 'accumulate', sharing, operands: [locate(address), at(sums, i)] }),
          ),
        );
      }
    },
  };
}
