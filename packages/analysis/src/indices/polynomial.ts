/** Two variables are the same if their ids are. */
export interface Variable {
  readonly id: number;
}

/** A coefficient, never zero, times variables in the order of their ids. A power repeats its variable. */
export interface Term<V extends Variable> {
  readonly coefficient: bigint;
  readonly factors: readonly V[];
}

const sameFactors = (a: readonly Variable[], b: readonly Variable[]): boolean =>
  a.length === b.length && a.every(({ id }, i) => id === b[i]?.id);

/** Removes one occurrence of each of `removed`, or gives nothing if one is missing. */
function without<V extends Variable>(factors: readonly V[], removed: readonly V[]): V[] | undefined {
  const rest = [...factors];
  for (const factor of removed) {
    const index = rest.findIndex(({ id }) => id === factor.id);
    if (index < 0) return undefined;
    rest.splice(index, 1);
  }
  return rest;
}

/** An immutable polynomial with integer coefficients. */
export class Polynomial<V extends Variable> {
  /** The terms are in the order in which they were first added, so code that is built from them follows the source. */
  private constructor(readonly terms: readonly Term<V>[]) {}

  /** The sum of terms, whose factors may come in any order. */
  static of<V extends Variable>(terms: Iterable<Term<V>>): Polynomial<V> {
    const sums: Term<V>[] = [];
    for (const term of terms) {
      const factors = term.factors.length > 1 ? term.factors.toSorted((a, b) => a.id - b.id) : term.factors;
      const index = sums.findIndex((other) => sameFactors(other.factors, factors));
      sums[index < 0 ? sums.length : index] = {
        coefficient: (sums[index]?.coefficient ?? 0n) + term.coefficient,
        factors,
      };
    }
    return new Polynomial(sums.filter(({ coefficient }) => coefficient !== 0n));
  }

  static constant<V extends Variable = never>(value: bigint | number): Polynomial<V> {
    const coefficient = BigInt(value);
    return new Polynomial(coefficient === 0n ? [] : [{ coefficient, factors: [] }]);
  }

  static variable<V extends Variable>(variable: V): Polynomial<V> {
    return new Polynomial([{ coefficient: 1n, factors: [variable] }]);
  }

  static sum<V extends Variable>(parts: readonly Polynomial<V>[]): Polynomial<V> {
    return Polynomial.of(parts.flatMap(({ terms }) => terms));
  }

  get isZero(): boolean {
    return this.terms.length === 0;
  }

  /** The polynomial's value, if it has no variables. */
  get asConstant(): bigint | undefined {
    return this.degree === 0 ? this.constantTerm : undefined;
  }

  /** The variable, if the polynomial is one variable and nothing else. */
  get asVariable(): V | undefined {
    const [only, other] = this.terms;
    return !other && only?.coefficient === 1n && only.factors.length === 1 ? only.factors[0] : undefined;
  }

  get constantTerm(): bigint {
    return this.coefficientAt([]);
  }

  get degree(): number {
    return this.terms.reduce((highest, { factors }) => Math.max(highest, factors.length), 0);
  }

  /** Each variable once. */
  get variables(): V[] {
    return [...new Map(this.terms.flatMap(({ factors }) => factors.map((factor) => [factor.id, factor]))).values()];
  }

  /** Equal exactly for equal polynomials. It is meant for maps and sets, not to be read. */
  get key(): string {
    return this.terms
      .map(({ coefficient, factors }) => `${coefficient}:${factors.map(({ id }) => id).join('*')}`)
      .sort()
      .join(' ');
  }

  equals(other: Polynomial<V>): boolean {
    return this.distanceFrom(other) === 0n;
  }

  /** `this - other`, if that is a constant. */
  distanceFrom(other: Polynomial<V>): bigint | undefined {
    const isWithin = (a: Polynomial<V>, b: Polynomial<V>) =>
      a.terms.every(({ coefficient, factors }) => factors.length === 0 || b.coefficientAt(factors) === coefficient);
    return isWithin(this, other) && isWithin(other, this) ? this.constantTerm - other.constantTerm : undefined;
  }

