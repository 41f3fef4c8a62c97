// The raised path of a pullback, from the kernel to its launches: raise, transpose, choose what is saved, find the
// data's own axes, and schedule.
import {
  VOID,
  at,
  isFloat,
  launch as launchKernel,
  leavesOf,
  pointee,
  pointerTo,
  sameType,
  zeroOf,
} from '@kerngrad/ir';
import type { Parameter } from '@kerngrad/ir';
import { createArena } from './arena';
import { all, without } from './expressions/conditions';
import { NotRaised, giveUp, type Axis, type Expr } from './expressions/graph';
import { integer, load, truth } from './expressions/nodes';
import { substitution } from './expressions/rewrite';
import { normalize, type Program } from './nests/normalize';
import { expressionsOf, groupBy, rewritten } from './nests/piece';
import { attempt, raiseKernel, type RaisedKernel } from './raise/groupings';
import type { Write } from './raise/state';
import { isSeeded, type Subject } from './raise/statements';
import type { Raised } from './raised';
import { isBlockAmong } from './schedule/blocks';
import { describeSchedule } from './schedule/describe';
import { fillsArray, footprintOf, requireDistinct } from './schedule/footprints';
import { countOf } from './schedule/geometry';
import { Host, runSchedule, workspaceBytes } from './schedule/launches';
import { sweepsOf } from './schedule/plan';
import { placeOfRow, savingForward, sourceOfSaved } from './schedule/saving-forward';
import { schedule } from './schedule/schedule';
import { sumsOverPairs } from './schedule/variants';
import type { Linearize } from './transpose/partials';
import { withSavedValues, type SavedValue } from './transpose/saved';
import { transpose, type AdjointPiece, type Gradient } from './transpose/transpose';

export interface Request extends Subject {
  /** The parameters that get gradients. */
  readonly inputs: ReadonlySet<string>;
  readonly linearize: Linearize;
  readonly allowsAtomics: boolean;
}

/** The gradient of each input that the kernel only reads. */
function gradientsOf({ kernel, inputs }: Request, { statements }: RaisedKernel): Map<Parameter, Gradient> {
  const read = kernel.params.filter(
    ({ name }) => inputs.has(name) && !statements.some(({ target }) => target.name === name),
  );
  return new Map(
    read.map((parameter) => {
      const { name, value, passing } = parameter;
      const types = leavesOf(value.type.kind === 'pointer' ? pointee(value) : value.type).map(({ type }) => type);
      const type = at(types, 0);
      if (passing !== 'value' || !isFloat(type) || !types.every((each) => sameType(each, type)))
        giveUp(`'${name}' is not an array of numbers of one type`, kernel.location);
      return [parameter, { kind: 'gradient', parameter, type, home: { kind: 'gradient', parameter } }];
    }),
  );
}

function rowsOf({ launch }: RaisedKernel, statements: readonly Write[]): Axis[] {
  const reductions = expressionsOf(statements).filter(
    ({ kind, axes }) => kind === 'reduce' && !(launch.lane && axes.has(launch.lane)),
  );
  const axes = new Set([...launch.axes, ...reductions.flatMap((each) => [...each.axes])]);
  return [...axes].filter((along) => along !== launch.lane && statements.some((each) => each.axes.includes(along)));
}

/** The pieces of the backward, over the axes of the data, and the values that the forward saves for them. */
function differentiate(request: Request, raised: RaisedKernel, gradients: ReadonlyMap<Parameter, Gradient>) {
  const statements = raised.statements.filter((write) => isSeeded(request, write) && isFloat(write.type));
  const rows = rowsOf(raised, statements);
  function gradientOf(expr: Expr): Gradient | undefined {
    const source = expr.kind === 'load' || expr.kind === 'input' ? expr.source : undefined;
    const gradient = source?.kind === 'argument' ? gradients.get(source.parameter) : undefined;
    if (gradient && !sameType(gradient.type, expr.type))
      giveUp(`it reads '${gradient.parameter.name}' as another type`, request.kernel.location);
    return gradient;
  }
  const transposed = transpose({ statements, rows, gradientOf, linearize: request.linearize });
  const { pieces, saved } = withSavedValues(transposed, raised, rows);

  const shared = saved.length > 0 || pieces.some(({ target }) => target.kind === 'sum') ? rows : [];
  const apart = pieces.find(({ axes }) => without(shared, axes).length > 0);
  if (apart) giveUp('only some of its rows use a reduction', apart.location);
  const program = normalize({
    rows: shared,
    pieces: pieces.map((piece) => ({ ...piece, axes: without(piece.axes, shared) })),
  });
  return { program: readingSaved(program, saved), saved };
}

