// A kernel that applies one stencil to another's results is a sequence of stages. Each is transposed on its own, so that
// their taps add up and do not multiply.
import { at, derivativeType, isFloat } from '@kerngrad/ir';
import { atLeast, commonTo, masked, require, without } from '../expressions/conditions';
import { giveUp, isUniform, reachable, type Axis, type Expr } from '../expressions/graph';
import { axis, extentOf, integer, literal, minus, placeholder, plus } from '../expressions/nodes';
import { rewriter, substitution } from '../expressions/rewrite';
import { groupBy, nestsOf, rewritten, rootsOf, sameItems, type Piece } from '../nests/piece';
import { outermostStaged, stagedIn } from '../raise/staged';
import type { Write } from '../raise/state';
import { byStride } from '../schedule/plan';
import { transpose, type AdjointPiece, type RowSum, type Transposition } from '../transpose/transpose';
import { coordinatesIn, readOf, type Field, type Fields } from './fields';
import { isWithin } from './inversion';
import { rangeOfAxis, withinExtents } from './ranges';
import { withSharedFields } from './sharing';
import { combinedAll } from './sums';
import { familiesOf, shifting, withAllTests, type Translate } from './translates';

export const hasStages = (statements: readonly Piece[]): boolean =>
  outermostStaged(statements.flatMap(rootsOf)).length > 0;

/** Statements over the same axes, which come with the closest first. Each assigns a field. */
export interface Stage {
  readonly fields: readonly Field[];
  readonly statements: readonly Write[];
}

/** Under `if (i >= 2)`, the axis starts at 2. An earlier stage then has no cell that the kernel did not compute. */
function fromFirstPoints(statements: readonly Write[]): Write[] {
  const conditions = commonTo(statements.map((each) => each.conditions));
  const moves = byStride(at(statements, 0).axes, statements).map((along) => {
    const { from } = rangeOfAxis(along, conditions);
    const skipped = from.kind === 'literal' ? Math.max(0, Number(from.value)) : 0;
    const moved = skipped > 0 ? axis(`${along.label} ${along.id}`, minus(extentOf(along), skipped)) : along;
    require(atLeast(extentOf(moved), 1), 'a loop in it never runs');
    return { moved, pair: [along, plus(moved, skipped)] as const };
  });
  const rewrite = substitution(moves.map(({ pair }) => pair));
  const axes = moves.map(({ moved }) => moved);
  return statements.map((each) => rewritten(each, rewrite, axes));
}

/** The formula of a family over a box that holds all its members, if it gives each of them. */
function formulaOf(family: readonly Translate[], axes: readonly Axis[]): Pick<Field, 'axes' | 'value'> | undefined {
  const own = axes.map((along, i) => {
    const reach = Math.max(...family.map(({ shift }) => at(shift, i)));
    return reach > 0 ? axis(`cell ${along.id}`, plus(extentOf(along), reach)) : along;
  });
  const opposite = ({ shift }: Translate) => shift.map((steps) => -steps);
  const value = withAllTests(family.map((each) => shifting(axes, own, opposite(each))(each.value)));
  const settled = withinExtents();
  const isGiven = (each: Translate) => settled(shifting(own, axes, each.shift)(value)) === settled(each.value);
  return family.length > 1 && family.every(isGiven) ? { axes: own, value: at(value.operands, 0) } : undefined;
}

/** The most reads of tiles that are written out, for want of a formula. */
const MAX_UNMATCHED = 16;

