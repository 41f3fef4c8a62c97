// The raised path for kernels whose threads read one another's inputs: stencils, products and sums over pairs. Each gradient
// becomes a loop nest over its own elements.
import { at, contains, isFloat, sameType, type Parameter } from '@kerngrad/ir';
import { all } from '../expressions/conditions';
import { NotRaised, giveUp } from '../expressions/graph';
import { literal, truth } from '../expressions/nodes';
import { expressionsOf, groupBy, rewritten } from '../nests/piece';
import { isAffine } from '../nests/strides';
import { attempt, type RaisedKernel } from '../raise/groupings';
import { requireAsRun } from '../raise/narrow-sums';
import { raiseNests } from '../raise/nests';
import type { Write } from '../raise/state';
import { isSeeded } from '../raise/statements';
import type { Raised } from '../raised';
import { arraysReadBy, gradientFinder, gradientsOf, proveStores, requireAllowed, type Request } from '../request';
import { describeSchedule, listed } from '../schedule/describe';
import { USUAL_BLOCK, countOf } from '../schedule/geometry';
import { savingOf } from '../schedule/saving';
import type { SavedValue } from '../transpose/saved';
import { Host } from '../schedule/launches';
import { kernelsOf } from '../schedule/schedule';
import { isOfGradient } from '../schedule/plan';
import type { Gradient } from '../transpose/transpose';
import { planBackward, type Backward } from './backward';
import { withPeriodsAsChoices } from './edges';
import { Fields } from './fields';
import { hasLayout, placed } from './layout';
import { mayPermute, requirePermutation } from './permutations';
import { readingSaved, withLoopResults, type Saving } from './saved';
import { readingOutput } from './intermediates';
import { bytesOfGathers, runGathers } from './launches';
import type { GradientPiece, Start } from './plan';
import { overData, withoutGuards } from './primal';
import { asStages, hasStages, transposeStages } from './stages';

const METHODS = {
  stored: (names: string) => `the backward stores ${names} in the workspace`,
  elements: (names: string) => `it gathers the gradient of ${names}`,
  tiles: (names: string) => `it gathers the gradient of ${names} through tiles`,
  product: (names: string) => `it multiplies in tiles for the gradient of ${names}`,
  pairs: (names: string) => `it sweeps the pairs for the gradient of ${names}`,
};

function describe({ methods, rows }: Backward, saved: readonly SavedValue[]): string {
  const clauses = Object.entries(METHODS).flatMap(([method, say]) => {
    const names = methods.flatMap(([name, own]) => (own === method ? name : []));
    return names.length > 0 ? say(listed(names)) : [];
  });
  const names = saved.map(({ witness }) => witness.name ?? 'a sum');
  return (
    [
      ...(names.length > 0 ? [`the forward saves ${listed(names)}`] : []),
      ...clauses,
      ...(rows ? [describeSchedule(rows, [])] : []),
    ].join('; ') || 'every gradient is zero'
  );
}

export interface Candidate {
  /** Whether the kernel's threads would add to the same elements. */
  readonly gathers: boolean;
  readonly finish: () => Raised;
}

/** Proves that stores which wrap round reach each element once. The kernel keeps the others, for `proveStores`. */
function withoutPermutations(raised: RaisedKernel, statements: readonly Write[]): RaisedKernel {
  const proved = groupBy(statements, ({ target }) => target).flatMap((writes) => {
    const { target } = at(writes, 0);
    const isReadBack = raised.forwarded.some((write) => write.target === target);
    if (
      isReadBack ||
      writes.every(({ index }) => isAffine(index)) ||
      writes.some(({ index, adds }) => adds || !hasLayout(index))
    )
      return [];
    const places = placed(writes, new Set(writes.flatMap(({ axes }) => axes)));
    if (!mayPermute(places)) return [];
    requirePermutation(places, `several of its threads store to one element of '${target.name}'`);
    return target;
  });
  return { ...raised, statements: raised.statements.filter(({ target }) => !proved.includes(target)) };
}

