import { affineIn, definitionsIn, enclosing, inductionsOf, isRepeatable, memoryOf } from '@kerngrad/analysis';
import { INT, UNSIGNED, at, isConstant, isInteger, isValue, newValue, operandOf, pointee } from '@kerngrad/ir';
import { regionOf, sizeOf } from '@kerngrad/ir';
import type { Builtin, Comparison, Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import { atom, difference, number, product, sum, type Polynomial } from './polynomial';

/** A comparison of integers that holds where an operation runs. */
export interface Guard {
  readonly relation: 'lt' | 'le' | 'eq';
  readonly left: Operand;
  readonly right: Operand;
}

const NEGATIONS = { lt: 'ge', le: 'gt', gt: 'le', ge: 'lt', eq: 'ne', ne: 'eq' } as const;
const isComparison = (operator: string): operator is Comparison => operator in NEGATIONS;

/** Keeps the cost of long formulas bounded; anything larger is an atom of its own. */
const MOST_TERMS = 24;

/** A function's index arithmetic, which is taken not to wrap round. */
export function indicesOf(module: Module, func: Func) {
  const [defined, memory] = [definitionsIn(func), memoryOf(module, func)];
  const definer = (operand: Operand) => (isValue(operand) ? defined.get(operand) : undefined);
  const standIns = new Map<unknown, Value>();
  const builtins = new Map<Value, Pick<Builtin, 'variable' | 'axis'>>();

  function standIn(key: unknown, value: Value): Value {
    standIns.set(key, standIns.get(key) ?? value);
    return standIns.get(key) ?? value;
  }
  /** How many trips a loop has made so far. */
  const tripOf = (loop: Op) => standIn(loop, newValue(UNSIGNED, 'trip'));
  function builtin(variable: Builtin['variable'], axis: Builtin['axis']): Value {
    const value = standIn(variable + axis, newValue(UNSIGNED, variable));
    builtins.set(value, { variable, axis });
    return value;
  }

  /** The one value that stands for all that plainly equal this one. */
  function canonical(operand: Operand): Operand {
    const op = definer(operand);
    if (op?.kind === 'builtin') return builtin(op.variable, op.axis);
    if (op?.kind === 'convert') {
      const [from, to] = [operandOf(op).type, operand.type];
      const isSame = isInteger(from)
        ? isInteger(to) && sizeOf(to) >= sizeOf(INT)
        : from.kind === 'pointer' && to.kind === 'pointer';
      return isSame ? canonical(operandOf(op)) : operand;
    }
    if (op?.kind !== 'if') return operand;
    const index = op.results.findIndex((result) => result === operand);
    const [only, other] = op.regions.map(({ yields }) => at(yields, index)).filter(({ kind }) => kind !== 'undefined');
    return only && !other ? canonical(only) : operand;
  }

  const uniform = new Map<Operand, boolean>();
  /** The same throughout a launch, or throughout one call of a device function. */
  function isUniform(given: Operand): boolean {
    const operand = canonical(given);
    if (!isValue(operand)) return true;
    const own = builtins.get(operand);
    if (own) return func.kind === 'device' || own.variable.endsWith('Dim');
    const op = defined.get(operand);
    if (!op) return func.params.some(({ value }) => value === operand);
    const hidesThread = op.kind === 'call' || (op.kind === 'primitive' && op.support !== undefined);
    const known = uniform.get(operand) ?? (!hidesThread && isRepeatable(op, memory) && op.operands.every(isUniform));
    uniform.set(operand, known);
    return known;
  }

  const inductionOf = (operand: Operand) => {
    const op = definer(operand);
    const induction = op?.kind === 'loop' ? inductionsOf(op).find(({ param }) => param === operand) : undefined;
    return op && induction && { loop: op, ...induction };
  };

  /** One step of `expand`: a value in terms of its operands, if it is arithmetic. */
  function formulaOf(value: Value, of: (operand: Operand) => Polynomial): Polynomial | undefined {
    // A pitch such as `n + 1` stays whole, so that it can be compared with a bound.
    const factor = (operand: Operand) => {
      const [terms, whole] = [of(operand), canonical(operand)];
      return terms.length > 1 && isValue(whole) && isUniform(whole) ? atom(whole) : terms;
    };
    const unit = value.type.kind === 'pointer' ? BigInt(sizeOf(pointee(value))) : 1n;
    const induction = inductionOf(value);
    if (induction) {
      const step = product(number(induction.down ? -unit : unit), factor(induction.step.value));
      return sum(of(induction.init), product(step, atom(tripOf(induction.loop))));
    }
    const op = defined.get(value);
    if (op?.kind === 'offset' || op?.kind === 'element')
      return sum(of(operandOf(op)), product(number(unit), of(operandOf(op, 1))));
    if (op?.kind === 'member')
      return sum(of(operandOf(op)), number(affineIn(func)(value).constant - affineIn(func)(operandOf(op)).constant));
    if (op?.kind !== 'binary' || !isInteger(operandOf(op).type)) return undefined;
    const [a, b] = [operandOf(op), operandOf(op, 1)];
    if (op.operator === 'add' || op.operator === 'sub') return (op.operator === 'add' ? sum : difference)(of(a), of(b));
    if (op.operator === 'shl' && b.kind === 'constant') return product(of(a), number(1n << BigInt(b.value)));
    return op.operator === 'mul' ? product(factor(a), factor(b)) : undefined;
  }

  /** An integer, or an address in bytes, as a polynomial. Inside it, the values that `stops` accepts stay whole. */
  function expand(root: Operand, stops: (value: Value) => boolean = () => false): Polynomial {
    const known = new Map<Value, Polynomial>();
    function of(given: Operand): Polynomial {
      const value = canonical(given);
      if (value.kind === 'constant') return number(BigInt(value.value));
      if (!isValue(value)) return atom(newValue(value.type));
      const terms = known.get(value) ?? (value !== canonical(root) && stops(value) ? undefined : formulaOf(value, of));
      known.set(value, terms && terms.length <= MOST_TERMS ? terms : atom(value));
      return known.get(value) ?? [];
    }
    return of(root);
  }

  function guardsFrom(condition: Operand, holds: boolean): Guard[] {
    const op = definer(canonical(condition));
    if (op?.kind === 'unary') return guardsFrom(operandOf(op), !holds);
    if (op?.kind === 'convert' && isInteger(operandOf(op).type) && !holds)
      return [{ relation: 'eq', left: canonical(operandOf(op)), right: { kind: 'constant', type: INT, value: 0n } }];
    if (op?.kind === 'if') {
      // `a && b` or `a || b`: where one arm gives the opposite outcome, the other arm ran.
      const outcomes = op.regions.map(({ yields }) =>
        at(
          yields,
          op.results.findIndex((each) => each === canonical(condition)),
        ),
      );
      const other = outcomes.findIndex((outcome) => isConstant(outcome, !holds));
      return other < 0
        ? []
        : [...guardsFrom(operandOf(op), other === 1), ...guardsFrom(at(outcomes, 1 - other), holds)];
    }
    if (op?.kind !== 'binary') return [];
    if (op.operator === (holds ? 'and' : 'or')) return op.operands.flatMap((each) => guardsFrom(each, holds));
    if (!isComparison(op.operator) || !isInteger(operandOf(op).type)) return [];
    const relation = holds ? op.operator : NEGATIONS[op.operator];
    const [left, right] = [canonical(operandOf(op)), canonical(operandOf(op, 1))];
    if (relation === 'gt' || relation === 'ge')
      return [{ relation: relation === 'gt' ? 'lt' : 'le', left: right, right: left }];
    return relation === 'ne' ? [] : [{ relation, left, right }];
  }

  const guardsOf = (op: Op): Guard[] =>
    enclosing(func, op).flatMap(({ op: outer, region }) =>
      outer.kind === 'if'
        ? guardsFrom(operandOf(outer), region === 0)
        : guardsFrom(at(regionOf(outer).yields, 0), true),
    );

  return { definer, builtin, builtins, tripOf, canonical, isUniform, inductionOf, expand, guardsOf };
}

export type Indices = ReturnType<typeof indicesOf>;