function readingSaved(program: Program<AdjointPiece>, saved: readonly SavedValue[]): Program<AdjointPiece> {
  const { rows, pieces } = program;
  const loads = saved.map(({ total }, i) => {
    const { graph, type, name } = total;
    const value = load(
      sourceOfSaved(saved, i),
      type,
      placeOfRow(rows, integer(graph, 0)),
      truth(graph, true),
      at(pieces, 0).location,
    );
    value.name = name;
    return [total, value] as const;
  });
  const rewrite = substitution(loads);
  return { ...program, pieces: pieces.map((piece) => rewritten(piece, rewrite)) };
}

/** Requires that what has a seed, or is read back, is stored once. Gives the condition under which each array is filled. */
function proveStores(request: Request, { launch: { graph }, statements, forwarded }: RaisedKernel): Map<string, Expr> {
  const filled = new Map<string, Expr>();
  // What is not followed may have read an element before it was assigned.
  const isFollowed = expressionsOf(statements).every(({ kind }) => kind !== 'placeholder');
  const stores = [...new Set([...statements, ...forwarded])].filter(({ adds }) => !adds);
  for (const writes of groupBy(stores, ({ target }) => target)) {
    const first = at(writes, 0);
    const { name, space } = first.target;
    const matters = forwarded.includes(first) || isSeeded(request, first);
    const footprint = matters ? footprintOf(graph, writes) : attempt(() => footprintOf(graph, writes));
    if (footprint instanceof NotRaised) continue;
    if (matters)
      requireDistinct(
        graph,
        footprint.boxes,
        `several of its threads store to one element of '${name}'`,
        first.location,
      );
    if (space === 'device' && isFollowed) filled.set(name, fillsArray(graph, footprint, first));
  }
  return filled;
}

function raise(request: Request): Raised {
  const { kernel, target, outputs } = request;
  const raised = raiseKernel(request);
  const { graph } = raised.launch;
  const gradients = gradientsOf(request, raised);
  const { program, saved } = differentiate(request, raised, gradients);
  const scheduled = schedule(kernel, graph, program, [...gradients.values()], target);
  const [scatter] = scheduled.stages.flatMap(({ plan }) => sweepsOf(plan)).flatMap(({ scatters }) => scatters);
  if (scatter && !request.allowsAtomics) giveUp('--deterministic needs exact sums for its scatter', scatter.location);
  // A sum along the row for every pair is slower than the adjoint's ring of lanes.
  if (request.allowsAtomics && scheduled.stages.some(({ plan }) => sumsOverPairs(plan)))
    giveUp('it sums over pairs, and raising would make that slower', kernel.location);
  const filled = proveStores(request, raised);
  const forward = saved.length > 0 ? savingForward(kernel, raised, program, saved) : undefined;
  raised.launch.requireUnreadExtentsOfOne();
  const blocks = raised.blocksAgreeingOn?.(saved.map(({ witness }) => witness));
  const applies = all(graph, [...graph.requirements, ...(blocks ? [isBlockAmong(graph, blocks, target)] : [])]);

  function placeSaved(host: Host, buffer = host.given.saved ?? zeroOf(pointerTo(VOID))) {
    const arena = createArena(host.b, buffer);
    saved.forEach(({ witness }, i) =>
      host.place(arena, sourceOfSaved(saved, i), countOf(graph, program.rows), witness.type),
    );
    return arena.used();
  }
  const kernels = [
    ...scheduled.stages.flatMap((stage) => [...stage.kernels, ...stage.finishers.values()]),
    ...scheduled.strays,
  ];
  const read = kernels.flatMap((each) =>
    each.arguments.flatMap((given) =>
      'source' in given && given.source.kind === 'argument' ? given.source.parameter.name : [],
    ),
  );
  return {
    functions: [...(forward ? [forward] : []), ...kernels.map(({ func }) => func)],
    summary: describeSchedule(scheduled, saved),
    reads: [...new Set(read)],
    gradients: [...gradients.keys()].map(({ name }) => name),
    seeds: [...outputs].filter((name) => ![...gradients.keys()].some((parameter) => parameter.name === name)),
    applies: (b, given) => new Host(b, given).lowering.value(applies),
    savedBytes: (b, given) => placeSaved(new Host(b, given)),
    workspaceBytes: (b, given) => workspaceBytes(new Host(b, given), scheduled, target),
    forward:
      forward &&
      ((b, given) => {
        const host = new Host(b, given);
        placeSaved(host);
        const arrays = saved.map((_, i) => host.pointerOf(sourceOfSaved(saved, i)));
        return launchKernel(b, forward, given, [...kernel.params.map(({ value }) => value), ...arrays]);
      }),
    backward(b, given) {
      const host = new Host(b, given);
      placeSaved(host);
      return runSchedule(host, scheduled, given.workspace, target);
    },
    writesAll: (b, given, array) =>
      new Host(b, given).lowering.value(all(graph, [applies, filled.get(array) ?? truth(graph, false)])),
  };
}

export const raisePullback = (request: Request): Raised | NotRaised => attempt(() => raise(request));