  /** The coefficient of the term that has exactly these factors, in the order of their ids. */
  coefficientAt(factors: readonly V[]): bigint {
    return this.terms.find((term) => sameFactors(term.factors, factors))?.coefficient ?? 0n;
  }

  valueAt(valueOf: (variable: V) => bigint): bigint {
    const product = ({ coefficient, factors }: Term<V>) =>
      factors.reduce((total, factor) => total * valueOf(factor), coefficient);
    return this.terms.reduce((sum, term) => sum + product(term), 0n);
  }

  plus(other: Polynomial<V> | bigint): Polynomial<V> {
    const { terms } = typeof other === 'bigint' ? Polynomial.constant(other) : other;
    return terms.length === 0 ? this : Polynomial.of([...this.terms, ...terms]);
  }

  minus(other: Polynomial<V> | bigint): Polynomial<V> {
    return this.plus(typeof other === 'bigint' ? -other : other.times(-1n));
  }

  times(other: Polynomial<V> | bigint): Polynomial<V> {
    if (typeof other === 'bigint') return this.mapCoefficients((coefficient) => coefficient * other);
    return Polynomial.of(
      this.terms.flatMap((left) =>
        other.terms.map((right) => ({
          coefficient: left.coefficient * right.coefficient,
          factors: [...left.factors, ...right.factors],
        })),
      ),
    );
  }

  /** The exact quotient by a monomial, which is a polynomial of one term. There is none if a remainder is left. */
  dividedBy(monomial: Polynomial<V> | bigint): Polynomial<V> | undefined {
    const [divisor, other] = (typeof monomial === 'bigint' ? Polynomial.constant(monomial) : monomial).terms;
    if (!divisor || other) return undefined;
    const terms: Term<V>[] = [];
    for (const term of this.terms) {
      const factors = without(term.factors, divisor.factors);
      if (!factors || term.coefficient % divisor.coefficient !== 0n) return undefined;
      terms.push({ coefficient: term.coefficient / divisor.coefficient, factors });
    }
    return new Polynomial(terms);
  }

  degreeIn(variable: V): number {
    const powers = this.terms.map(({ factors }) => factors.filter(({ id }) => id === variable.id).length);
    return Math.max(0, ...powers);
  }

  /** The `c` in `c * variable + rest`, where `rest` is free of the variable. So is `c`, if `degreeIn` is at most 1. */
  coefficientOf(variable: V): Polynomial<V> {
    return new Polynomial(
      this.terms.flatMap(({ coefficient, factors }) => {
        const rest = without(factors, [variable]);
        return rest ? [{ coefficient, factors: rest }] : [];
      }),
    );
  }

  /** The terms that are free of a variable. */
  without(variable: V): Polynomial<V> {
    return this.filter(({ factors }) => factors.every(({ id }) => id !== variable.id));
  }

  filter(keeps: (term: Term<V>) => boolean): Polynomial<V> {
    return new Polynomial(this.terms.filter(keeps));
  }

  mapCoefficients(change: (coefficient: bigint) => bigint): Polynomial<V> {
    const terms = this.terms.map(({ coefficient, factors }) => ({ coefficient: change(coefficient), factors }));
    return new Polynomial(terms.filter(({ coefficient }) => coefficient !== 0n));
  }

  /** Replaces all the variables at once, perhaps by polynomials in variables of another kind. */
  mapVariables<W extends Variable>(replacementOf: (variable: V) => Polynomial<W>): Polynomial<W> {
    return Polynomial.sum(
      this.terms.map(({ coefficient, factors }) =>
        factors.reduce((product, factor) => product.times(replacementOf(factor)), Polynomial.constant<W>(coefficient)),
      ),
    );
  }

  substitute(variable: V, replacement: Polynomial<V>): Polynomial<V> {
    return this.mapVariables((each) => (each.id === variable.id ? replacement : Polynomial.variable(each)));
  }
}
