/** Integer polynomials in named unknowns. A key is the sorted factors of a term, joined by `*`. */
export type Polynomial = ReadonlyMap<string, bigint>;

export const factorsOf = (term: string): string[] => (term === '' ? [] : term.split('*'));

export function fromTerms(terms: Iterable<readonly [readonly string[], bigint]>): Polynomial {
  const sums = new Map<string, bigint>();
  for (const [factors, coefficient] of terms) {
    const key = factors.toSorted().join('*');
    sums.set(key, (sums.get(key) ?? 0n) + coefficient);
  }
  return new Map([...sums].filter(([, coefficient]) => coefficient !== 0n));
}

export const termsIn = (p: Polynomial) => [...p].map(([term, coefficient]) => [factorsOf(term), coefficient] as const);

export const constantPolynomial = (value: number | bigint): Polynomial => fromTerms([[[], BigInt(value)]]);
export const unknown = (name: string): Polynomial => fromTerms([[[name], 1n]]);

export const plus = (...parts: readonly Polynomial[]): Polynomial => fromTerms(parts.flatMap(termsIn));

export const times = (a: Polynomial, b: Polynomial): Polynomial =>
  fromTerms(termsIn(a).flatMap(([left, x]) => termsIn(b).map(([right, y]) => [[...left, ...right], x * y] as const)));

export const minus = (a: Polynomial, b: Polynomial): Polynomial => plus(a, times(b, constantPolynomial(-1)));

export const constantOf = (p: Polynomial): bigint | undefined =>
  [...p.keys()].every((term) => term === '') ? (p.get('') ?? 0n) : undefined;

export const degreeOf = (p: Polynomial): number => Math.max(0, ...termsIn(p).map(([factors]) => factors.length));

/** Equal for equal polynomials. */
export const toKey = (p: Polynomial): string =>
  [...p]
    .map(([term, coefficient]) => `${coefficient}:${term}`)
    .sort()
    .join(' ');
