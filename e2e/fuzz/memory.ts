// What a launch works on: five planes of reals, a few doubles for what the oracle notes, and an integer for each thread.
// A companion has the values and then its shadows, a plane each. The oracle has the five parts of each number together.
import type { Kernel } from './generate/kernel';
import { MAX_THREADS, MEMORY_LENGTH, type RealParameter } from './generate/parameters';
import { createDice } from './generate/tree';
import type { Trial } from './trial';

export const PLANES = 5;
export const NOTES_OFFSET = PLANES * MEMORY_LENGTH;
export const MARKS_OFFSET = NOTES_OFFSET + 4;
export const RECORD_LENGTH = MARKS_OFFSET + MAX_THREADS / 2;

function randomPlane(seed: number): Float64Array {
  const dice = createDice(seed);
  return Float64Array.from({ length: MEMORY_LENGTH }, () => Math.fround(dice.roll() / 2 ** 31 - 1));
}

/** What every program starts from. The adjoints of inputs start as noise too, since they must be added to. */
export const VALUES = randomPlane(1);
const TANGENTS = [randomPlane(2), randomPlane(3)] as const;
export const SEEDS = [randomPlane(4), randomPlane(5)] as const;
export const MARKS = Int32Array.from({ length: MAX_THREADS }, (_, i) => (5 * i + 3) % 8);

const INDICES = [...VALUES.keys()];

export const indicesOf = ({ offset, length }: RealParameter): number[] => INDICES.slice(offset, offset + length);

/** Where in a plane the parameter has derivatives. */
export function activeIndices({ wrt, of }: Kernel, parameter: RealParameter): number[] {
  if (wrt.includes(`${parameter.name}.u`)) return indicesOf(parameter).filter((_, i) => i % 2 === 0);
  return [...wrt, ...of].includes(parameter.name) ? indicesOf(parameter) : [];
}

/** The two directions. Seeds that are kept leave no room for the gradient of an output's entry value, so that is fixed. */
export function tangentsOf({ kernel, variant }: Trial): readonly Float64Array[] {
  if (!variant.keepSeeds) return TANGENTS;
  const outputs = kernel.reals.filter(({ name }) => kernel.of.includes(name));
  return TANGENTS.map((plane) =>
    outputs.reduce((copy, { offset, length }) => copy.fill(0, offset, offset + length), plane.slice()),
  );
}

export const marksIn = ({ buffer, byteOffset }: Float64Array): Int32Array =>
  new Int32Array(buffer, byteOffset + 8 * MARKS_OFFSET, MAX_THREADS);

/** One of a companion's planes, in the program's own type. */
export function planeIn({ real }: Kernel, { buffer, byteOffset }: Float64Array, plane: number) {
  const View = real === 'float' ? Float32Array : Float64Array;
  return new View(buffer as ArrayBuffer, byteOffset + plane * MEMORY_LENGTH * View.BYTES_PER_ELEMENT, MEMORY_LENGTH);
}

export function newRecord(): Float64Array {
  const memory = new Float64Array(RECORD_LENGTH);
  marksIn(memory).set(MARKS);
  return memory;
}
