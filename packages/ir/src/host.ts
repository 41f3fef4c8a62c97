// Building blocks of host functions, which launch kernels and return a status.
import { createBuilder, type Builder } from './builder';
import { at } from './diagnostics';
import { intrinsic, isBodilessCall } from './intrinsics';
import type { Func, ParameterRole, Parameter } from './module';
import { AXES, type Launch, type Op, type Region } from './ops';
import { cloneRegion, contains, mapOps, resultOf } from './traverse';
import { BOOL, UNSIGNED, VOID, isInteger, pointerTo, scalar, type OpaqueType, type Type } from './types';
import { FALSE, constant, isConstant, newValue, plainCopy, type Constant, type Operand, type Value } from './values';

/** What buffers of device memory are aligned to, as they are when they are allocated. */
export const BUFFER_ALIGNMENT = 256;

/** Lengths, and sizes in bytes. */
export const SIZE = scalar('unsigned long long');
export const size = (value: number): Constant => constant(SIZE, value);

export const STREAM: OpaqueType = { kind: 'opaque', name: 'cudaStream_t', bytes: 8 };
export const STATUS: OpaqueType = { kind: 'opaque', name: 'cudaError_t', bytes: 4 };

export const SUCCESS = constant(STATUS, 0);
export const INVALID_ARGUMENT = constant(STATUS, 1);
export const TOO_LITTLE_MEMORY = constant(STATUS, 2);
export const INVALID_SHAPE = constant(STATUS, 9);

/** How a kernel is launched. The grid and the block have up to three `unsigned` extents, and the missing ones are 1. */
export interface Configuration {
  readonly grid: readonly Operand[];
  readonly block: readonly Operand[];
  readonly sharedBytes: Operand;
  readonly stream: Operand;
}

/** Adds a launch, and returns its status. */
export function launch(b: Builder, kernel: Func, configuration: Configuration, given: readonly Operand[]): Value {
  const { grid, block, sharedBytes, stream } = configuration;
  const extents = [grid, block].flatMap((each) => AXES.map((_, i) => each[i] ?? constant(UNSIGNED, 1)));
  const operands = [...extents, sharedBytes, stream, ...given];
  return b.value({ kind: 'launch', callee: kernel.id, operands }, STATUS, 'status');
}

export function partsOfLaunch({ operands }: Launch): Configuration & { readonly given: readonly Operand[] } {
  return {
    grid: operands.slice(0, 3),
    block: operands.slice(3, 6),
    sharedBytes: at(operands, 6),
    stream: at(operands, 7),
    given: operands.slice(8),
  };
}

export const clearMemory = (b: Builder, address: Operand, bytes: Operand, stream: Operand): Value =>
  b.value(intrinsic('clear_memory', [address, bytes, stream]), STATUS, 'status');

export const copyMemory = (b: Builder, to: Operand, from: Operand, bytes: Operand, stream: Operand): Value =>
  b.value(intrinsic('copy_memory', [to, from, bytes, stream]), STATUS, 'status');

/** Some bytes of device memory. There are none at a null address. */
export type Span = readonly [address: Operand, bytes: Operand];

/** Whether the first span shares a byte with any of the others. */
export const spansOverlap = (b: Builder, span: Span, others: readonly Span[]): Operand =>
  others.length === 0 ? FALSE : b.value(intrinsic('overlaps', [...span, ...others.flat()]), BOOL);

/** Adds something that can fail, and returns its status. */
export type HostStep = () => Operand;

/** The value of `then` if the condition holds, and otherwise that of `otherwise`. Only one of them runs. */
export function either(b: Builder, condition: Operand, then: () => Operand, otherwise: () => Operand): Operand {
  if (condition.kind === 'constant') return condition.value ? then() : otherwise();
  const first = b.region(() => [then()]);
  const second = b.region(() => [otherwise()]);
  const named = [...first.yields, ...second.yields].find((each) => each.kind === 'value');
  return at(b.branch(condition, first, second, named ? [named] : first.yields), 0);
}

export const onlyIf = (b: Builder, condition: Operand, step: HostStep): Operand =>
  either(b, condition, step, () => SUCCESS);

