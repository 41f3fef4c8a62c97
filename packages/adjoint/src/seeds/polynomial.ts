import { at, type Value } from '@kerngrad/ir';

export interface Monomial {
  readonly factor: bigint;
  readonly atoms: readonly Value[];
}

/** A sum of products of values, with no two terms alike and none of them zero. */
export type Polynomial = readonly Monomial[];

export const number = (factor: bigint): Polynomial => (factor === 0n ? [] : [{ factor, atoms: [] }]);
export const atom = (value: Value): Polynomial => [{ factor: 1n, atoms: [value] }];

/** `atoms` less those of `part`, if it has them all. */
export function without(atoms: readonly Value[], part: readonly Value[]): readonly Value[] | undefined {
  return part.reduce<readonly Value[] | undefined>(
    (rest, each) => (rest?.includes(each) ? rest.toSpliced(rest.indexOf(each), 1) : undefined),
    atoms,
  );
}

export const areAlike = (a: Monomial, b: Monomial): boolean => without(a.atoms, b.atoms)?.length === 0;

export function sum(...parts: readonly Polynomial[]): Polynomial {
  const terms: Monomial[] = [];
  for (const term of parts.flat()) {
    const index = terms.findIndex((each) => areAlike(each, term));
    if (index < 0) terms.push(term);
    else terms[index] = { ...term, factor: term.factor + at(terms, index).factor };
  }
  return terms.filter(({ factor }) => factor !== 0n);
}

export const product = (a: Polynomial, b: Polynomial): Polynomial =>
  sum(a.flatMap((x) => b.map((y) => ({ factor: x.factor * y.factor, atoms: [...x.atoms, ...y.atoms] }))));

export const difference = (a: Polynomial, b: Polynomial): Polynomial => sum(a, product(number(-1n), b));

export const constantOf = (terms: Polynomial): bigint | undefined =>
  terms.every(({ atoms }) => atoms.length === 0) ? (terms[0]?.factor ?? 0n) : undefined;

export const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? (a < 0n ? -a : a) : gcd(b, a % b));
