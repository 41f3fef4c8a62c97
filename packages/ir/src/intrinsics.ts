// Operations that passes ask for by name, and that each emitter implements in its own language.
import type { CallEffect, Intrinsic, Op, OpSpec, Primitive } from './ops';
import { typeName, type OpaqueType, type Type } from './types';
import type { Operand } from './values';

/** All that a pass may assume about an intrinsic. */
export interface IntrinsicProperties {
  /**
   * - `none`: the results follow from the operands, and from the launch.
   * - `report`: it may print or trap, and does nothing that the program can read back.
   * - `collective`: it exchanges values with other lanes, and touches no memory.
   * - `reads`: it only reads a short row from its address.
   * - `adds`: it only adds, atomically, at its addresses or in a short row from there.
   * - `takes`: it reads the seed at its address, or a short row from there, and may clear what it read.
   * - `writes`: it may read and write whatever its operands point at.
   */
  readonly effect: 'none' | 'report' | 'collective' | 'reads' | 'adds' | 'takes' | 'writes';
  /** How many it takes: a number, or the least and the most. */
  readonly operands: number | readonly [min: number, max: number];
  /** Threads that give it the same operands may get different results. */
  readonly perThread?: true;
  /** Its address may be one of the thread's own. */
  readonly acceptsPrivate?: true;
  /** It is for host functions, and the others are for the device. */
  readonly onHost?: true;
  /** It costs about as much as an addition. */
  readonly isCheap?: true;
  /** Operands that it updates. Their new values are its last results, in order. */
  readonly updates?: readonly number[];
}

const atLeast = (count: number) => [count, Infinity] as const;

const TABLE = {
  // Arithmetic.
  digamma: { effect: 'none', operands: 1 },
  trigamma: { effect: 'none', operands: 1 },
  finite_or_nan: { effect: 'none', operands: 1, isCheap: true },
  all_finite: { effect: 'none', operands: atLeast(1) },
  mul_rn: { effect: 'none', operands: 2 },
  divide: { effect: 'none', operands: 3, updates: [2] },
  opaque: { effect: 'none', operands: 2 },

  // The spare number in a random generator's state. The parameter is its type.
  curand_has_spare: { effect: 'none', operands: 1 },
  curand_spare: { effect: 'none', operands: 1 },
  curand_with_spare: { effect: 'none', operands: 3 },

  // Running products that can be undone.
  product_of: { effect: 'none', operands: 1 },
  product_mul: { effect: 'none', operands: 2 },
  product_div: { effect: 'none', operands: 2 },
  product_value: { effect: 'none', operands: 1 },

  // Tapes and undo logs.
  checkpoint_gap: { effect: 'none', operands: 2 },
  tape_stride: { effect: 'none', operands: 0 },
  tape_lane: { effect: 'none', operands: 0, perThread: true },
  tape_entries: { effect: 'none', operands: 2 },
  log_open: { effect: 'writes', operands: 6 },
  log_store: { effect: 'writes', operands: 3 },
  log_barrier: { effect: 'writes', operands: [1, 2] },
  log_size: { effect: 'writes', operands: 1 },
  log_undo: { effect: 'writes', operands: 2 },
  log_grid_barrier: { effect: 'writes', operands: 1 },
  log_undo_over_grid: { effect: 'writes', operands: 2 },

  // Surfaces. An access takes the views of all the surfaces that its address may be in, last.
  view_of_surface: { effect: 'none', operands: 6 },
  load_texel: { effect: 'reads', operands: atLeast(2) },
  store_texel: { effect: 'writes', operands: atLeast(3) },
  log_texel: { effect: 'writes', operands: atLeast(4) },
  undo_texel: { effect: 'writes', operands: atLeast(2) },
  copy_texels: { effect: 'writes', operands: 5, onHost: true },

  // Lanes, and the adjoints of shuffles.
  lane_id: { effect: 'none', operands: 0, perThread: true },
  lanes_with: { effect: 'collective', operands: atLeast(0) },
  any_lane: { effect: 'collective', operands: 2 },
  highest: { effect: 'collective', operands: 2 },
  lowest: { effect: 'collective', operands: 2 },
  ring_of: { effect: 'collective', operands: atLeast(1) },
  ring_size: { effect: 'none', operands: 1 },
  ring_rank: { effect: 'none', operands: 1, perThread: true },
  ring_next: { effect: 'none', operands: 1, perThread: true },
  ring_pass: { effect: 'collective', operands: 3 },
  shuffle_b: { effect: 'collective', operands: 3 },
  shuffle_xor_b: { effect: 'collective', operands: 3 },
  shuffle_shift_b: { effect: 'collective', operands: 4 },

  // Extrema over the grid. Each takes an address as an integer.
  lock_address: { effect: 'writes', operands: 1 },
  unlock_address: { effect: 'writes', operands: 1 },
  outcome_at: { effect: 'none', operands: 1 },

  // Seeds and sums.
  take: { effect: 'takes', operands: 1 },
  take_unless_owned: { effect: 'takes', operands: 2 },
  take_anywhere: { effect: 'takes', operands: 1, acceptsPrivate: true },
  add_anywhere: { effect: 'adds', operands: 2, acceptsPrivate: true },
  add_over_warp: { effect: 'adds', operands: 2 },
  add_over_block: { effect: 'adds', operands: 2 },
  add_over_lanes: { effect: 'adds', operands: atLeast(3) },
  add_row_over_lanes: { effect: 'adds', operands: atLeast(3) },

  // Neighbouring numbers at once. Where there is a parameter, it says how many.
  part_of: { effect: 'none', operands: 2 },
  load_vector: { effect: 'reads', operands: 1 },
  load_aligned: { effect: 'reads', operands: 1 },
  store_vector: { effect: 'writes', operands: atLeast(3) },
  store_aligned: { effect: 'writes', operands: atLeast(3) },
  take_vector: { effect: 'takes', operands: 2 },
  clear_vector: { effect: 'writes', operands: 3 },
  add_vector: { effect: 'adds', operands: [3, 5] },
  read_own_vector: { effect: 'reads', operands: 2 },
  add_own_vector: { effect: 'writes', operands: [5, 7] },

  // The rows and columns of a raised backward. The parameter of a wide access is how many numbers it moves.
  sum_along_x: { effect: 'collective', operands: 1 },
  sum_along_y: { effect: 'collective', operands: 1 },
  prefetch: { effect: 'report', operands: 1 },
  load_wide: { effect: 'writes', operands: 2 },
  store_wide: { effect: 'writes', operands: 2 },

  // Products of 16-bit numbers.
  largest_in_block: { effect: 'collective', operands: 1 },
  scale_for_half: { effect: 'none', operands: 1 },
  has_tensor_cores: { effect: 'none', operands: 0 },
  multiply_tile: { effect: 'writes', operands: 12 },

  // Sums that go to a workspace.
  shared_copy: { effect: 'none', operands: 1, perThread: true },
  own_copy: { effect: 'none', operands: 1, perThread: true },
  is_in_use: { effect: 'none', operands: 1 },
  in_replica: { effect: 'none', operands: 3 },
  add_replicas: { effect: 'writes', operands: 3 },
  sums_in_block: { effect: 'writes', operands: 3 },
  add_exactly: { effect: 'writes', operands: 5 },
  with_sum: { effect: 'writes', operands: 5 },
  add_exact_sums: { effect: 'writes', operands: 3 },

  // For host functions. Those that work on a stream give a status.
  clear_memory: { effect: 'writes', operands: 3, onHost: true },
  copy_memory: { effect: 'writes', operands: 4, onHost: true },
  device_address: { effect: 'none', operands: 1, onHost: true },
  overlaps: { effect: 'none', operands: atLeast(4), onHost: true },
  failure: { effect: 'report', operands: 2, onHost: true },
  power_of_two_from: { effect: 'none', operands: 1, onHost: true },
  multiprocessors: { effect: 'none', operands: 0, onHost: true },
  count_copies: { effect: 'none', operands: 4, onHost: true },
  make_sums: { effect: 'none', operands: 4, onHost: true },

  // Tests of arguments.
  require_distinct: { effect: 'report', operands: 3 },
  require_apart: { effect: 'report', operands: 6 },
  require_members_distinct: { effect: 'report', operands: atLeast(5) },
  are_apart: { effect: 'none', operands: 4 },
  lies_within: { effect: 'none', operands: 3 },
  touch: { effect: 'report', operands: 4 },
} as const satisfies Record<string, IntrinsicProperties>;

