// The raised path for a loop over time that carries a state: a scan, a state-space layer or a recurrent cell.
import {
  VOID,
  allOps,
  either,
  isFloat,
  launch,
  pointee,
  pointerTo,
  size,
  sizeOf,
  volumeOf as volumeOnHost,
  zeroOf,
  type Func,
  type Loop,
  type Operand,
} from '@kerngrad/ir';
import { createArena } from '../arena';
import { all, atLeast, atMost, equal, require } from '../expressions/conditions';
import { NotRaised, giveUp, reachable, type Expr } from '../expressions/graph';
import { remainder } from '../expressions/integers';
import { EXACT, extentOf, input, integer, plus, times, truth } from '../expressions/nodes';
import { rootsOf } from '../nests/piece';
import { attempt } from '../raise/groupings';
import { isSeeded } from '../raise/statements';
import { extent } from '../raise/threads';
import type { Raised } from '../raised';
import { arraysReadBy, gradientFinder, gradientsOf, type Request } from '../request';
import { Host } from '../schedule/launches';
import { lengthOfStates, savedStatesOf, savingForward, volumeOf } from './checkpoints';
import { Warp, asExchange } from './exchanges';
import { deliveryOf, lanesSharing, proveStores } from './gradients';
import { launchesOf } from './launches';
import { planChunks, wordsOf, type Plan } from './plan';
import { readRecurrence } from './read';
import { acrossSteps, reverse } from './transpose';

/** A block of this size leaves each thread all the registers that it can have. */
const ROOMY_BLOCK = 256;
/** The state with which a forward still runs well in the largest block. */
const MAX_WORDS_IN_ANY_BLOCK = 8;
/** The adjoint's own tape serves a loop that is known to be no longer. */
const MAX_SHORT = 16;
const MAX_CANDIDATES = 3;

/** Checkpoints may take this many times the bytes of the kernel's arrays, and this much more. */
const SAVED_PER_BYTE = 8;
const SPARE_BYTES = 1 << 26;

function requireModestCheckpoints({ kernel }: Request, plan: Plan): void {
  const { graph } = plan.recurrence.launch;
  const given = kernel.params
    .filter(({ value, passing }) => passing === 'value' && value.type.kind === 'pointer')
    .map((parameter) =>
      times(input(graph, { kind: 'length', parameter }), SAVED_PER_BYTE * sizeOf(pointee(parameter.value))),
    );
  const saved = savedStatesOf(plan).map((each) => times(lengthOfStates(plan, each), sizeOf(each.type)));
  const fits = atMost(saved.reduce(plus, integer(graph, 0)), given.reduce(plus, integer(graph, SPARE_BYTES)));
  require(fits, 'its checkpoints would be far larger than its arrays');
}

/** Requires a launch that the backward can follow. Gives the largest block, where the threads share memory. */
function requireLaunch({ recurrence, ...plan }: Plan, used: readonly Expr[]): number | undefined {
  const { launch, widths } = recurrence;
  const { graph } = launch;
  const volume = (...variables: ('blockDim' | 'gridDim')[]) => volumeOf({ ...plan, recurrence }, ...variables);
  const modes = used.flatMap((expr) => asExchange(expr)?.mode ?? []);
  launch.requireUnreadExtentsOfOne();
  require(atMost(volume('blockDim', 'gridDim'), 2 ** 31 - 1), 'it has too many threads');
  if (modes.some((mode) => mode !== 'broadcast'))
    require(equal(remainder(volume('blockDim'), plan.warp.size), 0), 'it shuffles in a partial warp');
  if (!widths) return undefined;
  const [least, most] = widths;
  const largest = Math.min(most, Math.max(least, ROOMY_BLOCK));
  const width = extent(graph, 'blockDim', 'x');
  const isFlat = (['y', 'z'] as const).map((dimension) => equal(extent(graph, 'blockDim', dimension), 1));
  require(all(graph, [atLeast(width, least), atMost(width, largest), ...isFlat]), 'no block fits its shared arrays');
  return largest;
}

/** A forward that must launch in any block has few registers, so one with a large state has a copy for smaller blocks. */
function savingOf({ kernel, target }: Request, plan: Plan, mostThreads: number | undefined) {
  const states = savedStatesOf(plan);
  function place(host: Host): Operand {
    const arena = createArena(host.b, host.given.saved ?? zeroOf(pointerTo(VOID)));
    for (const each of states) host.place(arena, each.source, lengthOfStates(plan, each), each.type);
    return arena.used();
  }
  if (states.length === 0) return { place, functions: [] };
  const bounded = (threads: number): Func => ({
    ...savingForward(kernel, plan, states),
    launchBounds: kernel.launchBounds ?? [threads],
  });
  const usual = bounded(mostThreads ?? target.maxBlockThreads);
  const isHeavy = !mostThreads && !kernel.launchBounds && wordsOf(plan.replayed) > MAX_WORDS_IN_ANY_BLOCK;
  const small = isHeavy ? { ...bounded(ROOMY_BLOCK), id: `${usual.id}.small`, name: `${usual.name}_small` } : undefined;
  const forward: Raised['forward'] = (b, given) => {
    const host = new Host(b, given);
    place(host);
    const more = [
      host.lowering.value(extentOf(plan.recurrence.step), EXACT),
      ...states.map(({ source }) => host.pointerOf(source)),
    ];
    const run = (func: Func) => () => launch(b, func, given, [...kernel.params.map(({ value }) => value), ...more]);
    if (!small) return run(usual)();
    return either(b, b.binary('le', volumeOnHost(b, given.block), size(ROOMY_BLOCK)), run(small), run(usual));
  };
  return { place, functions: [usual, ...(small ? [small] : [])], forward };
}