function plan(request: Request, raised: RaisedKernel): Candidate {
  const { kernel, target, outputs, adds = false } = request;
  const { graph } = raised.launch;
  const written = new Set(raised.statements.map((write) => write.target.name));
  const updated = new Set([...raised.inputs].flatMap(({ name }) => (written.has(name) ? name : [])));
  const global = [...updated].find((name) => kernel.params.every((parameter) => parameter.name !== name));
  if (global) giveUp(`it updates the global '${global}'`, kernel.location);
  const gradients = gradientsOf(request, (name) => adds || updated.has(name) || !written.has(name));
  const startOf = ({ name }: Parameter): Start =>
    written.has(name) ? (outputs.has(name) ? 'seed' : 'zeros') : adds ? 'kept' : 'zeros';
  const starts = new Map(
    [...gradients].map(([parameter, gradient]): [Gradient, Start] => [gradient, startOf(parameter)]),
  );

  const seeded = raised.statements.filter((write) => isSeeded(request, write) && isFloat(write.type));
  const isAlone = !adds && seeded.length === 1 && !hasStages(seeded);
  const whole = isAlone ? withLoopResults(raised, at(seeded, 0)) : { statements: overData(seeded), results: [] };
  const fields = new Fields();
  const nests = hasStages(seeded) ? asStages(fields, whole.statements) : { ...whole, stages: [] };
  const choices = withPeriodsAsChoices(nests.statements.map(({ index }) => index));
  const statements = nests.statements.map((write) => rewritten(write, choices));
  const gradientOf = gradientFinder(request, gradients);
  const unguarded = withoutGuards();
  const transposed = transposeStages(fields, nests.stages, { statements, gradientOf, linearize: request.linearize })
    .filter(isOfGradient)
    .map((piece) => rewritten(piece, unguarded));
  for (const field of fields.all) fields.replace({ ...field, value: unguarded(field.value) });
  const only = isAlone ? statements[0] : undefined;
  const results = whole.results.map((each) => ({ ...each, total: choices(each.total) }));
  const withOutput = only && !updated.has(only.target.name) ? readingOutput(transposed, only) : transposed;
  const saving = only
    ? readingSaved(withOutput, only, results, raised)
    : { pieces: transposed, program: { rows: [], pieces: [] }, saved: [] };
  const erasures = statements.flatMap((write): GradientPiece[] => {
    const gradient = [...gradients.values()].find(({ parameter }) => parameter.name === write.target.name);
    if (gradient && !sameType(gradient.type, write.type))
      giveUp(`it writes '${write.target.name}' as another type`, write.location);
    return gradient && !write.adds
      ? [{ ...write, target: gradient, value: literal(graph, write.type, 0), erases: true }]
      : [];
  });
  const pieces = [...saving.pieces, ...erasures];
  // Here there is still time to write its loop out instead.
  expressionsOf(pieces).forEach(requireAsRun);
  const savedLength = countOf(graph, saving.program.rows);
  const { gathers, storesSums, build } = planBackward({
    primal: kernel,
    graph,
    target,
    statements: [...statements, ...nests.stages.flatMap((stage) => stage.statements)],
    fields,
    pieces,
    starts,
    savedLength,
  });
  function finish(): Raised {
    // Nothing would make up for computing each thread's sums again.
    if (!gathers && storesSums) giveUp('its gradient would repeat the sums of each thread');
    return { ...asRaised(request, withoutPermutations(raised, statements), build(), updated, saving), gathers };
  }
  return { gathers, finish };
}

function asRaised(
  request: Request,
  raised: RaisedKernel,
  backward: Backward,
  updated: ReadonlySet<string>,
  { program, saved }: Saving,
): Omit<Raised, 'gathers'> {
  const { kernel, target, outputs, adds = false } = request;
  const { graph } = raised.launch;
  const gradients = backward.starts.map(({ gradient }) => gradient.parameter.name);
  if (backward.rows) requireAllowed(request, backward.rows);
  const kernels = [
    ...backward.steps.flat(),
    ...(backward.rows ? kernelsOf(backward.rows) : []),
    ...backward.lastSteps.flat(),
  ];
  const read = arraysReadBy(kernels);
  const lost = read.find((name) => updated.has(name) && !adds && !request.keepsOldContents(name));
  if (lost) giveUp(`its gradient needs what it overwrites in '${lost}'`, kernel.location);
  const filled = proveStores(request, raised);
  const { functions, placeSaved, ...saver } = savingOf(kernel, raised, program, saved, USUAL_BLOCK);
  raised.launch.requireUnreadExtentsOfOne();
  const applies = all(graph, [...graph.requirements]);
  const isPassedOn = (name: string) =>
    backward.starts.every(({ gradient, start }) => gradient.parameter.name !== name || start === 'seed');
  return {
    ...saver,
    functions: [...functions, ...kernels.map(({ func }) => func)],
    summary: describe(backward, saved),
    reads: read.filter((name) => adds || !updated.has(name)),
    gradients,
    seeds: [...outputs].filter(isPassedOn),
    applies: (b, given) => new Host(b, given).lowering.value(applies),
    workspaceBytes: (b, given) => bytesOfGathers(new Host(b, given), backward, target),
    backward(b, given) {
      const host = new Host(b, given);
      placeSaved(host);
      return runGathers(host, backward, given.workspace, target);
    },
    writesAll(b, given, array) {
      const isFilled = updated.has(array) ? undefined : filled.get(array);
      return new Host(b, given).lowering.value(all(graph, [applies, isFilled ?? truth(graph, false)]));
    },
  };
}

/** Short loops stay loops if they can, and are written out otherwise. */
export function planGathering(request: Request): Candidate | NotRaised {
  const tried = (unrolls: boolean) => attempt(() => plan(request, raiseNests(request, unrolls)));
  const rolled = tried(false);
  const outcome =
    rolled instanceof NotRaised && contains(request.kernel.body, ({ kind }) => kind === 'loop') ? tried(true) : rolled;
  return outcome instanceof NotRaised ? rolled : outcome;
}
