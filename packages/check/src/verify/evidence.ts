import { lookup } from '@kerngrad/ir';
import type { Column, State } from '../data/memory';
import { elementName } from './promises';
import type { Slopes } from './reference';
import { Tally } from './tally';
import { largest, valueAt, type Product } from './vectors';

export interface Tolerances {
  readonly differences: number;
  readonly dot: number;
}

/** Between two kernels that compute the same, as the compiler may fuse other multiplications and additions in each. */
export const roundingOf = ({ differences, dot }: Tolerances): number => Math.max(dot, Math.min(differences, 100 * dot));

/** What the trials have found out about one parameter or field. */
export class Evidence {
  /** By the output's name, as outputs may differ in scale. */
  readonly tangent = new Map<string, Tally>();
  readonly adjoint = new Tally();
  readonly dot = new Tally();
  /** A pullback against the per-thread adjoint. */
  readonly perThread = new Tally();
  /** Output elements with a derivative other than 0, and other than the 1 of an element that is left alone. */
  informative = 0;
  unsettled = 0;

  tangentOf(output: string): Tally {
    if (!this.tangent.has(output)) this.tangent.set(output, new Tally());
    return lookup(this.tangent, output);
  }
}

export interface Findings {
  readonly rows: Map<string, Evidence>;
  /** By kind, so that each is told once. */
  readonly problems: Map<string, string>;
  readonly notes: Set<string>;
  /** The path that a pullback took. */
  path?: 'raised' | 'per-thread';
}

export function evidenceFor({ rows }: Findings, name: string): Evidence {
  if (!rows.has(name)) rows.set(name, new Evidence());
  return lookup(rows, name);
}

export function compareTangent(
  evidence: Evidence,
  tangent: State,
  slopes: Slopes,
  results: State,
  what = 'tangent',
): void {
  for (const [column, slope] of slopes.slope) {
    const tally = evidence.tangentOf(column.name);
    const scale = lookup(slopes.scales, column);
    const primalScale = largest(lookup(results, column));
    slope.forEach((expected, i) => {
      if (valueAt(slopes.unsettled, column, i)) return;
      const actual = valueAt(tangent, column, i);
      const uncertainty = valueAt(slopes.uncertainty, column, i);
      const where = () => `the ${what} of ${elementName(column, i)}`;
      tally.add({ actual, expected, uncertainty, scale, primalScale, where });
    });
  }
}

export function compareStated(tally: Tally, found: State, stated: State, what: string): void {
  for (const [column, values] of stated) {
    values.forEach((expected, i) => {
      const actual = valueAt(found, column, i);
      const where = () => `the ${what} of ${elementName(column, i)}`;
      tally.add({ actual, expected, uncertainty: 0, scale: Math.abs(expected), primalScale: 1, where });
    });
  }
}

/** Compares two sums. Where the derivative is zero they are both noise, and `primalScale` is what to measure by. */
export function compareProducts(
  tally: Tally,
  what: string,
  [actual, expected]: readonly [Product, Product],
  sizes: { readonly isZero: boolean; readonly primalScale: number; readonly uncertainty?: number },
): void {
  const { isZero, primalScale, uncertainty = 0 } = sizes;
  const scale = isZero ? 0 : Math.max(actual.norm, expected.norm);
  tally.add({ actual: actual.sum, expected: expected.sum, uncertainty, scale, primalScale, where: () => what });
}

export function countElements(evidence: Evidence, slopes: Slopes, direction: State): void {
  const isNear = (column: Column, i: number, value: number) =>
    Math.abs(valueAt(slopes.slope, column, i) - value) <= slopes.clearance * valueAt(slopes.uncertainty, column, i);
  for (const [column, unsettled] of slopes.unsettled) {
    unsettled.forEach((isUnsettled, i) => {
      if (valueAt(slopes.sentinels, column, i)) return;
      if (isUnsettled) evidence.unsettled++;
      else if (!isNear(column, i, 0) && !isNear(column, i, direction.get(column)?.[i] ?? 0)) evidence.informative++;
    });
  }
}
