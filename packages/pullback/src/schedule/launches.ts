// The host code of the raised path.
import {
  SIZE,
  SUCCESS,
  UNSIGNED,
  VOID,
  clearMemory,
  constant,
  derivativeType,
  either,
  greaterOf,
  inTurn,
  invariant,
  launch,
  lookup,
  onlyIf,
  pointerTo,
  size,
  sizeOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, HostStep, Operand, Target, Type } from '@kerngrad/ir';
import { createArena, type Arena } from '../arena';
import { all, not } from '../expressions/conditions';
import type { Expr, Source } from '../expressions/graph';
import { EXACT, nameOfSource } from '../expressions/nodes';
import type { Arguments, BackwardArguments } from '../raised';
import { sizeOfBox } from './boxes';
import type { DeviceKernel } from './device';
import { chooseGeometry, countOf, finishingGeometry, geometryOfThreads, type Geometry } from './geometry';
import { valueOfInput } from './inputs';
import { Lowering } from './lowering';
import { lengthOfParts, partsInput, type PartialSums } from './partial-sums';
import type { RowKernel } from './rows';
import type { Schedule, Stage } from './schedule';

/** Builds the host's side of one call. */
export class Host {
  readonly lowering: Lowering;
  private readonly parts = new Map<string, Operand>();

  constructor(
    readonly b: Builder,
    readonly given: Arguments & Partial<BackwardArguments>,
  ) {
    this.lowering = new Lowering(b, {
      valueOf: (expr) => {
        if (expr.kind !== 'input') return undefined;
        const { source } = expr;
        if (source.kind === 'length') return b.convert(given.length(source.parameter.name), EXACT);
        return source.kind === 'address' ? b.convert(this.pointerOf(source.of), EXACT) : valueOfInput(b, expr);
      },
      pointerTo: (source, type) => b.convert(this.pointerOf(source), pointerTo(type)),
    });
  }

  pointerOf(source: Source): Operand {
    if (source.kind === 'argument') return this.given.oldContents?.(source.parameter.name) ?? source.parameter.value;
    if (!('parameter' in source)) return lookup(this.parts, source.name);
    const pointer = (source.kind === 'seed' ? this.given.seed : this.given.gradient)?.(source.parameter.name);
    invariant(pointer, 'only the backward has seeds and gradients');
    return pointer;
  }

  bytesOf(length: Expr, type: Type): Operand {
    const { b } = this;
    return b.binary('mul', b.convert(this.lowering.value(length, EXACT), SIZE), size(sizeOf(type)));
  }

  /** Gives an array its place in a buffer. */
  place(arena: Arena, source: Source, length: Expr, type: Type): void {
    this.parts.set(nameOfSource(source), arena.take(this.bytesOf(length, type), type, nameOfSource(source)));
  }

  onlyIf(condition: Expr, step: HostStep): Operand {
    return onlyIf(this.b, this.lowering.value(condition), () => this.lowering.scoped(step));
  }

  clear(source: Source, length: Expr, type: Type): Operand {
    const { b } = this;
    return clearMemory(
      b,
      b.convert(this.pointerOf(source), pointerTo(VOID)),
      this.bytesOf(length, type),
      this.given.stream,
    );
  }

  launch({ func, arguments: wanted }: DeviceKernel, { blocks, block }: Geometry, bytes = 0): Operand {
    const { b, lowering, given } = this;
    const operands = wanted.map((each) =>
      'expr' in each ? lowering.value(each.expr) : b.convert(this.pointerOf(each.source), pointerTo(each.type)),
    );
    const [grid, threads] = [[blocks], block].map((extents) =>
      extents.map((extent) => b.convert(extent, UNSIGNED)),
    ) as [Operand[], Operand[]];
    return launch(
      b,
      func,
      { grid, block: threads, sharedBytes: constant(UNSIGNED, bytes), stream: given.stream },
      operands,
    );
  }
}

const typeOfParts = ({ assignment }: PartialSums) => derivativeType(assignment.gradient.type);

/** Places the sums of scatters, which last throughout. Each stage's partial sums then take the rest in turn. */
function placeSums(host: Host, { clearings }: Schedule, workspace: Operand): Arena {
  const arena = createArena(host.b, workspace);
  for (const { source, gradient, length } of clearings)
    if (source !== gradient.home) host.place(arena, source, length, derivativeType(gradient.type));
  return arena;
}

function prepare(host: Host, { plan }: Stage, kernel: RowKernel, start: Operand, target: Target) {
  const geometry = chooseGeometry(host.lowering, plan, kernel.variant, target);
  const arena = createArena(host.b, start);
  for (const sums of kernel.partialSums) host.place(arena, sums.source, lengthOfParts(sums), typeOfParts(sums));
  return { geometry, bytes: arena.used() };
}

export function workspaceBytes(host: Host, schedule: Schedule, target: Target): Operand {
  const { b, lowering } = host;
  const none = zeroOf(pointerTo(VOID));
  const sizes = schedule.stages.flatMap((stage) =>
    stage.kernels
      .filter(({ partialSums }) => partialSums.length > 0)
      .map((kernel) => lowering.scoped(() => prepare(host, stage, kernel, none, target).bytes)),
  );
  const largest = sizes.length > 0 ? sizes.reduce((most, bytes) => greaterOf(b, most, bytes, 'bytes')) : size(0);
  return b.binary('add', placeSums(host, schedule, none).used(), largest);
}

function runKernel(host: Host, stage: Stage, kernel: RowKernel, start: Operand, target: Target): Operand {
  const { b, lowering } = host;
  const { graph } = stage.plan;
  const { geometry } = prepare(host, stage, kernel, start, target);
  const clear = (sums: PartialSums) => () => host.clear(sums.source, lengthOfParts(sums), typeOfParts(sums));
  const finish =
    ({ assignment, parts, isBypassed }: PartialSums) =>
    () =>
      host.onlyIf(all(graph, [assignment.box.when, not(isBypassed)]), () => {
        const count = lowering.value(countOf(graph, parts), EXACT);
        lowering.bind(partsInput(assignment), count);
        const elements = lowering.value(sizeOfBox(assignment.box), EXACT);
        return host.launch(lookup(stage.finishers, assignment), finishingGeometry(b, elements, count, target));
      });
  return inTurn(b, [
    ...kernel.partialSums.filter(({ isAddedTo }) => isAddedTo).map(clear),
    () => host.launch(kernel, geometry),
    ...kernel.partialSums.map(finish),
  ]);
}

export function runSchedule(host: Host, schedule: Schedule, workspace: Operand, target: Target): Operand {
  const { b, lowering } = host;
  const rest = placeSums(host, schedule, workspace).take(size(0), VOID, 'partial_sums');
  const choose = (stage: Stage, [kernel, ...others]: readonly RowKernel[]): Operand =>
    kernel
      ? either(
          b,
          lowering.value(kernel.condition),
          () => lowering.scoped(() => runKernel(host, stage, kernel, rest, target)),
          () => lowering.scoped(() => choose(stage, others)),
        )
      : SUCCESS;
  return inTurn(b, [
    ...schedule.clearings.map(({ source, gradient, length, isAssigned }) => () => {
      const type = source.kind === 'scratch' ? derivativeType(gradient.type) : gradient.type;
      return host.onlyIf(not(isAssigned), () => host.clear(source, length, type));
    }),
    ...schedule.stages.map((stage) => () => choose(stage, stage.kernels)),
    ...schedule.strays.map(
      (kernel) => () => host.launch(kernel, geometryOfThreads(b, lowering.value(kernel.rows, EXACT))),
    ),
  ]);
}
