import { enclosing, indicesIn, soleOwnership } from '@kerngrad/analysis';
import { BOOL, FALSE, TRUE, createBuilder, operandOf, runsOnHost } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand } from '@kerngrad/ir';

/** Builds a condition on a launch's shape and arguments, which the host can test. */
export type LaunchFact = (b: Builder) => Operand;

function canTest(func: Func, fact: LaunchFact): boolean {
  const b = createBuilder(func.location);
  return runsOnHost(b.block(() => fact(b)));
}

/** When no two threads add to the same element at these sites, if that can be proved. */
export function ownedWhen(module: Module, func: Func, sites: readonly Op[]): LaunchFact | undefined {
  const fact = soleOwnership(module, func, sites);
  return fact && canTest(func, fact) ? fact : undefined;
}

/** False for a launch in which none of the sites can run, as where they serve only unusual block shapes. */
export function mayRunWhen(module: Module, func: Func, sites: readonly Op[]): LaunchFact {
  const { indexOf, isFixed, evaluate } = indicesIn(module, func);
  const guardsOf = (site: Op): LaunchFact[] =>
    enclosing(func, site).flatMap(({ op, region }) => {
      const condition = op.kind === 'if' ? indexOf(operandOf(op)) : undefined;
      if (!condition || !condition.variables.every(isFixed)) return [];
      const holds: LaunchFact = (b) => b.convert(evaluate(b, condition), BOOL);
      return canTest(func, holds) ? [region === 0 ? holds : (b: Builder) => b.not(holds(b))] : [];
    });
  const guards = sites.map(guardsOf);
  if (guards.some((own) => own.length === 0)) return () => TRUE;
  const all = (b: Builder, facts: readonly LaunchFact[]) =>
    facts.reduce<Operand>((so, fact) => b.and(so, fact(b)), TRUE);
  return (b) => guards.reduce<Operand>((any, own) => b.or(any, all(b, own)), FALSE);
}