/** Runs the steps until one fails, and returns the last status. */
export function inTurn(b: Builder, [step, ...rest]: readonly HostStep[]): Operand {
  const status = step?.() ?? SUCCESS;
  if (rest.length === 0) return status;
  const goOn = () => inTurn(b, rest);
  return isConstant(status, 0) ? goOn() : either(b, b.binary('ne', status, SUCCESS), () => status, goOn);
}

const ROLE_TYPES: Readonly<Partial<Record<ParameterRole, Type>>> = {
  'shared-bytes': UNSIGNED,
  stream: STREAM,
  saved: pointerTo(VOID),
  workspace: pointerTo(VOID),
};

/** A parameter that is named after its role. */
export function roleParameter(role: ParameterRole, type = ROLE_TYPES[role] ?? SIZE): Parameter {
  const name = role.replace('-', '_');
  return { name, value: newValue(type, name), passing: 'value', role };
}

/** The six extents of a launch. */
export const shapeParameters = (): Parameter[] =>
  (['grid', 'block'] as const).flatMap((role) => AXES.map((axis) => ({ ...roleParameter(role, UNSIGNED), axis })));

export const valuesWithRole = (params: readonly Parameter[], role: ParameterRole): Value[] =>
  params.flatMap((param) => (param.role === role ? param.value : []));

/** The number of blocks in a grid, or of threads in a block. */
export const volumeOf = (b: Builder, extents: readonly Operand[], name?: string): Operand =>
  extents
    .map((extent) => b.convert(extent, SIZE))
    .reduce((product, extent, i) => b.binary('mul', product, extent, i === extents.length - 1 ? name : undefined));

export const lesserOf = (b: Builder, x: Operand, y: Operand, name?: string): Operand =>
  b.select(b.binary('lt', x, y), x, y, name);

export const greaterOf = (b: Builder, x: Operand, y: Operand, name?: string): Operand =>
  b.select(b.binary('gt', x, y), x, y, name);

export const dividedUp = (b: Builder, count: Operand, by: number): Operand =>
  b.binary('div', b.binary('add', count, constant(count.type, by - 1)), constant(count.type, by));

export const roundedUp = (b: Builder, count: Operand, unit: number, name?: string): Operand =>
  b.binary('mul', dividedUp(b, count, unit), constant(count.type, unit), name);

/** Reads `gridDim` and `blockDim` from the shape among `params`. */
function withShape(body: Region, params: readonly Parameter[]): Region {
  return mapOps(body, (op) => {
    if (op.kind !== 'builtin') return op;
    const role = op.variable === 'gridDim' ? 'grid' : op.variable === 'blockDim' ? 'block' : undefined;
    const extents = params.filter((param) => role && param.role === role && param.axis === op.axis);
    const b = createBuilder(op.location);
    return b.add({ kind: 'convert', operands: [at(extents, 0).value], results: [resultOf(op)] });
  });
}

/**
 * A host function that returns what `fill` does. Its parameters may be a kernel's, and `fill` may read `gridDim` and
 * `blockDim`, as the conditions of proofs about that kernel do.
 */
export function hostFunction(head: Omit<Func, 'kind' | 'body'>, fill: (b: Builder) => Operand): Func {
  const b = createBuilder(head.location);
  const body = b.region(() => [fill(b)]);
  const params = head.params.map((param) => ({
    ...param,
    value: plainCopy(param.value),
    restrict: false,
    onHost: undefined,
  }));
  const renamed = new Map(head.params.map(({ value }, i) => [value, at(params, i).value]));
  return { ...head, kind: 'host', params, body: withShape(cloneRegion(body, renamed), params) };
}

const isIntegerExtremum = (op: Op) =>
  op.kind === 'primitive' &&
  (op.name === 'min' || op.name === 'max') &&
  op.spelling === undefined &&
  isInteger(resultOf(op).type);

/** Whether the host can compute this. It has neither the device's functions nor its variables. */
export const runsOnHost = (region: Region): boolean =>
  !contains(
    region,
    (op) => (isBodilessCall(op) && !isIntegerExtremum(op)) || op.kind === 'global' || op.kind === 'call',
  );
