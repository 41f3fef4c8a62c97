import { definerIn, operationOf } from '@kerngrad/analysis';
import {
  BOOL,
  TRUE,
  at,
  constant,
  createBuilder,
  derivativeType,
  factoredTerm,
  intrinsic,
  isActive,
  isBodilessCall,
  isConstant,
  isFloat,
  isProduct,
  isQuotient,
  linearOperands,
  mapFunctions,
  mapOps,
  plainCopy,
  operandOf,
  refuse,
  resultOf,
  shownName,
  withParts,
  type Binary,
  type Builder,
  type Convert,
  type Factor,
  type Func,
  type Intrinsic,
  type Op,
  type Operand,
  type Primitive,
  type Select,
  type Term,
  type Unary,
  type Value,
} from '@kerngrad/ir';
import { slopeAndGuard, variesWith, type Pass, type Rule, type RuleExpression, type Slope } from '@kerngrad/pipeline';
import { buildFormula, type Site } from './build-formula';
import { badRule, parseFormula, type Formula } from './formula';
import { OPERATION_RULES } from './rules';
import { shortcutTerms, squareRootsIn } from './shortcuts';

type Calculation = Unary | Binary | Select | Convert | Primitive | Intrinsic;

const isCalculation = (op: Op): op is Calculation =>
  op.kind === 'unary' || op.kind === 'binary' || op.kind === 'select' || op.kind === 'convert' || isBodilessCall(op);

const needsPartials = (result: Value) => isActive(result) && isFloat(result.type);

interface RuleBook {
  readonly rules: ReadonlyMap<string, Rule>;
  /** The formulas parsed so far, by their text. */
  readonly parsed: Map<string, Formula>;
}

/** A second derivative meets the first's own arithmetic, which has the ordinary rules. */
const RULE_NAMES: Partial<Record<string, string>> = { scale: 'mul', times: 'mul', over: 'div', strictly_over: 'div' };

function ruleFor(op: Unary | Binary | Primitive, { rules }: RuleBook): Rule {
  const name = op.kind === 'primitive' ? op.name : (RULE_NAMES[op.operator] ?? op.operator);
  const shown = op.kind === 'primitive' ? shownName(op) : name;
  const rule = rules.get(name);
  // No CUDA function is called `mul`, so one that is spelled so is the user's own and may do anything.
  const isNamesake = op.kind === 'primitive' && op.spelling === name && OPERATION_RULES.some((each) => each === rule);
  // A rule speaks of the returned value only, and not of arguments that the function updates.
  if (!rule || isNamesake || op.results.slice(1).some(needsPartials)) {
    refuse(
      op.location,
      `the derivative of '${shown}' is not known`,
      'make its definition visible (with -I, if it is in a header), or give it a rule in a plugin (--plugin)',
    );
  }
  const count = Object.keys(rule.partials).length;
  if (count !== op.operands.length) {
    refuse(
      op.location,
      `'${shown}' has ${op.operands.length} argument(s) here, but its derivative rule has ${count}`,
      'make its definition visible, or give the rule one partial derivative for each argument',
    );
  }
  if ('r' in rule.partials) badRule(name, "has a parameter called 'r', which is the name of the result");
  return rule;
}

function termsByRule(b: Builder, op: Unary | Binary | Primitive, book: RuleBook): Term[] {
  const rule = ruleFor(op, book);
  const partials = Object.values(rule.partials);
  const names = new Map<string, Operand>().set('r', resultOf(op));
  Object.keys(rule.partials).forEach((name, i) => names.set(name, operandOf(op, i)));
  const site: Site = {
    b,
    rule: rule.name,
    names,
    precision: derivativeType(resultOf(op).type),
    fast: op.kind === 'primitive' && op.approximate === true,
  };
  const valueOf = (name: string) =>
    site.names.get(name) ?? badRule(rule.name, `uses '${name}', which is not one of its parameters`);
  function build(text: RuleExpression, type = site.precision) {
    if (typeof text === 'function') return b.convert(text(b, valueOf), type);
    const formula = book.parsed.get(text) ?? parseFormula(text, rule.name);
    book.parsed.set(text, formula);
    return buildFormula(formula, type, site);
  }
  function factorsOf(partial: Slope): Factor[] {
    // The partial of a product is its other operand, whose zero is exact.
    if (typeof partial !== 'object')
      return [{ partial: build(partial), operator: /^(mul|fma)$/.test(rule.name) ? 'times' : 'scale' }];
    // Beside other factors, it is they that say whether a partial with an infinite divisor is zero.
    const isStrict = partial.length > 1 || (op.kind === 'binary' && op.operator === 'strictly_over');
    const operator = isStrict ? 'strictly_over' : 'over';
    return partial.map((text) =>
      text.startsWith('/') ? { partial: build(text.slice(1)), operator } : { partial: build(text) },
    );
  }
  return op.operands.flatMap((input, i) => {
    if (!isActive(input) || !variesWith(rule, i)) return [];
    const { slope: partial, when } = slopeAndGuard(at(partials, i));
    const guard = when === undefined ? TRUE : build(when, BOOL);
    return isConstant(guard, false) ? [] : factoredTerm(b, input, factorsOf(partial), guard);
  });
}

