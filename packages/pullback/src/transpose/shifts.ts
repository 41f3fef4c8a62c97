// A softmax subtracts a maximum that cancels out of its results, so that maximum needs no adjoint.
import { Polynomial } from '@kerngrad/analysis';
import { STOP_GRADIENT, at, isFloat } from '@kerngrad/ir';
import { reachable, type Expr } from '../expressions/graph';
import { axisOf, binary, isLiteral, literal, operatorOf } from '../expressions/nodes';
import { asExtremum } from '../raise/reductions';

/** What becomes of a value when the shift grows by d: it gains `gain * d`, or is multiplied by `exp(power * d)`. */
interface Response {
  readonly gain: Polynomial<Expr>;
  readonly power: Polynomial<Expr>;
}

const NONE = Polynomial.constant<Expr>(0);
const STILL: Response = { gain: NONE, power: NONE };

const isStill = ({ gain, power }: Response) => gain.isZero && power.isZero;
const isSame = (a: Response, b: Response) => a.gain.equals(b.gain) && a.power.equals(b.power);

type Known = { readonly expr: Expr; readonly response: Response };

/** Zero is any multiple of itself, and an infinity stays what it is. */
function joined(a: Known, b: Known): Response | undefined {
  const fits = ({ expr }: Known, { gain, power }: Response) =>
    isLiteral(expr, 0)
      ? gain.isZero
      : expr.kind === 'literal' && Math.abs(Number(expr.value)) === Infinity && power.isZero;
  if (fits(a, b.response)) return b.response;
  return fits(b, a.response) || isSame(a.response, b.response) ? a.response : undefined;
}

function added(a: Known, b: Known, sign: bigint): Response | undefined {
  if (!a.response.power.isZero || !b.response.power.isZero) return joined(a, b);
  return { gain: a.response.gain.plus(b.response.gain.times(sign)), power: NONE };
}

function multiplied(a: Known, b: Known, sign: bigint): Response | undefined {
  if (a.response.gain.isZero && b.response.gain.isZero)
    return { gain: NONE, power: a.response.power.plus(b.response.power.times(sign)) };
  const [moving, fixed] = isStill(b.response) || sign < 0n ? [a, b] : [b, a];
  if (!isStill(fixed.response)) return undefined;
  const factor = sign < 0n ? binary('div', literal(b.expr.graph, b.expr.type, 1), b.expr) : fixed.expr;
  return { gain: moving.response.gain.times(Polynomial.variable(factor)), power: NONE };
}

/** The response of an expression, where some operand is not still. */
function responseOf(expr: Expr, known: (operand: Expr) => Known): Response | undefined {
  const [a, b = a, c = a] = expr.operands.map(known) as [Known, Known?, Known?];
  if (expr.kind === 'reduce') {
    const { gain, power } = a.response;
    const isEven = [...gain.variables, ...power.variables].every(({ axes }) => !axes.has(axisOf(expr)));
    return isEven && (expr.reducer === 'add' ? gain : power).isZero ? a.response : undefined;
  }
  if (expr.kind !== 'apply') return undefined;
  const extremum = asExtremum(expr)?.operands.map(known);
  if (extremum) return joined(at(extremum, 0), at(extremum, 1));
  const logOfTwo = Polynomial.variable<Expr>(literal(expr.graph, expr.type, Math.LN2));
  const operator = operatorOf(expr.spec);
  const { gain, power } = a.response;
  const rules: Partial<Record<string, () => Response | false | undefined>> = {
    add: () => added(a, b, 1n),
    sub: () => added(a, b, -1n),
    mul: () => multiplied(a, b, 1n),
    div: () => multiplied(a, b, -1n),
    fma() {
      const response = multiplied(a, b, 1n);
      return response && added({ expr, response }, c, 1n);
    },
    neg: () => ({ gain: gain.times(-1n), power }),
    convert: () => a.response,
    select: () => joined(b, c),
    exp: () => power.isZero && { gain: NONE, power: gain },
    exp2: () => power.isZero && { gain: NONE, power: gain.times(logOfTwo) },
    log: () => gain.isZero && { gain: power, power: NONE },
    rcp: () => gain.isZero && { gain, power: power.times(-1n) },
  };
  return rules[operator]?.() || undefined;
}

/** Whether the derivative of each result with respect to `shift` is zero. Conditions and integers pass on none. */
function cancels(results: readonly Expr[], shift: Expr): boolean {
  const responses = new Map<Expr, Response>([[shift, { gain: Polynomial.constant(1), power: NONE }]]);
  const known = (expr: Expr): Known => ({ expr, response: responses.get(expr) ?? STILL });
  for (const expr of reachable(results, (each) => each.id > shift.id && isFloat(each.type))) {
    if (expr.id <= shift.id || !isFloat(expr.type) || expr.operands.every((each) => isStill(known(each).response)))
      continue;
    const isStopped = expr.kind === 'apply' && operatorOf(expr.spec) === STOP_GRADIENT;
    // Within a reduction along one of the shift's own axes, each term has another shift.
    const isCaptured = expr.kind === 'reduce' && shift.axes.has(axisOf(expr));
    const response = isStopped ? STILL : isCaptured ? undefined : responseOf(expr, known);
    if (!response) return false;
    responses.set(expr, response);
  }
  return results.every((result) => isStill(known(result).response));
}

/** The maxima, and the values made from them, that need no adjoint. */
export function cancellingShifts(results: readonly Expr[]): Set<Expr> {
  const extreme = new Set<Expr>();
  for (const expr of reachable(results)) {
    const isMadeFromOne = expr.operands.some((each) => extreme.has(each) && each.axes.size === expr.axes.size);
    if (expr.kind === 'reduce' ? expr.reducer !== 'add' : isMadeFromOne && isFloat(expr.type)) extreme.add(expr);
  }
  return new Set([...extreme].filter((shift) => cancels(results, shift)));
}