export type IntrinsicName = keyof typeof TABLE;

export const INTRINSICS: Readonly<Record<IntrinsicName, IntrinsicProperties>> = TABLE;

/** A call of an intrinsic. `parameters` are types and numbers that are fixed at compile time. */
export const intrinsic = (
  name: IntrinsicName,
  operands: readonly Operand[],
  parameters?: Intrinsic['parameters'],
): OpSpec => ({ kind: 'intrinsic', name, operands, ...(parameters && { parameters }) });

/** A type that only intrinsics look into, and that the emitter defines along with them. */
export function intrinsicType(name: string, bytes: number, parameters: readonly (Type | number)[] = []): OpaqueType {
  const list = parameters.map((each) => (typeof each === 'number' ? each : typeName(each))).join(', ');
  return { kind: 'opaque', name: list ? `${name}<${list}>` : name, bytes, role: 'intrinsic' };
}

/** What an operation declares, if it is an intrinsic. */
export const propertiesOf = (op: Op): IntrinsicProperties | undefined =>
  op.kind === 'intrinsic' ? INTRINSICS[op.name] : undefined;

/** Whether it runs a function that has no body in the IR. */
export const isBodilessCall = (op: Op): op is Primitive | Intrinsic =>
  op.kind === 'primitive' || op.kind === 'intrinsic';

const CALL_EFFECTS: Readonly<Record<IntrinsicProperties['effect'], CallEffect>> = {
  none: 'none',
  report: 'report',
  collective: 'collective',
  reads: 'report',
  adds: 'unknown',
  takes: 'unknown',
  writes: 'unknown',
};

/** The effect of a primitive or an intrinsic, in the terms that both share. Other operations have none to declare. */
export function callEffectOf(op: Op): CallEffect | undefined {
  if (op.kind === 'intrinsic') return CALL_EFFECTS[INTRINSICS[op.name].effect];
  return op.kind === 'primitive' ? op.effect : undefined;
}

/** The operands whose new values are the last results of a primitive or an intrinsic. */
export const updatesOf = (op: Op): readonly number[] | undefined =>
  op.kind === 'primitive' ? op.updates : propertiesOf(op)?.updates;
