// The raised path for kernels whose threads read one another's inputs: stencils, products and sums over pairs. Each gradient
// becomes a loop nest over its own elements.
import { at, contains, isFloat, sameType, size, type Parameter } from '@kerngrad/ir';
import { all } from '../expressions/conditions';
import { NotRaised, giveUp } from '../expressions/graph';
import { literal, truth } from '../expressions/nodes';
import { rewritten } from '../nests/piece';
import { attempt, type RaisedKernel } from '../raise/groupings';
import { raiseNests } from '../raise/nests';
import { isSeeded } from '../raise/statements';
import type { Raised } from '../raised';
import { arraysReadBy, gradientFinder, gradientsOf, proveStores, requireAllowed, type Request } from '../request';
import { describeSchedule, listed } from '../schedule/describe';
import { Host } from '../schedule/launches';
import { kernelsOf } from '../schedule/schedule';
import { isOfGradient } from '../schedule/plan';
import { transpose, type Gradient } from '../transpose/transpose';
import { planBackward, type Backward } from './backward';
import { readingOutput } from './intermediates';
import { bytesOfGathers, runGathers } from './launches';
import type { GradientPiece, Start } from './plan';
import { overData, withoutGuards } from './primal';

const METHODS = {
  stored: (names: string) => `the backward stores ${names} in the workspace`,
  elements: (names: string) => `it gathers the gradient of ${names}`,
  product: (names: string) => `it multiplies in tiles for the gradient of ${names}`,
  pairs: (names: string) => `it sweeps the pairs for the gradient of ${names}`,
};

function describe({ methods, rows }: Backward): string {
  const clauses = Object.entries(METHODS).flatMap(([method, say]) => {
    const names = methods.flatMap(([name, own]) => (own === method ? name : []));
    return names.length > 0 ? say(listed(names)) : [];
  });
  return [...clauses, ...(rows ? [describeSchedule(rows, [])] : [])].join('; ') || 'every gradient is zero';
}

export interface Candidate {
  /** Whether the kernel's threads would add to the same elements. */
  readonly gathers: boolean;
  readonly finish: () => Raised;
}

function plan(request: Request, raised: RaisedKernel): Candidate {
  const { kernel, target, outputs, adds = false } = request;
  const { graph } = raised.launch;
  const written = new Set(raised.statements.map((write) => write.target.name));
  const updated = new Set([...raised.inputs].flatMap(({ name }) => (written.has(name) ? name : [])));
  const gradients = gradientsOf(request, (name) => adds || updated.has(name) || !written.has(name));
  const startOf = ({ name }: Parameter): Start =>
    written.has(name) ? (outputs.has(name) ? 'seed' : 'zeros') : adds ? 'kept' : 'zeros';
  const starts = new Map(
    [...gradients].map(([parameter, gradient]): [Gradient, Start] => [gradient, startOf(parameter)]),
  );

  const statements = overData(raised.statements.filter((write) => isSeeded(request, write) && isFloat(write.type)));
  const gradientOf = gradientFinder(request, gradients);
  const unguarded = withoutGuards();
  const transposed = transpose({ statements, gradientOf, linearize: request.linearize })
    .filter(isOfGradient)
    .map((piece) => rewritten(piece, unguarded));
  const isOutputKept = !adds && statements.length === 1 && !updated.has(at(statements, 0).target.name);
  const erasures = statements.flatMap((write): GradientPiece[] => {
    const gradient = [...gradients.values()].find(({ parameter }) => parameter.name === write.target.name);
    if (gradient && !sameType(gradient.type, write.type))
      giveUp(`it writes '${write.target.name}' as another type`, write.location);
    return gradient && !write.adds
      ? [{ ...write, target: gradient, value: literal(graph, write.type, 0), erases: true }]
      : [];
  });
  const pieces = [...(isOutputKept ? readingOutput(transposed, at(statements, 0)) : transposed), ...erasures];
  const { gathers, storesSums, build } = planBackward({ primal: kernel, graph, target, statements, pieces, starts });
  function finish(): Raised {
    // Nothing would make up for computing each thread's sums again.
    if (!gathers && storesSums) giveUp('its threads share no inputs');
    return { ...asRaised(request, raised, build(), updated), gathers };
  }
  return { gathers, finish };
}

function asRaised(
  request: Request,
  raised: RaisedKernel,
  backward: Backward,
  updated: ReadonlySet<string>,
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
  raised.launch.requireUnreadExtentsOfOne();
  const applies = all(graph, [...graph.requirements]);
  const isPassedOn = (name: string) =>
    !gradients.includes(name) || raised.statements.some((write) => write.target.name === name);
  return {
    functions: kernels.map(({ func }) => func),
    summary: describe(backward),
    reads: read.filter((name) => adds || !updated.has(name)),
    gradients,
    seeds: [...outputs].filter(isPassedOn),
    applies: (b, given) => new Host(b, given).lowering.value(applies),
    savedBytes: () => size(0),
    workspaceBytes: (b, given) => bytesOfGathers(new Host(b, given), backward, target),
    backward: (b, given) => runGathers(new Host(b, given), backward, given.workspace, target),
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
