// Reverse mode on the raised form. A store becomes a load of its seed, a load a sum into its gradient, a sum along an
// axis a broadcast along it, and the broadcast of a row's value a sum along the row.
import { at, derivativeType, isFloat, type Parameter, type Type } from '@kerngrad/ir';
import { all, commonTo, conjunctsOf, masked, not, without } from '../expressions/conditions';
import { giveUp, reachable, variesAlong, type Axis, type Expr, type Source } from '../expressions/graph';
import { axisOf, binary, integer, load, placeholder } from '../expressions/nodes';
import { areShort, totalOf } from '../gathers/sums';
import { isLive, nestsOf, type Piece } from '../nests/piece';
import type { Write } from '../raise/state';
import { converted, dependencesOf, type Dependence, type Linearize } from './partials';
import { cancellingShifts } from './shifts';

export interface Gradient {
  readonly kind: 'gradient';
  readonly parameter: Parameter;
  /** That of each number in it. */
  readonly type: Type;
  /** Where it is written. An intermediate of the parameter's gradient is in the workspace. */
  readonly home: Source;
}

/** The adjoint of one of a row's values, or of a stage's. Later pieces refer to it by its placeholder. */
export interface RowSum {
  readonly kind: 'sum';
  readonly total: Expr;
}

export type AdjointPiece = Piece<Gradient | RowSum>;

export interface Transposition {
  readonly statements: readonly Write[];
  /** The axes that tell apart the groups of threads that reduce together. Without them, only short sums are made. */
  readonly rows?: readonly Axis[];
  /** The gradient that a load or an argument adds to. */
  readonly gradientOf: (expr: Expr) => Gradient | RowSum | undefined;
  /** The adjoints of the statements that store to no array. */
  readonly seeds?: ReadonlyMap<Write, Expr>;
  readonly linearize: Linearize;
}

type Contribution = Piece<undefined>;

/** Adds a part to the others. If both branches of a choice give one value, that is given once, whichever is taken. */
function withBranchesJoined(parts: readonly Contribution[], part: Contribution): Contribution[] {
  const isOpposite = ({ value, conditions }: Contribution) => {
    const own = all(value.graph, without(conditions, part.conditions));
    return value === part.value && own === not(all(value.graph, without(part.conditions, conditions)));
  };
  const opposite = parts.find(isOpposite);
  if (!opposite) return [...parts, part];
  const conditions = commonTo([part.conditions, opposite.conditions]);
  return withBranchesJoined(without(parts, [opposite]), { ...opposite, conditions });
}

/** The sum of contributions over the same axes. A condition that not all have masks its own. */
function total(given: readonly Contribution[]): Contribution {
  const parts = given.reduce<Contribution[]>(withBranchesJoined, []);
  const conditions = commonTo(parts.map((part) => part.conditions));
  const terms = parts.map((part) => masked(without(part.conditions, conditions), part.value));
  return { ...at(parts, 0), conditions, value: terms.reduce((a, b) => binary('add', a, b)) };
}

const under = (part: Contribution, condition: Expr): Contribution => ({
  ...part,
  conditions: conjunctsOf(all(condition.graph, [...part.conditions, condition])),
});

/** What took a sum to compute gets its adjoint summed first, over the axes that it is the same along. */
function summedFor(expr: Expr, part: Contribution): Contribution {
  const summed = expr.hasReduction ? without(part.axes, [...expr.axes]) : [];
  if (summed.length === 0) return part;
  if (!areShort(summed))
    return expr.kind === 'reduce' ? giveUp('many of its outputs share one sum', expr.location) : part;
  const conditions = part.conditions.filter((each) => variesAlong(each, summed));
  const value = totalOf({ reducer: 'add', summed, conditions, value: part.value }, part.location);
  value.name ??= expr.name && `${expr.name}_b`;
  return { ...part, value, conditions: without(part.conditions, conditions), axes: without(part.axes, summed) };
}

