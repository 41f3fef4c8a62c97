// The raised path of a pullback, from the kernel to its launches: raise, transpose, choose what is saved, find the
// data's own axes, and schedule.
import { isWarpCollective } from '@kerngrad/analysis';
import { at, contains, isFloat } from '@kerngrad/ir';
import type { Parameter } from '@kerngrad/ir';
import { all, without } from './expressions/conditions';
import { NotRaised, giveUp, type Axis } from './expressions/graph';
import { integer, load, truth } from './expressions/nodes';
import { substitution } from './expressions/rewrite';
import { planGathering } from './gathers';
import { normalize, type Program } from './nests/normalize';
import { expressionsOf, rewritten } from './nests/piece';
import { attempt, raiseKernel, type RaisedKernel } from './raise/groupings';
import type { Write } from './raise/state';
import { isSeeded } from './raise/statements';
import { readsLane } from './raise/warps';
import type { Raised } from './raised';
import { arraysReadBy, gradientFinder, gradientsOf, proveStores, requireAllowed, type Request } from './request';
import { isBlockAmong } from './schedule/blocks';
import { describeSchedule } from './schedule/describe';
import { Host, runSchedule, workspaceBytes } from './schedule/launches';
import { placeOfRow, sourceOfSaved } from './schedule/saving-forward';
import { savingOf } from './schedule/saving';
import { kernelsOf, schedule } from './schedule/schedule';
import { sumsOverPairs } from './schedule/variants';
import { withSavedValues, type SavedValue } from './transpose/saved';
import { transpose, type AdjointPiece, type Gradient } from './transpose/transpose';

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
  const gradientOf = gradientFinder(request, gradients);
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

function raiseRows(request: Request): Raised {
  const { kernel, target, outputs } = request;
  const raised = raiseKernel(request);
  const { graph } = raised.launch;
  const gradients = gradientsOf(request, (name) => !raised.statements.some((write) => write.target.name === name));
  const { program, saved } = differentiate(request, raised, gradients);
  const scheduled = schedule(kernel, graph, program, [...gradients.values()], target);
  requireAllowed(request, scheduled);
  // A sum along the row for every pair is slower than the adjoint's ring of lanes.
  if (request.allowsAtomics && scheduled.stages.some(({ plan }) => sumsOverPairs(plan)))
    giveUp('it sums over pairs, and raising would make that slower', kernel.location);
  const filled = proveStores(request, raised);
  const { functions, placeSaved, ...saving } = savingOf(kernel, raised, program, saved);
  raised.launch.requireUnreadExtentsOfOne();
  const blocks = raised.blocksAgreeingOn?.(saved.map(({ witness }) => witness));
  const applies = all(graph, [...graph.requirements, ...(blocks ? [isBlockAmong(graph, blocks, target)] : [])]);

  const kernels = kernelsOf(scheduled);
  return {
    functions: [...functions, ...kernels.map(({ func }) => func)],
    summary: describeSchedule(scheduled, saved),
    reads: arraysReadBy(kernels),
    gathers: false,
    gradients: [...gradients.keys()].map(({ name }) => name),
    seeds: [...outputs].filter((name) => ![...gradients.keys()].some((parameter) => parameter.name === name)),
    applies: (b, given) => new Host(b, given).lowering.value(applies),
    ...saving,
    workspaceBytes: (b, given) => workspaceBytes(new Host(b, given), scheduled, target),
    backward(b, given) {
      const host = new Host(b, given);
      placeSaved(host);
      return runSchedule(host, scheduled, given.workspace, target);
    },
    writesAll: (b, given, array) =>
      new Host(b, given).lowering.value(all(graph, [applies, filled.get(array) ?? truth(graph, false)])),
  };
}

/** A kernel gets gathers if its threads share inputs. Otherwise rows come first, since they save their sums. */
export function raisePullback(request: Request): Raised | NotRaised {
  const candidate = planGathering(request);
  const asGathers = () => (candidate instanceof NotRaised ? candidate : attempt(candidate.finish));
  const asRows = () => attempt(() => raiseRows(request));
  if (request.adds) return asGathers();
  const first = candidate instanceof NotRaised || !candidate.gathers ? undefined : asGathers();
  if (first && !(first instanceof NotRaised)) return first;
  const rows = asRows();
  if (!(rows instanceof NotRaised)) return rows;
  const last = first ?? asGathers();
  // Only rows follow sums by shuffles, and only gathers follow tiles and fragments.
  const { body } = request.kernel;
  const hasFragments = contains(body, readsLane) && !contains(body, (op) => op.kind === 'shuffle' && !readsLane(op));
  return last instanceof NotRaised && contains(body, isWarpCollective) && !hasFragments ? rows : last;
}
