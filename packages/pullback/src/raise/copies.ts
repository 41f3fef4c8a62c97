// What a load takes from stores that other threads or finished loops made. Each of the load's points is matched with the
// point that stored its cell, and the stored value is written again in the load's own terms.
import { Polynomial } from '@kerngrad/analysis';
import { at, isBool, isFloat, isInteger } from '@kerngrad/ir';
import { all, conjunctsOf, differenceIn, isNegative, require, select, without } from '../expressions/conditions';
import { variesAlong, type Axis, type Expr } from '../expressions/graph';
import { boundOf } from '../expressions/integers';
import { isLiteral, minus, nameOfSource, operandsIf, polynomialOf, product, sum, truth } from '../expressions/nodes';
import { withOperands } from '../expressions/rewrite';
import { affineFitter, isLocal, type Points } from './points';

/** The points of a store, of which `foreign` are those that mean nothing to the load. */
export interface Stored {
  readonly points: Points;
  readonly foreign: readonly Axis[];
  /** Pairs of a row of the basis, and the point that stored what is read there. */
  readonly matches: readonly (readonly [row: readonly number[], point: number])[];
}

/** One expression for each of some stores. */
type Variants = readonly (readonly [store: Stored, expr: Expr])[];

class Mismatch extends Error {}

function mismatch(): never {
  throw new Mismatch();
}

/** Splits a term into what the store's point decides, and the rest. */
function partsOfTerm({ foreign }: Stored, factors: readonly Expr[]): [decided: Expr[], rest: Expr[]] {
  const isDecided = (factor: Expr) => isLocal(factor) && variesAlong(factor, foreign);
  const hasOtherAxes = factors.some((factor) => !isDecided(factor) && factor.axes.size > 0);
  const decided = factors.filter((each) => isDecided(each) || (!hasOtherAxes && isLocal(each)));
  return [decided, without(factors, decided)];
}

/** Tells apart the conditions of one store, and is the same for their like in another. */
function signatureOf(store: Stored, condition: Expr): string {
  const difference = differenceIn(condition, 'lt');
  const terms = difference ? polynomialOf(difference).terms : [];
  const parts = terms.flatMap(({ coefficient, factors }) => {
    const [, rest] = partsOfTerm(store, factors);
    return rest.length > 0 ? `${coefficient} ${rest.map(({ id }) => id).join()}` : [];
  });
  return difference ? parts.sort().join(';') : condition.kind;
}

const isSameOperation = (a: Expr, b: Expr) =>
  a.operands.length === b.operands.length &&
  (a.kind === 'load'
    ? b.kind === 'load' && nameOfSource(a.source) === nameOfSource(b.source) && withOperands(a, b.operands) === b
    : a.kind === b.kind && withOperands(a, b.operands) === b);

