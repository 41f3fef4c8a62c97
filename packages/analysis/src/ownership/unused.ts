/** Tells the launches that leave an array alone. Its pointer may then be any other's, as that of an empty array often is. */
import { FALSE, lookup, operandOf, zeroOf } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand } from '@kerngrad/ir';
import { enclosing, positionsIn } from '../dependence';
import type { Access } from '../effects';
import { indicesIn } from '../indices/indices';
import { Polynomial } from '../indices/polynomial';
import { isNatural, type Index, type Unknown } from '../indices/unknowns';

type Test = (b: Builder) => Operand;

/** Builds a condition on the parameters under which one of the arrays has no access run: a count is zero, or a switch off. */
export function anyUnused(module: Module, func: Func, arrays: readonly (readonly Access[])[]): Test | undefined {
  const { boundsAt, fixedPart, movingPart, followsFromLaunch, compute, computeUnknown, evaluate } = indicesIn(
    module,
    func,
  );

  function isZero(b: Builder, count: Index): Operand {
    const sole = count.asVariable;
    const number = sole ? computeUnknown(b, sole) : evaluate(b, count);
    return b.binary('eq', number, zeroOf(number.type));
  }

  function emptyRanges(site: Op): [string, Test][] {
    return boundsAt(site).flatMap((bound) => {
      const count = Polynomial.constant<Unknown>(1).minus(fixedPart(bound));
      const isRange = isNatural(movingPart(bound)) && count.asConstant === undefined;
      return isRange ? [[count.key, (b) => isZero(b, count)]] : [];
    });
  }

  function switches(site: Op, branch: number): [string, Test][] {
    return enclosing(func, site).flatMap(({ op, region }) => {
      if (op.kind !== 'if' || region !== branch || !followsFromLaunch(operandOf(op))) return [];
      const holds: Test = (b) => compute(b, operandOf(op));
      return [[`${branch} of ${lookup(positionsIn(func), op).start}`, branch === 0 ? (b) => b.not(holds(b)) : holds]];
    });
  }

  function commonTo(accesses: readonly Access[], testsAt: (site: Op) => [string, Test][]): [string, Test][] {
    let common: Map<string, Test> | undefined;
    for (const { op } of accesses) {
      common = new Map(testsAt(op).filter(([key]) => common?.has(key) ?? true));
      if (common.size === 0) break;
    }
    return [...(common ?? [])];
  }

  const kinds = [emptyRanges, (site: Op) => switches(site, 0), (site: Op) => switches(site, 1)];
  const tests = arrays.flatMap((accesses) => kinds.flatMap((kind) => commonTo(accesses, kind)));
  if (tests.length === 0) return undefined;
  return (b) => [...new Map(tests).values()].reduce<Operand>((any, test) => b.or(any, test(b)), FALSE);
}
