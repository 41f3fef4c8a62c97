import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Polynomial } from '../src';

const variables = [{ id: 0 }, { id: 1 }, { id: 12 }];
const variable = fc.constantFrom(...variables);
const term = fc.record({ coefficient: fc.bigInt(-3n, 3n), factors: fc.array(variable, { maxLength: 2 }) });
const polynomial = fc.array(term, { maxLength: 4 }).map((terms) => Polynomial.of(terms));

// The powers of these numbers are so far apart that no two small polynomials have one value here.
const point = ({ id }: { id: number }) => (id === 0 ? 10n ** 4n : id === 1 ? 10n ** 20n : 10n ** 100n);
const valueOf = (p: Polynomial<{ id: number }>) => p.valueAt(point);

describe('Polynomial', () => {
  it('adds, subtracts and multiplies as its values do', () => {
    fc.assert(
      fc.property(polynomial, polynomial, (a, b) => {
        expect(valueOf(a.plus(b))).toBe(valueOf(a) + valueOf(b));
        expect(valueOf(a.minus(b))).toBe(valueOf(a) - valueOf(b));
        expect(valueOf(a.times(b))).toBe(valueOf(a) * valueOf(b));
      }),
    );
  });

  it('is equal, and has the same key, exactly where the values are', () => {
    fc.assert(
      fc.property(polynomial, polynomial, (a, b) => {
        expect(a.equals(b)).toBe(valueOf(a) === valueOf(b));
        expect(a.key === b.key).toBe(valueOf(a) === valueOf(b));
        expect(a.times(b).key).toBe(b.times(a).key);
        expect(a.distanceFrom(b)).toBe(a.minus(b).asConstant);
        expect(a.plus(5n).distanceFrom(a)).toBe(5n);
      }),
    );
  });

  it('splits at a variable, and substitutes for one', () => {
    fc.assert(
      fc.property(polynomial, polynomial, variable, (a, b, x) => {
        expect(valueOf(a.coefficientOf(x)) * point(x) + valueOf(a.without(x))).toBe(valueOf(a));
        expect(a.without(x).degreeIn(x)).toBe(0);
        expect(valueOf(a.substitute(x, b))).toBe(a.valueAt((each) => (each === x ? valueOf(b) : point(each))));
      }),
    );
  });

  it('divides by a monomial only where nothing is left over', () => {
    fc.assert(
      fc.property(polynomial, variable, (a, x) => {
        const monomial = Polynomial.variable(x).times(2n);
        expect(a.times(monomial).dividedBy(monomial)?.key).toBe(a.key);
        expect(a.times(monomial).plus(2n).dividedBy(monomial)).toBeUndefined();
        expect(a.times(2n).plus(1n).dividedBy(2n)).toBeUndefined();
        expect(a.dividedBy(monomial.plus(1n))).toBeUndefined();
      }),
    );
  });
});
