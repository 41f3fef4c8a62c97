// What the front end took for granted about the build. The output has the compiler confirm each of these.
import type { Module, Type } from '@kerngrad/ir';
import type { Preprocessed } from '../preprocess';
import { once } from '../semantics/lazily';
import { chunksIn, tokensOf } from '../standalone';
import type { Chunk, Piece } from '../syntax/split';
import { assertAssumptions } from './asserts';
import { macroAssumptions, type MacroAssumptions } from './macros';
import { packingAssumptions } from './packing';
import { reachOf } from './reach';
import { expandAfterSource } from './restate';
import { typeAssumptions, unnameableStructs } from './types';
import { vendorAssumptions, warpAssumptions } from './warps';

export type Assumed = MacroAssumptions;

export interface Reading {
  readonly preprocessed: Preprocessed;
  readonly pieces: readonly Piece[];
  /** The declarations that the entries reach. */
  readonly reached: ReadonlySet<Chunk>;
  readonly module: Module;
  /** The operands of `sizeof` and `alignof`. */
  readonly measured: ReadonlySet<Type>;
}

export function assumptionsOf(
  { preprocessed, pieces, reached, module, measured }: Reading,
  isStandalone: boolean,
): Assumed {
  const { tokens, trace, macroNames } = preprocessed;
  const reach = once(() => reachOf(tokens, pieces, reached, (text) => expandAfterSource(text, trace) ?? text));
  const ofPacking = packingAssumptions(preprocessed, unnameableStructs(module, measured), isStandalone);
  const ofMacros = macroAssumptions(preprocessed, reach, ofPacking.packers, isStandalone);
  const code = [...reached].flatMap(tokensOf);
  const ofAsserts = isStandalone ? [] : assertAssumptions(preprocessed, code, chunksIn(pieces));
  const ofTypes = typeAssumptions(module, measured, code, new Set(macroNames));
  const ofWarps = warpAssumptions(module.warps, code, isStandalone);
  return {
    ...ofMacros,
    assumptions: [
      ...ofMacros.assumptions,
      ...ofAsserts,
      ...ofTypes,
      ...ofPacking.assumptions,
      ...ofWarps.assumptions,
      ...vendorAssumptions(preprocessed),
    ],
    warnings: [...ofMacros.warnings, ...ofWarps.warnings],
  };
}