/** The dependences of each varied expression that the results need. */
function linearizeAll(results: readonly Expr[], { gradientOf, linearize }: Transposition) {
  const shifts = cancellingShifts(results);
  const varied = new Map<Expr, readonly Dependence[]>();
  const isVaried = (expr: Expr) => varied.has(expr);
  for (const expr of reachable(results, (each) => isFloat(each.type) && !shifts.has(each))) {
    if (shifts.has(expr) || !isFloat(expr.type)) continue;
    if (gradientOf(expr) || (expr.kind === 'reduce' && isVaried(at(expr.operands, 0)))) varied.set(expr, []);
    const dependences =
      expr.kind === 'apply' && expr.operands.some(isVaried) ? dependencesOf(expr, isVaried, linearize) : [];
    if (dependences.length > 0) varied.set(expr, dependences);
  }
  return varied;
}

function seedOf({ target, index, conditions, type, location }: Write): Expr {
  if (target.space !== 'device' || target.source.kind !== 'argument')
    return giveUp(`it writes the global '${target.name}'`, location);
  const source = { kind: 'seed', parameter: target.source.parameter } as const;
  return converted(load(source, type, index, all(index.graph, conditions), location), derivativeType(type));
}

/** The pieces of the backward. Their axes include the rows, and each row sum comes before what uses it. */
export function transpose(transposition: Transposition): AdjointPiece[] {
  const { statements, rows = [], gradientOf } = transposition;
  const varied = linearizeAll(
    statements.map(({ value }) => value),
    transposition,
  );
  const adjoints = new Map<Expr, Contribution[]>();
  const pieces: AdjointPiece[] = [];

  const isOfRow = ({ axes }: Expr) => without([...axes], rows).length === 0;

  function contribute(to: Expr, part: Contribution): void {
    if (varied.has(to) && isLive(part)) adjoints.set(to, [...(adjoints.get(to) ?? []), part]);
  }

  /** What the elements of a row contribute to one of the row's values must be summed before it goes further. */
  function sumAlongRow(expr: Expr, parts: readonly Contribution[]): Contribution[] {
    const summed = parts.filter(({ axes }) => without(axes, rows).length > 0);
    if (summed.length === 0) return [...parts];
    if (summed.some(({ axes }) => without(rows, axes).length > 0))
      giveUp('only some of its rows use a reduction', at(summed, 0).location);
    const sum = placeholder(expr.graph, derivativeType(expr.type), 'a row sum', at(summed, 0).location);
    sum.name = `${expr.name ?? 'row'}_b`;
    const target = { kind: 'sum', total: sum } as const;
    pieces.push(...summed.map((part) => ({ ...part, target })));
    const conditions = commonTo(summed.map((part) => part.conditions)).filter(isOfRow);
    return [...without(parts, summed), { ...at(summed, 0), value: sum, conditions, axes: rows }];
  }

  function passOn(expr: Expr, part: Contribution): void {
    const target = gradientOf(expr);
    if (target) {
      const [index = part.index, guard] = expr.operands;
      pieces.push({
        ...(guard ? under(part, guard) : part),
        target,
        index,
        location: expr.kind === 'load' ? expr.location : part.location,
      });
    } else if (expr.kind === 'reduce') {
      if (expr.reducer !== 'add') giveUp('a maximum has a derivative that does not cancel', expr.location);
      if (part.axes.includes(axisOf(expr))) giveUp("a loop uses a thread's own part of a sum", expr.location);
      contribute(at(expr.operands, 0), { ...part, axes: [...part.axes, axisOf(expr)] });
    } else {
      for (const { input, guard, transpose } of varied.get(expr) ?? [])
        contribute(input, under({ ...part, value: transpose(part.value) }, guard));
    }
  }

  for (const statement of statements) {
    const { index, value, conditions, axes, location } = statement;
    const adjoint = transposition.seeds?.get(statement) ?? seedOf(statement);
    contribute(value, {
      target: undefined,
      index: integer(index.graph, 0),
      value: adjoint,
      conditions,
      axes,
      location,
    });
  }
  for (const expr of [...varied.keys()].reverse()) {
    const isRowValue = expr.hasReduction && isOfRow(expr);
    const given = adjoints.get(expr) ?? [];
    const inRows = () => (isRowValue ? sumAlongRow(expr, given) : given);
    for (const { pieces: parts } of nestsOf(
      transposition.rows ? inRows() : given.map((part) => summedFor(expr, part)),
    )) {
      const adjoint = total(parts);
      if (expr.name && adjoint.value.kind === 'apply') adjoint.value.name ??= `${expr.name}_b`;
      passOn(expr, adjoint);
    }
  }
  return pieces.filter(isLive);
}