/** Intrinsics have no entries among the rules, where they would claim a user's functions of the same names. */
function partialOf(b: Builder, op: Intrinsic): Operand {
  const { type } = resultOf(op);
  if (op.name === 'digamma') return b.value(intrinsic('trigamma', op.operands), type);
  if (op.name === 'finite_or_nan') return constant(type, 1);
  return refuse(op.location, `the derivative of '${op.name}' is not known`, 'compute that value in another way');
}

function termsFor(b: Builder, op: Calculation, book: RuleBook): Term[] {
  if (op.kind === 'intrinsic') return [{ input: operandOf(op), partial: partialOf(b, op), guard: TRUE }];
  if (op.kind !== 'convert' && op.kind !== 'select') return termsByRule(b, op, book);
  const partial = constant(derivativeType(resultOf(op).type), 1);
  const first = operandOf(op);
  if (op.kind === 'convert')
    return isActive(first) && isFloat(first.type) ? [{ input: first, partial, guard: TRUE }] : [];
  return op.operands
    .slice(1)
    .flatMap((input, side) => (isActive(input) ? [{ input, partial, guard: side === 0 ? first : b.not(first) }] : []));
}

/** Whether a factor has the form of a function's slope: a result, a quotient, or the `2 * x` of a square, perhaps scaled. */
function isSlope(func: Func, value: Operand): boolean {
  const op = definerIn(func, value);
  if (!op) return false;
  const name = operationOf(op) ?? '';
  if (op.kind === 'primitive' || name === 'div') return true;
  const values = op.operands.filter(({ kind }) => kind === 'value');
  if (!['neg', 'mul', 'convert'].includes(name) || values.length !== 1) return false;
  return op.operands.some((each) => isConstant(each, 2)) || isSlope(func, at(values, 0));
}

/** The adjoint of a tangent is the gradient, in which a result that is not finite must show as it does at first order. */
function asInGradient(func: Func, op: Op, term: Term): Term {
  if (isQuotient(op)) return term.input === operandOf(op) ? { ...term, isStrict: true } : term;
  return isProduct(op) && isSlope(func, term.partial) ? { ...term, operator: 'scale', isStrict: true } : term;
}

/**
 * Before:  y = sin(x)                 with x and y active
 * After:   v = sin(x); s = cos(x)     both passive
 *          y = linear v, [x, s, true]
 */
function linearizeOp(
  b: Builder,
  func: Func,
  op: Op,
  book: RuleBook,
  roots: ReadonlyMap<Operand, Operand>,
): Op | readonly Op[] {
  if (!isCalculation(op) || !op.results.some(needsPartials)) return op;
  const active = resultOf(op);
  const primal = plainCopy(active);
  const passive = withParts(op, op.operands, op.results.with(0, primal));
  b.location = op.location;
  return b.block(() => {
    b.keep(passive);
    const terms = shortcutTerms(b, passive, roots) ?? termsFor(b, passive, book);
    b.add({
      kind: 'linear',
      operands: linearOperands(
        primal,
        terms.map((term) => asInGradient(func, op, term)),
      ),
      results: [active],
    });
  }).ops;
}

export const linearize: Pass = {
  name: 'linearize',
  description: 'Follows each active calculation with its partial derivatives, which both modes then use',
  stage: 'active',
  needs: ['activity'],
  provides: ['linear'],
  run(module, { rules }) {
    const book: RuleBook = { rules, parsed: new Map() };
    return mapFunctions(module, (func) => {
      if (!func.companion) return func;
      const b = createBuilder(func.location);
      const roots = squareRootsIn(func.body);
      return { ...func, body: mapOps(func.body, (op) => linearizeOp(b, func, op, book, roots)) };
    });
  },
};
