import { sameNumber } from './promises';

/** How far the differences' own uncertainty may stretch a default tolerance. */
const UNCERTAINTY_MARGIN = 10;

/** A relative error, and whether it is acceptable. */
export interface Measure {
  readonly error: number;
  readonly passed: boolean;
  /** The worst pair of numbers. */
  readonly worst: string;
}

export interface Comparison {
  readonly actual: number;
  readonly expected: number;
  readonly uncertainty: number;
  /** The size of the derivative that the error is relative to, or 0 where that cannot be told from zero. */
  readonly scale: number;
  /** The size of the primal, which stands in if every scale is 0. */
  readonly primalScale: number;
  readonly where: () => string;
}

/** Gathers the comparisons of one quantity over elements and trials, all relative to the largest scale among them. */
export class Tally {
  #isEmpty = true;
  #error = 0;
  #excess = 0;
  #scale = 0;
  #primalScale = 0;
  #worst = '';

  add({ actual, expected, uncertainty, scale, primalScale, where }: Comparison): void {
    this.#isEmpty = false;
    const error = sameNumber(actual, expected) ? 0 : Math.abs(actual - expected);
    // A NaN sticks, and then fails every test.
    if (!(error <= this.#error) && !Number.isNaN(this.#error)) {
      this.#error = error;
      this.#worst = `${where()} is ${actual}, not ${expected}`;
    }
    this.#excess = Math.max(this.#excess, error - UNCERTAINTY_MARGIN * uncertainty);
    this.#scale = Math.max(this.#scale, Number.isFinite(scale) ? scale : 0);
    this.#primalScale = Math.max(this.#primalScale, primalScale);
  }

  measure(tolerance: number, strict: boolean): Measure | undefined {
    if (this.#isEmpty) return undefined;
    const scale = this.#scale || this.#primalScale || 1;
    const error = this.#error / scale;
    return { error, passed: (strict ? error : this.#excess / scale) <= tolerance, worst: this.#worst };
  }
}

export const worstOf = (measures: readonly Measure[]): Measure | undefined =>
  measures.toSorted((a, b) => Number(a.passed) - Number(b.passed) || b.error - a.error)[0];