/** Has statements over the same axes read fields in the place of tiles. Each stage comes before those that it reads. */
function split(fields: Fields, given: readonly Write[]): { statements: Write[]; stages: Stage[] } {
  const first = at(given, 0);
  const { axes, location } = first;
  const marks = outermostStaged(given.flatMap(rootsOf));
  if (marks.length === 0) return { statements: given.map((each) => rewritten(each, withinExtents())), stages: [] };
  if (marks.some((mark) => mark.hasReduction || without([...mark.axes], axes).length > 0))
    giveUp('it applies one stencil to another, and a window of theirs is long', location);

  const families = familiesOf(marks, axes).map((family) => ({ family, formula: formulaOf(family, axes) }));
  const unmatched = families.flatMap(({ family, formula }) => (formula ? [] : family.map(({ value }) => value)));
  if (unmatched.length > MAX_UNMATCHED)
    giveUp('it applies one stencil to another, whose cells do not follow one formula', location);
  if (unmatched.length > 0) {
    const unmarked = rewriter((expr) => (unmatched.includes(expr) ? stagedIn(expr) : stagedIn(expr) && expr));
    return split(
      fields,
      given.map((each) => rewritten(each, unmarked)),
    );
  }

  const reads: (readonly [Expr, Expr])[] = [];
  const matched = families.flatMap(({ family, formula }) => (formula ? { family, ...formula } : []));
  const stages = groupBy(matched, (each) => String(each.axes.map(({ id }) => id))).flatMap((alike) => {
    const zero = integer(first.index.graph, 0);
    const inner = split(
      fields,
      alike.map((each) => ({ ...first, ...each, type: each.value.type, index: zero, conditions: [] })),
    );
    const own = inner.statements.map(({ axes: box, value }, i) => {
      const { family } = at(alike, i);
      const field = fields.add({ name: at(family, 0).value.name ?? value.name ?? 'cell', axes: box, value });
      for (const member of family) reads.push([member.value, shifting(box, axes, member.shift)(readOf(field))]);
      return field;
    });
    return [{ fields: own, statements: inner.statements }, ...inner.stages];
  });
  const reading = substitution(reads);
  return { statements: given.map((each) => rewritten(rewritten(each, reading), withinExtents())), stages };
}

export function asStages(fields: Fields, statements: readonly Write[]): { statements: Write[]; stages: Stage[] } {
  const nests = nestsOf(statements).map(({ pieces }) => split(fields, fromFirstPoints(pieces)));
  return { statements: nests.flatMap((each) => each.statements), stages: nests.flatMap((each) => each.stages) };
}

/** What a piece adds to each cell of a field. */
function gathered(fields: Fields, field: Field, piece: Piece): Expr {
  const moves = coordinatesIn(field, piece.index).map((coordinate, i) => {
    const along = at([...coordinate.axes], 0);
    return [along, minus(at(field.axes, i), minus(coordinate, along))] as const;
  });
  const axes = moves.map(([along]) => along);
  if (!sameItems(axes, piece.axes) || moves.some(([, to], i) => !isUniform(minus(to, at(field.axes, i)))))
    giveUp('it applies one stencil to another, within a long sum', piece.location);
  const moved = substitution(moves);
  const conditions = [...moves.flatMap(([along, to]) => isWithin(along, to)), ...piece.conditions.map(moved)];
  const value = moved(piece.value);
  return masked(fields.stillNeeded(conditions, value), value);
}

/** The pieces of the gradients. The adjoint of each field is another field, which they read. */
export function transposeStages(fields: Fields, stages: readonly Stage[], whole: Transposition): AdjointPiece[] {
  const targets = new Map<Field, RowSum>();
  const gradientOf: Transposition['gradientOf'] = (expr) => {
    const read = fields.readIn(expr);
    return read ? targets.get(read.field) : whole.gradientOf(expr);
  };
  for (const field of fields.all) {
    const { value, name } = field;
    if (isFloat(value.type) && reachable([value], ({ type }) => isFloat(type)).some(gradientOf))
      targets.set(field, {
        kind: 'sum',
        total: placeholder(value.graph, value.type, name, at(whole.statements, 0).location),
      });
  }

  let pieces = transpose({ ...whole, gradientOf });
  for (const stage of stages) {
    const own = pieces.filter(({ target }) => stage.fields.some((field) => targets.get(field) === target));
    const taps = withSharedFields(fields, own, () => true);
    const seeds = new Map<Write, Expr>();
    stage.fields.forEach((field, i) => {
      const terms = taps
        .filter(({ target }) => target === targets.get(field))
        .map((tap) => gathered(fields, field, tap));
      if (terms.length === 0) return;
      const zero = literal(field.value.graph, derivativeType(field.value.type), 0);
      const adjoint = {
        name: `${field.name}_b`,
        axes: field.axes,
        value: combinedAll('add', zero, terms),
        mask: [],
      };
      seeds.set(at(stage.statements, i), readOf(fields.add(adjoint)));
    });
    pieces = [...without(pieces, own), ...transpose({ ...whole, gradientOf, statements: [...seeds.keys()], seeds })];
  }
  return pieces;
}
