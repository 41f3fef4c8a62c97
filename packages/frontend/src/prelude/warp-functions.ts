// The functions between the lanes of a warp: CUDA's, which take a mask, and HIP's, which need none.
import { at, constant, int, refuse, shortPlace, zeroOf } from '@kerngrad/ir';
import type { Builder, Operand, Shuffle, VoteMode, Warps } from '@kerngrad/ir';
import { mapLeaves } from '../lower/initialize';
import { value } from '../lower/values';
import { irType } from '../semantics/layout';
import type { IntrinsicOverload } from '../semantics/scope';
import { INT, UNSIGNED, VOID, isArithmetic, promoted, scalarType, type CType } from '../semantics/types';
import { operation, type Intrinsics } from './define';

type Overloads = (types: readonly CType[]) => IntrinsicOverload[];

const WIDE_MASK = scalarType('unsigned long long');

const SHUFFLES: Readonly<Record<string, Shuffle['mode']>> = {
  __shfl: 'index',
  __shfl_up: 'up',
  __shfl_down: 'down',
  __shfl_xor: 'xor',
};

/** The IR takes a distance modulo the lanes, as CUDA does. In HIP, a lane that would read beyond them reads itself. */
function withinWavefront(b: Builder, mode: Shuffle['mode'], amount: Operand, lanes: number): Operand {
  if (mode === 'index') return amount;
  const signed = b.convert(amount, irType(INT));
  const message = `kerngrad: at ${shortPlace(b.location)}, a shuffle's distance is negative`;
  if (mode !== 'xor') b.when(b.binary('lt', signed, int(0)), () => b.add({ kind: 'trap', message }));
  return b.select(b.binary('lt', signed, int(lanes)), amount, zeroOf(amount.type));
}

const shuffle =
  (mode: Shuffle['mode'], mask: CType, { lanes, areWavefronts }: Warps): Overloads =>
  ([, given]) => {
    if (!given || !(isArithmetic(given) || given.kind === 'class')) return [];
    const type = promoted(given);
    const amount = mode === 'up' || mode === 'down' ? UNSIGNED : INT;
    const full = operation({ kind: 'shuffle', mode }, [mask, type, amount, INT], type);
    const lower: IntrinsicOverload['lower'] = (cx, operands) => {
      const all = [...operands, int(lanes)].slice(0, 4);
      if (areWavefronts) all[2] = withinWavefront(cx.b, mode, at(all, 2), lanes);
      if (type.kind !== 'class') return full.lower(cx, all, false);
      return mapLeaves(cx, type, at(all, 1), (leaf) =>
        cx.b.value({ kind: 'shuffle', mode, operands: all.with(1, leaf) }, leaf.type),
      );
    };
    return [{ ...full, required: 3, lower }];
  };

/** The function without its first parameter, the mask, which is then `all`. */
const unmasked =
  (overloads: Overloads, mask: CType, all: Operand): Overloads =>
  (types) =>
    overloads([mask, ...types]).map(({ parameters, required, lower }) => ({
      parameters: parameters.slice(1),
      required: (required ?? parameters.length) - 1,
      lower: (cx, operands, discarded) => lower(cx, [all, ...operands], discarded),
    }));

/** HIP's masks have 64 bits whatever the wavefront, and the IR's have a bit for each lane. */
const withWideMask =
  (name: string, overloads: Overloads): Overloads =>
  ([given, ...rest]) =>
    overloads([WIDE_MASK, ...rest]).map((overload) => ({
      ...overload,
      parameters: overload.parameters.with(0, WIDE_MASK),
      lower(cx, [mask, ...operands], discarded) {
        if (given?.kind === 'scalar' && !given.name.includes('long'))
          refuse(
            cx.b.location,
            `'${name}' needs a mask of 64 bits for HIP`,
            "Write ~0ull, or call HIP's function without a mask. Tiles of cooperative groups and CUB are not supported for HIP.",
          );
        const narrowed = mask ? [cx.b.convert(mask, irType(at(overload.parameters, 0)))] : [];
        return overload.lower(cx, [...narrowed, ...operands], discarded);
      },
    }));

/** Without `warps`, those of CUDA. */
export function warpFunctions(warps: Warps = { lanes: 32, areWavefronts: false }): Intrinsics {
  const { lanes, areWavefronts } = warps;
  const mask = lanes === 64 ? WIDE_MASK : UNSIGNED;
  const all = constant(irType(mask), (1n << BigInt(lanes)) - 1n);
  const vote = (mode: VoteMode, parameters: readonly CType[], result: CType) =>
    operation({ kind: 'vote', mode }, parameters, result);

  function lanesVote(mode: VoteMode, parameters: readonly CType[]): IntrinsicOverload {
    if (!areWavefronts) return vote(mode, parameters, mask);
    return {
      parameters,
      lower: (cx, operands) =>
        value(WIDE_MASK, cx.b.convert(cx.b.value({ kind: 'vote', mode, operands }, all.type), irType(WIDE_MASK))),
    };
  }

  const reductions = (['add', 'min', 'max', 'and', 'or', 'xor'] as const).map((word): [string, Overloads] => {
    const types = ['add', 'min', 'max'].includes(word) ? [INT, UNSIGNED] : [UNSIGNED];
    return [`__reduce_${word}`, () => types.map((type) => vote(word, [mask, type], type))];
  });
  const common: [string, Overloads][] = [
    ...Object.entries(SHUFFLES).map(([stem, mode]): [string, Overloads] => [stem, shuffle(mode, mask, warps)]),
    ['__ballot', () => [lanesVote('ballot', [mask, INT])]],
    ['__all', () => [vote('all', [mask, INT], INT)]],
    ['__any', () => [vote('any', [mask, INT], INT)]],
  ];
  const onlyMasked: [string, Overloads][] = [
    ['__uni', () => [vote('uniform', [mask, INT], INT)]],
    ['__match_any', ([, type]) => (type && isArithmetic(type) ? [lanesVote('match', [mask, promoted(type)])] : [])],
    ...reductions,
  ];
  const barrier = operation({ kind: 'barrier', scope: 'warp' }, [mask], VOID);
  const masked: [string, Overloads][] = [
    ...[...common, ...onlyMasked].map(([stem, overloads]): [string, Overloads] => [`${stem}_sync`, overloads]),
    ['__syncwarp', () => [{ ...barrier, required: 0, lower: (cx, [given = all]) => barrier.lower(cx, [given], true) }]],
  ];
  if (!areWavefronts) return [...masked, ['__activemask', () => [lanesVote('active', [])]]];

  // A wavefront runs in step, so the lanes that are active at a call are those that the program's branches bring there.
  const isHere = lanesVote('ballot', [mask, INT]);
  return [
    ...masked.map(([name, overloads]) => [name, withWideMask(name, overloads)] as const),
    ...common.map(([name, overloads]) => [name, unmasked(overloads, mask, all)] as const),
    ['__ballot64', unmasked(() => [isHere], mask, all)],
    ['__activemask', () => [{ parameters: [], lower: (cx) => isHere.lower(cx, [all, int(1)], false) }]],
  ];
}
