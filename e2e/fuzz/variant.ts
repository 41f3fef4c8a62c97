import { removePass, replacePass, type DifferentiateOptions, type Pass } from '@kerngrad/cli';
import { mapAdjoints, mapOps, type Mode, type Op } from '@kerngrad/ir';
import type { LoopStrategy } from '@kerngrad/pipeline';
import { createDice } from './generate/tree';

/** One way to differentiate a program. */
export interface Variant {
  readonly modes: readonly (Mode | 'pullback')[];
  /** A pullback's seeds and gradients have no more alignment than their types need. */
  readonly isMisaligned?: boolean | undefined;
  readonly loopStrategy: LoopStrategy;
  readonly tapeBytes?: number | undefined;
  readonly tape?: 'global' | undefined;
  readonly segments?: 'fixed' | 'balanced' | undefined;
  readonly withPrimal?: true | undefined;
  readonly keepSeeds?: true | undefined;
  readonly width?: 2 | undefined;
  readonly order?: 2 | undefined;
  readonly recursionDepth?: number | undefined;
  /** The target has a primal of its own, which is run too. */
  readonly runsPrimal?: boolean | undefined;
  readonly verifyIr: boolean;
  readonly simplifies: boolean;
  /** Without it, every sum into a shadow is one atomic. */
  readonly choosesAccumulation: boolean;
}

/** Each program is differentiated in one way: a new program finds more than an old one under other options. */
export function variantFor(number: number): Variant {
  const dice = createDice(~number);
  const sometimes = <T>(probability: number, value: T) => (dice.chance(probability) ? value : undefined);
  return {
    modes: dice.chance(0.5) ? ['forward', 'reverse'] : ['reverse'],
    loopStrategy: sometimes(0.05, 'invert' as const) ?? dice.pick('auto', 'auto', 'forward', 'store', 'checkpoint'),
    tapeBytes: sometimes(0.15, 2048),
    tape: sometimes(0.1, 'global' as const),
    segments: sometimes(0.15, dice.pick('fixed', 'balanced')),
    withPrimal: sometimes(0.1, true as const),
    keepSeeds: sometimes(0.15, true as const),
    ...(sometimes(0.1, dice.pick<Pick<Variant, 'width' | 'order'>>({ width: 2 }, { order: 2 })) ?? {}),
    verifyIr: dice.chance(0.1),
    simplifies: dice.chance(0.9),
    choosesAccumulation: dice.chance(0.95),
  };
}

export const hasPullback = ({ modes }: Variant): boolean => modes.includes('pullback');

/** A pullback beside the adjoint, without the options that concern only the adjoint. */
export function pullbackVariantFor(number: number): Variant {
  const { loopStrategy, tapeBytes, segments, verifyIr, simplifies, choosesAccumulation } = variantFor(number);
  const kept = { loopStrategy, tapeBytes, segments, verifyIr, simplifies, choosesAccumulation };
  return { ...kept, modes: ['reverse', 'pullback'], isMisaligned: createDice(number).chance(0.3) };
}

const madeAtomic = (op: Op): Op => ('sharing' in op && op.sharing === 'open' ? { ...op, sharing: 'atomic' } : op);

const KEEP_ATOMICS: Pass = {
  name: 'keep-atomics',
  description: 'Makes every addition and every taking of a seed atomic',
  provides: ['accumulation'],
  run: (module) => mapAdjoints(module, (func) => ({ ...func, body: mapOps(func.body, madeAtomic) })),
};

export function optionsOf({ simplifies, choosesAccumulation, ...options }: Variant): DifferentiateOptions {
  const passes = (all: readonly Pass[]) => {
    const kept = simplifies ? all : removePass(all, 'simplify');
    return choosesAccumulation ? kept : replacePass(kept, 'choose-accumulation', KEEP_ATOMICS);
  };
  return { ...options, passes };
}

/** The flags of `kerngrad diff` that ask for the same, and the passes that were left out. */
export function describeVariant(variant: Variant): string {
  const { modes, isMisaligned, runsPrimal, simplifies, choosesAccumulation, ...options } = variant;
  const mode = hasPullback(variant) ? 'pullback' : modes.length > 1 ? 'both' : modes.join();
  const flags = Object.entries({ mode, ...options })
    .filter(([, value]) => value)
    .map(([name, value]) => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}${value === true ? '' : ` ${value}`}`);
  const without = [...(simplifies ? [] : ['simplify']), ...(choosesAccumulation ? [] : ['choose-accumulation'])];
  return [...flags, ...without.map((pass) => `(without ${pass})`), ...(isMisaligned ? ['(misaligned)'] : [])].join(' ');
}