function describe({ recurrence, replayed, chunk, isUnrolled, deliveries }: Plan): string {
  const names = [...new Set(replayed.map(({ name }) => name))].join(', ');
  const count = `${replayed.length} number${replayed.length === 1 ? '' : 's'}`;
  const saving = `the forward saves ${names} (${count} a thread) every ${chunk} steps`;
  const summed = deliveries.flatMap(({ gradient, isAssigned }) => (isAssigned ? [] : gradient.parameter.name));
  return [
    `the loop at line ${recurrence.loop.location.line} is a recurrence`,
    replayed.length === 0
      ? 'its reverse needs no state'
      : `${saving}, and the backward replays those into ${isUnrolled ? 'registers' : 'local memory'}`,
    ...(summed.length > 0 ? [`it adds atomically to the gradient of ${summed.join(', ')}`] : []),
  ].join('; ');
}

/** Gives nothing if the loop is no recurrence: it only sums, or no thread has data of its own for each step. */
function raiseLoop(request: Request, loop: Loop): Raised | undefined {
  const { kernel, target, outputs, linearize } = request;
  const recurrence = readRecurrence(request, loop);
  const { step, writes } = recurrence;
  const { graph } = recurrence.launch;
  if (extentOf(step).range[1] <= MAX_SHORT) return undefined;
  const warp = new Warp(graph, target.leastWarpSize ?? target.warpSize);
  const statements = writes.filter((write) => isSeeded(request, write));
  const gradients = gradientsOf(request, (name) => !writes.some(({ target }) => target.name === name));
  const gradientOf = gradientFinder(request, gradients);
  const used = acrossSteps(recurrence, [...statements.flatMap(rootsOf), ...recurrence.conditions], true);
  const indices = [
    ...statements.map(({ index }) => index),
    ...used.filter(gradientOf).flatMap(({ operands }) => operands.slice(0, 1)),
  ];
  const isOwn = (index: Expr) => lanesSharing(index, recurrence, warp.size) < warp.size;
  if (!indices.some((index) => reachable([index]).includes(step) && isOwn(index))) return undefined;
  const punned = statements.find(({ type }) => !isFloat(type));
  if (punned) giveUp(`it writes '${punned.target.name}' as another type`, punned.location);

  const reversal = reverse({ recurrence, statements, warp, gradientOf, linearize });
  if (!reversal.recurs) return undefined;
  const filled = proveStores(recurrence, statements);
  const deliveries = [...gradients.values()].map((gradient) => deliveryOf(recurrence, reversal, gradient));
  const isUnordered = deliveries.some(({ isAssigned }) => !isAssigned);
  if (isUnordered && !request.allowsAtomics)
    giveUp('--deterministic needs exact sums for what the threads of its recurrence share', loop.location);
  const plan = planChunks(recurrence, reversal, deliveries, warp);
  const mostThreads = requireLaunch(plan, used);
  requireModestCheckpoints(request, plan);
  const saving = savingOf(request, plan, mostThreads);
  const launches = launchesOf(kernel, plan, mostThreads, target);
  const applies = all(graph, [...graph.requirements]);
  const assigned = [...gradients.keys()].map(({ name }) => name);

  return {
    functions: [...saving.functions, ...launches.kernels.map(({ func }) => func)],
    summary: describe(plan),
    reads: arraysReadBy(launches.kernels),
    gathers: false,
    isUnordered,
    gradients: assigned,
    seeds: [...outputs].filter((name) => !assigned.includes(name)),
    applies: (b, given) => new Host(b, given).lowering.value(applies),
    savedBytes: (b, given) => saving.place(new Host(b, given)),
    ...(saving.forward && { forward: saving.forward }),
    workspaceBytes: (b, given) => launches.place(new Host(b, given)),
    backward(b, given) {
      const host = new Host(b, given);
      saving.place(host);
      launches.place(host);
      return launches.run(host);
    },
    writesAll: (b, given, array) =>
      new Host(b, given).lowering.value(all(graph, [applies, filled.get(array) ?? truth(graph, false)])),
  };
}

/** Tries the kernel's largest loops as the one over time. One whose strategy the user chose is left to the adjoint. */
export function raiseRecurrence(request: Request): Raised | NotRaised | undefined {
  const loops = allOps(request.kernel.body).filter((op) => op.kind === 'loop');
  if (request.target.emulatesWarps || loops.some(({ hints }) => hints.search ?? hints.pragma)) return undefined;
  let obstacle: NotRaised | undefined;
  for (const loop of loops.toSorted((a, b) => allOps(b).length - allOps(a).length).slice(0, MAX_CANDIDATES)) {
    const outcome = attempt(() => raiseLoop(request, loop));
    if (!(outcome instanceof NotRaised)) return outcome ?? obstacle;
    obstacle ??= outcome;
  }
  return obstacle;
}
