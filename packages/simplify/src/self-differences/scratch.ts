// Integer arithmetic that is written on trial, and read as polynomials together with the function's own.
import { Polynomial, closure, definerIn, expandArithmetic, literalOf, type ValueUnknown } from '@kerngrad/analysis';
import { at, createBuilder, isValue } from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Value } from '@kerngrad/ir';

export type Index = Polynomial<ValueUnknown>;

/** Keeps the cost of long expressions bounded. A larger one is an unknown of its own. */
const MAX_TERMS = 12;
const MAX_DEGREE = 4;

export function createScratch(func: Func) {
  const b = createBuilder(func.location);
  const written = new Map<Operand, Op>();
  const forms = new Map<Value, Index>();
  const definerOf = (operand: Operand) => written.get(operand) ?? definerIn(func, operand);

  function formOf(operand: Operand): Index {
    if (!isValue(operand)) return literalOf(operand);
    const known = forms.get(operand);
    if (known) return known;
    const op = definerOf(operand);
    const expanded = op && expandArithmetic(op, formOf);
    const form =
      expanded && expanded.terms.length <= MAX_TERMS && expanded.degree <= MAX_DEGREE
        ? expanded
        : Polynomial.variable<ValueUnknown>({ kind: 'value', id: forms.size, value: operand });
    forms.set(operand, form);
    return form;
  }

  return {
    func,
    definerOf,
    formOf,

    write(fill: (b: Builder) => Operand): Operand {
      const { ops, yields } = b.region(() => [fill(b)]);
      for (const op of ops) written.set(at(op.results, 0), op);
      return at(yields, 0);
    },

    /** What was written for `result`, in order. */
    opsFor(result: Operand): Op[] {
      const needed = closure([result], (operand) => written.get(operand)?.operands ?? []);
      return [...written].flatMap(([value, op]) => (needed.has(value) ? op : []));
    },
  };
}

export type Scratch = ReturnType<typeof createScratch>;
