import { equal, require, without } from '../expressions/conditions';
import { giveUp, type Axis, type Expr } from '../expressions/graph';
import { substitution } from '../expressions/rewrite';
import { groupBy, isLive, nestsOf, rewritten, type Nest, type Piece } from './piece';
import { assumeStride, clip, clipLoosely, dropSingle, merge, split, splitAnywhere, type Step } from './reindex';
import { concatenate, reroll } from './reroll';
import { stencilsIn } from './taps';

/** Pieces that run along their own axes, within the `rows` that they all share. */
export interface Program<P extends Piece> {
  readonly rows: readonly Axis[];
  readonly pieces: readonly P[];
  /** The conditions on the kernel's own axes under which a thread has one of the rows. */
  readonly hasRow?: readonly Expr[];
}

type Rule = <P extends Piece>(program: Program<P>) => Program<P> | undefined;

const withReplaced = <P extends Piece>(program: Program<P>, old: readonly P[], added: readonly P[]): Program<P> => ({
  ...program,
  pieces: [...without(program.pieces, old), ...added].filter(isLive),
});

/** Takes a step for the pieces of one nest, or without one for the rows. */
function take<P extends Piece>(program: Program<P>, step: Step, nest?: Nest<P>): Program<P> {
  if (step.kind === 'assume') {
    require(equal(step.variable, step.value), 'its strides fit no size of block or row');
    const rewrite = substitution([[step.variable, step.value]]);
    const rows = program.rows.map((row) => rewrite(row) as Axis);
    return { ...program, rows, pieces: program.pieces.map((piece) => rewritten(piece, rewrite)).filter(isLive) };
  }
  const { axes, rewrite, keeps } = step;
  if (!nest) {
    const pieces = program.pieces.map((piece) => rewritten(piece, rewrite)).filter(isLive);
    return { rows: axes, pieces, hasRow: [program.hasRow ?? [], keeps ?? []].flat() };
  }
  const changed = nest.pieces.map((piece) => rewritten(piece, rewrite, axes));
  return withReplaced(program, nest.pieces, changed);
}

const anywhere =
  (find: (nest: Nest) => Step | undefined): Rule =>
  (program) => {
    for (const nest of nestsOf(program.pieces)) {
      const step = find(nest);
      if (step) return take(program, step, nest);
    }
    const step = find({ axes: program.rows, pieces: program.pieces });
    return step && take(program, step);
  };

const rerollAny: Rule = (program) => {
  for (const nest of nestsOf(program.pieces)) {
    const pieces = reroll(nest);
    if (pieces) return withReplaced(program, nest.pieces, pieces);
  }
  return undefined;
};

const concatenateAny: Rule = (program) => {
  const nests = nestsOf(program.pieces);
  for (const main of nests)
    for (const tail of without(nests, [main])) {
      const pieces = concatenate(main, tail);
      if (pieces) return withReplaced(program, [...main.pieces, ...tail.pieces], pieces);
    }
  return undefined;
};

/** Pieces of one nest can have guards of their own, as a tail has beside its main loop. A stencil's must stay together. */
const clipApart: Rule = (program) => {
  for (const { axes, pieces } of nestsOf(program.pieces)) {
    if (stencilsIn({ axes, pieces }).length > 0) continue;
    const guardsOf = ({ conditions }: Piece) =>
      String(conditions.filter((each) => each.isArithmetic).map(({ id }) => id));
    for (const group of groupBy(pieces, guardsOf)) {
      const others = without(pieces, group);
      if (others.some((other) => group.some(({ index }) => index === other.index && index.axes.size > 0))) continue;
      const step = clip({ axes, pieces: group });
      if (step) return take(program, step, { axes, pieces: group });
    }
  }
  return undefined;
};

/** An earlier rule goes first wherever it applies. Those that assume something of the launch come last. */
const RULES: readonly Rule[] = [
  anywhere(dropSingle),
  anywhere(merge),
  rerollAny,
  anywhere(clip),
  clipApart,
  concatenateAny,
  anywhere(assumeStride),
  anywhere(split),
  anywhere(clipLoosely),
];

const MAX_STEPS = 200;

function applyRules<P extends Piece>(start: Program<P>, rules: readonly Rule[]): Program<P> {
  let program = start;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const next = rules.reduce<Program<P> | undefined>((found, rule) => found ?? rule(program), undefined);
    if (!next) return program;
    program = next;
  }
  return giveUp('its indices do not settle into axes');
}

/** Gives the pieces axes that are the indices of their data, as far as that can be proved. */
export const normalize = <P extends Piece>(program: Program<P>): Program<P> => applyRules(program, RULES);

/** Only merges axes, which leaves each condition as it is. */
export const merged = <P extends Piece>(piece: P): P =>
  applyRules({ rows: [], pieces: [piece] }, [anywhere(merge)]).pieces[0] ?? piece;

/** For a loop nest that keeps the tests of its edges. Only terms that are added may be split, and rolled up again. */
export function asLoopNest<P extends Piece>(pieces: readonly P[], adds: boolean): readonly P[] {
  const rules = [
    anywhere(dropSingle),
    anywhere(merge),
    ...(adds ? [rerollAny] : []),
    anywhere(clip),
    anywhere(assumeStride),
    anywhere(splitAnywhere),
  ];
  return applyRules({ rows: [], pieces }, rules).pieces;
}
