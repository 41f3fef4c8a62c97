// A workspace has one part for each array whose sums it collects.
import {
  BUFFER_ALIGNMENT,
  SIZE,
  createBuilder,
  intrinsic,
  intrinsicType,
  newValue,
  pointerTo,
  roundedUp,
  size,
  sizeOf,
  typeName,
  valueParameter,
} from '@kerngrad/ir';
import type { Builder, Func, Location, Operand, Type, Value } from '@kerngrad/ir';
import type { LaunchFact } from './launch-facts';

export const SUMS_TYPE = intrinsicType('Sums', 32);

/** All the copies of one array's sums should stay in the L2 cache. */
const MAX_BYTES_OF_COPIES = 4 << 20;
export const MAX_COPIES = { replicas: 64, exact: 16 };

/** An intrinsic that takes one address adds to a row of at most 32 doubles from there. */
const ROW_BYTES = 32 * 8;

/** A replica is aligned to this as its array is, for the sake of vector atomics. */
export const REPLICA_ALIGNMENT = 16;

/** The words of one exact sum, as `Format` in the emitter's headers lays it out. */
const WORDS = { float: 11, double: 68 };

/** The bytes of one exact sum. Types narrower than float are summed as floats. */
export const exactBytes = (type: Type): number => 8 * (sizeOf(type) === 8 ? WORDS.double : WORDS.float);

/** The sizes of a part in one launch. */
export interface PartSize {
  /** The bytes of the array that it stands for. */
  readonly covered: Operand;
  /** The bytes of one copy. */
  readonly stride: Operand;
  /** How many copies it can use: a power of two, or none. */
  readonly copies: Operand;
  /** The numbers in one copy that are added to the array afterwards. */
  readonly elements: Operand;
}

export interface Part {
  /** A launch can do without `replicas`. It needs one copy of `exact` sums, and one for each block of `per-block` ones. */
  readonly kind: 'replicas' | 'exact' | 'per-block';
  readonly name: string;
  readonly array: Value;
  /** Of the numbers that it sums. */
  readonly type: Type;
  /** The kernel's parameter for it. */
  readonly sums: Value;
  readonly size: (b: Builder, blocks: Operand) => PartSize;
}

/** A kernel that uses a workspace, and takes its parts after its own parameters. */
export interface Planned {
  readonly kernel: Func;
  readonly parts: readonly Part[];
  /** What a launch must meet. */
  readonly requirements: readonly LaunchFact[];
}

type Summed = Pick<Part, 'name' | 'array' | 'type'>;

const newPart = (kind: Part['kind'], summed: Summed, sizeIn: Part['size']): Part => ({
  kind,
  ...summed,
  sums: newValue(SUMS_TYPE, `${summed.name}_part`),
  size: sizeIn,
});

const strideOf = (b: Builder, { name }: Summed, bytes: Operand) =>
  roundedUp(b, bytes, BUFFER_ALIGNMENT, `${name}_stride`);

const countCopies = (b: Builder, stride: Operand, blocks: Operand, most: number) =>
  b.value(intrinsic('count_copies', [stride, blocks, size(most), size(MAX_BYTES_OF_COPIES)]), SIZE);

export const replicasOf = (summed: Summed, bytes: (b: Builder) => Operand): Part =>
  newPart('replicas', summed, (b, blocks) => {
    const covered = bytes(b);
    const stride = strideOf(b, summed, b.binary('add', covered, size(ROW_BYTES + REPLICA_ALIGNMENT)));
    const copies = b.select(
      b.binary('gt', covered, size(0)),
      countCopies(b, stride, blocks, MAX_COPIES.replicas),
      size(0),
    );
    const elements = b.binary('div', b.binary('add', covered, size(ROW_BYTES)), size(sizeOf(summed.type)));
    return { covered, stride, copies, elements };
  });

export const exactSumsOf = (
  summed: Summed,
  bytes: (b: Builder) => Operand,
  isNeeded: LaunchFact,
  isHot: boolean,
): Part =>
  newPart('exact', summed, (b, blocks) => {
    const elements = b.binary('div', bytes(b), size(sizeOf(summed.type)));
    const stride = strideOf(b, summed, b.binary('mul', elements, size(exactBytes(summed.type))));
    const copies = b.select(isNeeded(b), isHot ? countCopies(b, stride, blocks, MAX_COPIES.exact) : size(1), size(0));
    return { covered: b.binary('mul', elements, size(sizeOf(summed.type))), stride, copies, elements };
  });

/** For a shared array, whose sums the block reads back itself. */
export const sumsPerBlockOf = (summed: Summed, bytes: (b: Builder) => Operand, isNeeded: LaunchFact): Part =>
  newPart('per-block', summed, (b) => {
    const covered = bytes(b);
    const stride = strideOf(b, summed, b.binary('mul', covered, size(exactBytes(summed.type) / sizeOf(summed.type))));
    return { covered, stride, copies: b.select(isNeeded(b), size(1), size(0)), elements: size(0) };
  });

export const takingParts = (func: Func, parts: readonly Part[]): Func => ({
  ...func,
  params: [...func.params, ...parts.map(({ sums }) => valueParameter(sums))],
});

/** The kernel that adds a part's copies to its array, with a thread for each number. */
export function finishingKernel({ kind, type }: Part, location: Location): Func | undefined {
  if (kind === 'per-block') return undefined;
  const name = kind === 'replicas' ? 'add_replicas' : 'add_exact_sums';
  const array = newValue(pointerTo(type), 'array');
  const sums = newValue(SUMS_TYPE, 'sums');
  const elements = newValue(SIZE, 'elements');
  const b = createBuilder(location);
  const body = b.block(() => {
    const along = (variable: 'blockIdx' | 'blockDim' | 'threadIdx') => b.convert(b.builtin(variable, 'x'), SIZE);
    const i = b.binary('add', b.binary('mul', along('blockIdx'), along('blockDim')), along('threadIdx'), 'i');
    b.when(b.binary('lt', i, elements), () => b.add(intrinsic(name, [array, sums, i])));
  });
  const params = [array, sums, elements].map(valueParameter);
  return { id: `${name}.${typeName(type)}`, name, namespace: [], kind: 'kernel', params, body, location };
}
