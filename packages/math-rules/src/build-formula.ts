import {
  BOOL,
  INT,
  at,
  constant,
  contains,
  intrinsic,
  isBodilessCall,
  isComparison,
  isFloat,
  scalar,
  sizeOf,
  type Builder,
  type IntrinsicName,
  type Operand,
  type Type,
} from '@kerngrad/ir';
import { badRule, type Formula, type Operator } from './formula';
import { RULES } from './rules';

/** Where a formula is built. */
export interface Site {
  readonly b: Builder;
  readonly rule: string;
  /** The rule's parameters and `r`. */
  readonly names: ReadonlyMap<string, Operand>;
  /** Float or double. */
  readonly precision: Type;
  /** The primal calls an approximate function, so its partial may too. */
  readonly fast: boolean;
}

const NAMED_CONSTANTS = new Map<string, (isDouble: boolean) => number>([
  ['M_PI', () => Math.PI],
  ['M_LN2', () => Math.LN2],
  ['M_LN10', () => Math.LN10],
  ['M_2_SQRTPI', () => 2 / Math.sqrt(Math.PI)],
  ['SQRT_2PI', () => Math.sqrt(2 * Math.PI)],
  ['INFINITY', () => Infinity],
  ['IS_DOUBLE', Number],
  ['MIN_NORMAL', (isDouble) => 2 ** (isDouble ? -1022 : -126)],
]);

const PARAMETER_COUNTS = new Map(RULES.map(({ name, partials }) => [name, Object.keys(partials).length]));
/** The intrinsics that a formula may call. */
const HELPERS: readonly IntrinsicName[] = ['digamma', 'finite_or_nan'];
/** The functions that have an approximate form for floats. */
const APPROXIMABLE = ['sin', 'cos', 'tan', 'exp', 'exp10', 'log', 'log2', 'log10', 'pow'];

/** The types of the leading parameters of the functions that take an integer. */
const PARAMETER_TYPES = new Map<string, readonly (Type | undefined)[]>([
  ['jn', [INT]],
  ['yn', [INT]],
  ['ldexp', [undefined, INT]],
  ['scalbn', [undefined, INT]],
  ['scalbln', [undefined, scalar('long')]],
]);

const FOLDS: Record<Exclude<Operator, 'and' | 'or'>, (a: number, b: number) => number | boolean> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
};

const converted = (b: Builder, operand: Operand, type: Type): Operand =>
  operand.kind === 'constant' ? constant(type, operand.value) : b.convert(operand, type);

/** The value of an exponent that is known to be 0, 1, 2, 3 or 4. */
function smallLiteral(operand: Operand | undefined): number | undefined {
  const value = operand?.kind === 'constant' ? Number(operand.value) : NaN;
  return Number.isInteger(value) && value >= 0 && value <= 4 ? value : undefined;
}

function buildName(name: string, site: Site): Operand {
  const value = NAMED_CONSTANTS.get(name)?.(sizeOf(site.precision) === 8);
  return (
    site.names.get(name) ??
    constant(site.precision, value ?? badRule(site.rule, `uses '${name}', which is not one of its parameters`))
  );
}

function buildCall(name: string, args: readonly Formula[], site: Site): Operand {
  const { b, precision } = site;
  const helper = HELPERS.find((each) => each === name);
  const count = helper || name === 'small_literal' ? 1 : PARAMETER_COUNTS.get(name);
  if (count === undefined) {
    // A plugin's own function, which takes the parameters that are not real numbers as they are.
    const operands = args.map((arg) => {
      const bare = arg.kind === 'name' ? site.names.get(arg.name) : undefined;
      return bare && !isFloat(bare.type) ? bare : buildFormula(arg, precision, site);
    });
    return b.math(name, operands, precision, { spelling: name });
  }
  if (args.length !== count) badRule(site.rule, `calls '${name}' with ${args.length} argument(s), not ${count}`);
  const operands = args.map((arg, i) => buildFormula(arg, PARAMETER_TYPES.get(name)?.[i] ?? precision, site));
  if (name === 'small_literal') return constant(BOOL, smallLiteral(operands[0]) !== undefined);
  if (helper) return b.value(intrinsic(helper, operands), precision);
  const exponent = name === 'pow' ? smallLiteral(operands[1]) : undefined;
  if (exponent === 0) return constant(precision, 1);
  if (exponent) return Array.from({ length: exponent }, () => at(operands, 0)).reduce((p, x) => b.binary('mul', p, x));
  const isApproximate = site.fast && sizeOf(precision) < 8 && APPROXIMABLE.includes(name);
  return b.math(name, operands, precision, { approximate: isApproximate || undefined });
}

function buildBinary({ operator, left, right }: Formula & { kind: 'binary' }, type: Type, site: Site): Operand {
  const { b } = site;
  if (operator === 'and' || operator === 'or') {
    return b[operator](buildFormula(left, BOOL, site), buildFormula(right, BOOL, site));
  }
  const common = isComparison(operator) || operator === 'div' || type === BOOL ? site.precision : type;
  const x = buildFormula(left, common, site);
  const y = buildFormula(right, common, site);
  if (x.kind !== 'constant' || y.kind !== 'constant') return b.binary(operator, x, y);
  return constant(isComparison(operator) ? BOOL : common, FOLDS[operator](Number(x.value), Number(y.value)));
}

/** A side that calls a function is worth a branch; otherwise both are computed and one is selected. */
function buildConditional(formula: Formula & { kind: 'conditional' }, type: Type, site: Site): Operand {
  const { b } = site;
  const test = buildFormula(formula.test, BOOL, site);
  if (test.kind === 'constant') return buildFormula(test.value ? formula.then : formula.otherwise, type, site);
  const then = b.region(() => [buildFormula(formula.then, type, site)]);
  const otherwise = b.region(() => [buildFormula(formula.otherwise, type, site)]);
  if ([then, otherwise].some((side) => contains(side, isBodilessCall))) {
    return at(b.branch(test, then, otherwise), 0);
  }
  for (const op of [...then.ops, ...otherwise.ops]) b.keep(op);
  return b.select(test, at(then.yields, 0), at(otherwise.yields, 0));
}

function buildUnconverted(formula: Formula, type: Type, site: Site): Operand {
  switch (formula.kind) {
    case 'number':
      return constant(type, formula.value);
    case 'name':
      return buildName(formula.name, site);
    case 'call':
      return buildCall(formula.name, formula.args, site);
    case 'unary': {
      if (formula.operator === 'not') return site.b.not(buildFormula(formula.operand, BOOL, site));
      const operand = buildFormula(formula.operand, type === BOOL ? site.precision : type, site);
      return operand.kind === 'constant' ? constant(type, -Number(operand.value)) : site.b.unary('neg', operand);
    }
    case 'binary':
      return buildBinary(formula, type, site);
    case 'conditional':
      return buildConditional(formula, type, site);
  }
}

/** Adds the operations that compute a formula as `type`. Constants fold, so that a partial of -1 is a constant. */
export const buildFormula = (formula: Formula, type: Type, site: Site): Operand =>
  converted(site.b, buildUnconverted(formula, type, site), type);
