// Ports a program to HIP, for wavefronts of 64 lanes.
import type { Kernel } from './kernel';
import type { Dice } from './tree';

/** They take whichever lanes the program's branches, loops and early exits have brought there. */
const AMONG_ACTIVE_LANES = [
  '__device__ inline real hip_sin(real p) { return sin(p) + real(0.25) * __shfl(sin(p), __ffsll(__ballot(1)) - 1); }',
  '__device__ inline real hip_cos(real p) { return cos(p) * real(__popcll(__ballot(1)) % 3 + 1) / real(3); }',
  `__device__ inline real hip_tanh(real p) {
  const bool has_partner = __ballot(1) >> (__lane_id() ^ 33) & 1;
  return tanh(has_partner ? p - __shfl_xor(p, 33) * real(0.5) : p);
}`,
];

/** A program's own shuffles, which have no width where they take a whole warp. */
const shufflesOf = (width: number) => [
  '#define OVER(value, lane, width, ...) value, lane, width',
  ...['', '_up', '_down', '_xor'].map(
    (mode) => `#define SHUFFLE${mode}(...) __shfl${mode}(OVER(__VA_ARGS__, ${width}, 0))`,
  ),
];

const withoutMasks = (source: string) =>
  source
    .replace(/__shfl(\w*)_sync\(0xffffffffu, /g, 'SHUFFLE$1(')
    .replace(/__shfl_sync\((\w+), /g, '__shfl(')
    .replace(/unsigned (\w+) = __ballot_sync\(0xffffffffu, /g, 'unsigned long long $1 = __ballot(')
    .replaceAll('__ffs(', '__ffsll(');

/** HIP has no bfloat16 that kerngrad reads. */
export const withHalves = (kernel: Kernel): Kernel => ({ ...kernel, narrow: '__half' });

/** For a program that was written for 64 lanes already. */
export const operatorInHip = (kernel: Kernel): Kernel => ({
  ...withHalves(kernel),
  isHip: true,
  source: kernel.source.replace(/_sync\(0xffffffffu, /g, '('),
});

export function programInHip(kernel: Kernel, dice: Dice): Kernel {
  const [x, y, z] = kernel.block;
  const isWide = (x * y * z) % 64 === 0;
  // Lanes that meet would make an elementwise kernel another kind, carry unused infinities to where they are used, and
  // give different values to the threads that store to one element of `common`.
  const mayMeet =
    !kernel.aliasing &&
    !kernel.features.some((each) => each.includes('not finite')) &&
    !kernel.source.includes('common[');
  const meets = dice.chance(0.6) && mayMeet;
  const ported = withoutMasks(kernel.source);
  const source = meets
    ? ported.replace(/\b(sin|cos|tanh)\(/g, (call) => (dice.chance(0.5) ? `hip_${call}` : call))
    : ported;
  const kinds = {
    'HIP, with shuffles': source.includes('SHUFFLE'),
    'HIP, among the active lanes': source.includes('hip_'),
  };
  return {
    ...withHalves(kernel),
    isHip: true,
    features: [...kernel.features, ...Object.entries(kinds).flatMap(([kind, holds]) => (holds ? kind : []))],
    source: [
      ...shufflesOf(isWide ? 64 : 32),
      ...(meets ? AMONG_ACTIVE_LANES : []),
      isWide ? source.replaceAll('int s = 16;', 'int s = 32;') : source,
    ].join('\n'),
  };
}