/** Gives the one expression, in terms of the `basis`, that equals each store's at all of its matches. */
function unifierOver(basis: readonly Expr[], strides?: readonly number[]) {
  const known = new Map<string, Expr>();
  const numbers = new Map<Stored, number>();
  /** What the host must test, if the whole succeeds. */
  const facts: Expr[] = [];
  const fitters = new Map<string, ReturnType<typeof affineFitter>>();

  function fitted(variants: Variants, coefficientIn: (store: Stored) => Expr): Polynomial<Expr> {
    const coefficients = variants.map(([store]) => coefficientIn(store));
    const first = at(coefficients, 0);
    if (first.kind === 'literal' && coefficients.every((each) => each === first)) return polynomialOf(first);
    const key = String(variants.map(([store]) => numbers.get(store)));
    const fit =
      fitters.get(key) ??
      affineFitter(
        variants.flatMap(([{ matches }]) => matches.map(([row]) => row)),
        strides,
      );
    fitters.set(key, fit);
    const columns = variants.map(([{ points, matches }], i) => {
      const column = points.valuesOf(at(coefficients, i));
      return matches.map(([, point]) => at(column, point));
    });
    const [offset = 0, ...slopes] = fit(new Array<number>().concat(...columns)) ?? mismatch();
    return Polynomial.sum(slopes.map((slope, k) => polynomialOf(at(basis, k)).times(BigInt(slope)))).plus(
      BigInt(offset),
    );
  }

  /** The coefficient of each product of what the stores do not decide is fitted on its own. */
  function unifyIntegers(variants: Variants): Expr {
    const { graph } = at(variants, 0)[1];
    const isMixed = (store: Stored, each: Expr) => !isLocal(each) && variesAlong(each, store.foreign);
    const mixed = variants.map(([store, expr]) => polynomialOf(expr).variables.filter((each) => isMixed(store, each)));
    if (mixed.some(({ length }) => length !== at(mixed, 0).length)) mismatch();
    const unified = at(mixed, 0).map((_, k) => unifyParts(variants.map(([store], i) => [store, at(at(mixed, i), k)])));

    const coefficients = new Map<Expr, Map<Stored, Polynomial<Expr>>>();
    variants.forEach(([store, expr], i) => {
      for (const { coefficient, factors } of polynomialOf(expr).terms) {
        const [decided, rest] = partsOfTerm(store, factors);
        const monomial = product(
          graph,
          rest.map((each) => unified[at(mixed, i).indexOf(each)] ?? each),
        );
        const own = coefficients.get(monomial) ?? new Map<Stored, Polynomial<Expr>>();
        coefficients.set(monomial, own);
        own.set(store, Polynomial.of([{ coefficient, factors: decided }, ...(own.get(store)?.terms ?? [])]));
      }
    });
    const terms = [...coefficients].map(([monomial, own]) =>
      fitted(variants, (store) => sum(graph, own.get(store) ?? Polynomial.constant(0))).times(polynomialOf(monomial)),
    );
    return sum(graph, Polynomial.sum(terms));
  }

  /** A store may lack a comparison that always holds for it, as `column + 8 >= 0` does. The host tests that. */
  function holdsFor({ matches }: Stored, condition: Expr): boolean {
    const difference = differenceIn(condition, 'lt');
    if (!difference) return isLiteral(condition, true);
    const bounds = matches.map(([row]) => {
      const there = polynomialOf(difference).mapVariables((each) =>
        basis.includes(each) ? Polynomial.constant(at(row, basis.indexOf(each))) : polynomialOf(each),
      );
      return boundOf(sum(condition.graph, there), 'upper');
    });
    const known = [...new Set(bounds)].filter((each) => each !== undefined);
    const isPassed = (bound: Expr) => known.some((other) => Number(polynomialOf(minus(other, bound)).asConstant) > 0);
    const holds = all(condition.graph, known.filter((each) => !isPassed(each)).map(isNegative));
    if (bounds.includes(undefined) || isLiteral(holds, false)) return false;
    facts.push(holds);
    return true;
  }

  function unifyConjunctions(variants: Variants): Expr {
    const families = new Map<string, [Stored, Expr][]>();
    for (const [store, expr] of variants) {
      const seen: string[] = [];
      for (const conjunct of conjunctsOf(expr)) {
        const signature = signatureOf(store, conjunct);
        const key = `${signature} ${seen.filter((each) => each === signature).length}`;
        seen.push(signature);
        families.set(key, [...(families.get(key) ?? []), [store, conjunct]]);
      }
    }
    const conjuncts = [...families.values()].map((family) => {
      const condition = unifyParts(family);
      const lacking = variants.filter(([store]) => !family.some(([own]) => own === store));
      return lacking.every(([store]) => holdsFor(store, condition)) ? condition : mismatch();
    });
    return all(at(variants, 0)[1].graph, conjuncts);
  }

  function unifyParts(variants: Variants): Expr {
    const [, first] = at(variants, 0);
    if (variants.every(([store, expr]) => expr === first && !variesAlong(expr, store.foreign))) return first;
    if (isBool(first.type) && variants.every(([, expr]) => isLocal(expr))) {
      const outcomes = variants.flatMap(([{ points, matches }, expr]) => {
        const column = points.valuesOf(expr);
        return matches.map(([, point]) => column[point] !== 0);
      });
      if (new Set(outcomes).size === 1) return truth(first.graph, at(outcomes, 0));
    }
    const choices = variants.filter(([, expr]) => operandsIf(expr, 'select'));
    if (choices.length > 0 && choices.length < variants.length && isFloat(first.type)) {
      // A store with no test always takes the first of the others' choices.
      const partOf = (expr: Expr, k: number) =>
        operandsIf(expr, 'select')?.[k] ?? (k === 0 ? truth(expr.graph, true) : expr);
      const [test, chosen, other] = [variants, variants, choices].map((some, k) =>
        unify(some.map(([store, expr]) => [store, partOf(expr, k)])),
      ) as [Expr, Expr, Expr];
      return select(test, chosen, other);
    }
    if (first.operands.length === 0 || first.kind === 'axis') mismatch();
    if (!variants.every(([, expr]) => isSameOperation(first, expr))) mismatch();
    if (first.kind === 'reduce' && variants.some(([, expr]) => expr.operands[1] !== first.operands[1])) mismatch();
    const operands = first.operands.map((_, k) =>
      unify(variants.map(([store, expr]) => [store, at(expr.operands, k)])),
    );
    const result = withOperands(first, operands);
    if (result.kind === first.kind) result.name ??= first.name;
    return result;
  }

  function unify(variants: Variants): Expr {
    const [, first] = at(variants, 0);
    if (variants.every(([store, expr]) => expr === first && !variesAlong(expr, store.foreign))) return first;
    for (const [store] of variants) numbers.set(store, numbers.get(store) ?? numbers.size);
    const key = variants.map(([store, { id }]) => `${numbers.get(store)} ${id}`).join();
    const how = isInteger(first.type) ? unifyIntegers : isBool(first.type) ? unifyConjunctions : unifyParts;
    if (!known.has(key)) known.set(key, how(variants));
    return known.get(key) as Expr;
  }

  return (variants: Variants): Expr | undefined => {
    try {
      const result = unify(variants);
      for (const fact of facts) require(fact, 'its halo is copied under other tests than its tile');
      return result;
    } catch (error) {
      if (error instanceof Mismatch) return undefined;
      throw error;
    }
  };
}

/** `index` is the load's. A halo that one step of a loop fills says nothing of the other steps, so the tile's strides do. */
export function createUnifier(basis: readonly Expr[], index: Expr): (variants: Variants) => Expr | undefined {
  const strides = basis.map((each) =>
    Number(polynomialOf(index).coefficientAt(at(polynomialOf(each).terms, 0).factors)),
  );
  return (variants) =>
    unifierOver(basis)(variants) ?? (variants.length > 1 ? unifierOver(basis, strides)(variants) : undefined);
}
