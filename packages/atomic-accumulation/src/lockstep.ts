import {
  affineIn,
  constantStep,
  cooperates,
  countableBy,
  distanceBetween,
  recompute,
  type Counter,
} from '@kerngrad/analysis';
import {
  BOOL,
  INT,
  at,
  copyValue,
  int,
  intrinsic,
  isConstant,
  newValue,
  pointee,
  regionOf,
  sizeOf,
  sameType,
} from '@kerngrad/ir';
import type { Builder, Func, Loop, Module, Operand, Target } from '@kerngrad/ir';
import { commonSites, rewriteLoops } from './loops';
import { registersFor, type BankContents } from './registers';

const CHOICE = {
  choice: 'warp sum in step',
  reason: 'the lanes of a warp share the address on each iteration, but the iterations have an order',
};

/** Adds the sums over the lanes, in reductions that each leave one sum in each lane. */
function addOverLanes(
  b: Builder,
  func: Func,
  lanes: Operand,
  { addresses, sums, touched }: BankContents,
  locate: (address: Operand) => Operand,
  { warpSize }: Target,
): void {
  const affineOf = affineIn(func);
  function reduce(sites: readonly { readonly address: Operand; readonly sum: Operand }[]): void {
    const bytesOf = ({ address }: (typeof sites)[number]) => Number(affineOf(address).constantTerm);
    const sorted = sites.toSorted((one, other) => bytesOf(one) - bytesOf(other));
    const first = at(sorted, 0).address;
    const isRow = sorted.every(
      ({ address }, i) => distanceBetween(func, address, first) === BigInt(i * sizeOf(pointee(first))),
    );
    const operands = isRow
      ? [locate(first), ...sorted.map(({ sum }) => sum)]
      : sorted.flatMap(({ address, sum }) => [locate(address), sum]);
    b.add(intrinsic(isRow ? 'add_row_over_lanes' : 'add_over_lanes', [lanes, ...operands]));
  }
  b.when(b.value(intrinsic('any_lane', [lanes, touched]), BOOL), () => {
    let rest = addresses.map((address, i) => ({ address, sum: at(sums, i) }));
    while (rest.length > 0) {
      const { type } = at(rest, 0).address;
      const alike = rest.filter(({ address }) => sameType(address.type, type)).slice(0, warpSize);
      reduce(alike);
      rest = rest.filter((each) => !alike.includes(each));
    }
  });
}

function keepInStep(
  b: Builder,
  func: Func,
  loop: Loop,
  { induction, comparison, bound }: Counter,
  common: ReturnType<typeof commonSites>,
  registers: ReturnType<typeof registersFor>,
  target: Target,
): void {
  const step = constantStep(induction) ?? 1;
  const limit = recompute(b, bound);
  const lanes = b.value(intrinsic('lanes_with', common.keys(b)), target.maskType, 'lanes');
  function extreme(value: Operand, isHighest: boolean): Operand {
    const name = isHighest ? 'highest' : 'lowest';
    return b.value(intrinsic(name, [lanes, value]), INT, name);
  }
  const first = extreme(induction.init, step < 0);
  const last = extreme(limit, step > 0);
  const counter = newValue(INT, induction.param.name);
  const own = loop.params.map(copyValue);
  function iteration(): Operand[] {
    const hasBegun = b.binary(step < 0 ? 'le' : 'ge', counter, induction.init);
    const work = b.region(() => {
      const adding = b.region(() => [
        ...regionOf(loop, 1).yields,
        ...registers.addTo(b, regionOf(loop, 1), registers.empty),
      ]);
      return b.splice(
        adding,
        new Map(loop.params.map((param, i) => [param, param === induction.param ? counter : at(own, i)])),
      );
    });
    const takesPart = b.and(hasBegun, b.binary(comparison, counter, limit));
    const after = b.branch(takesPart, work, { ops: [], yields: [...own, ...registers.empty] }, [
      ...own,
      ...registers.params,
    ]);
    const locate = (address: Operand) => common.addressAt(b, address, new Map([[induction.param, counter]]));
    for (const bank of registers.byBank(after.slice(own.length))) {
      addOverLanes(
        b,
        func,
        lanes,
        isConstant(bank.touched, true) ? { ...bank, touched: takesPart } : bank,
        locate,
        target,
      );
    }
    return [...after.slice(0, own.length), b.binary(step < 0 ? 'sub' : 'add', counter, int(1), counter.name)];
  }
  const ends = b.loop(
    [...own, counter],
    [...loop.operands, first],
    () => b.binary(comparison, counter, last),
    iteration,
    loop.hints,
  );
  loop.results.forEach((result, i) => b.add({ kind: 'convert', operands: [at(ends, i)], results: [result] }));
}

/**
 * Lanes that add to the same addresses for the same value of a counter run the loop over their joint range, each
 * switched off outside its own. They then meet after every iteration, whatever branches they took, and reduce together.
 */
export const runLoopsInStep = (
  module: Module,
  func: Func,
  isCommon: (operand: Operand) => boolean,
  target: Target,
): Func =>
  rewriteLoops(module, func, CHOICE, (loop) => {
    const counter = cooperates(loop) ? undefined : countableBy(loop);
    if (
      !counter ||
      !sameType(counter.induction.param.type, INT) ||
      Math.abs(constantStep(counter.induction) ?? 0) !== 1
    )
      return undefined;
    // If neither end is common, the lanes' ranges probably do not overlap.
    if (!isCommon(counter.induction.init) && !isCommon(counter.bound.value)) return undefined;
    const common = commonSites(module, func, loop, [counter.induction.param], isCommon);
    return {
      sites: common.sites,
      build: (b) => keepInStep(b, func, loop, counter, common, registersFor(module, func, loop, common.sites), target),
    };
  });
