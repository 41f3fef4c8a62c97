// SPIR-V from an output in WGSL, through naga.
import { at, usageError } from '@kerngrad/ir';
import { copyBytesOf, withOnly, withSubgroups } from '@kerngrad/webgpu';
import { loadOptional } from './optional';

/** What WebGPU sets for each pipeline, and SPIR-V has built in. */
export interface Specialization {
  readonly entryPoint: string;
  readonly block: readonly [number, number, number];
  readonly sharedBytes: number;
  readonly subgroups: boolean;
}

interface Naga {
  translate(input: { from: 'wgsl'; to: 'spirv'; source: string; options: object }): Uint32Array;
}

const HEADER_WORDS = 5;
const VERSION_1_3 = 0x10300;
const OP = {
  name: 5,
  typeArray: 28,
  constantNull: 46,
  variable: 59,
  load: 61,
  store: 62,
  decorate: 71,
  equal: 170,
  notEqual: 171,
  controlBarrier: 224,
};
const WORKGROUP = 4;
const FUNCTION = 7;

/** naga has subgroups without the directive, and rejects it. On NVIDIA's driver, a shuffle is slower inside a function. */
const withNagaSubgroups = (code: string) =>
  withSubgroups(code)
    .replace('enable subgroups;', '')
    .replace(/(?<!fn )\bring_pass_four\(/g, 'subgroupShuffle(');

function specialize(
  code: string,
  { block: [block_x, block_y, block_z], sharedBytes, subgroups }: Specialization,
): string {
  const values: Record<string, number> = { block_x, block_y, block_z, dynamic_shared_bytes: copyBytesOf(sharedBytes) };
  return (subgroups ? withNagaSubgroups(code) : code).replace(
    /^override (\w+): u32 = \d+;/gm,
    (_, name: string) => `const ${name}: u32 = ${values[name]};`,
  );
}

function instructionsOf(words: Uint32Array): Uint32Array[] {
  const instructions: Uint32Array[] = [];
  for (let start = HEADER_WORDS; start < words.length; start += at(instructions, -1).length)
    instructions.push(words.subarray(start, start + ((words[start] ?? 0) >>> 16)));
  return instructions;
}

const is = (opcode: number) => (instruction: Uint32Array) => ((instruction[0] ?? 0) & 0xffff) === opcode;

const bytesOf = ({ buffer, byteOffset, byteLength }: Uint32Array) => Buffer.from(buffer, byteOffset, byteLength);

function idsNamed(instructions: readonly Uint32Array[], names: ReadonlySet<string | undefined>) {
  const isNamed = (each: Uint32Array) => names.has(bytesOf(each.subarray(2)).toString().split('\0')[0]);
  return new Set(instructions.filter(is(OP.name)).flatMap((each) => (isNamed(each) ? each[1] : [])));
}

/**
 * naga leaves each loop after 2^64 iterations, for the safety of browsers, and counting them keeps a driver from unrolling.
 * This makes the test false, and so the counter dead.
 */
function withoutLoopBounds(instructions: readonly Uint32Array[]): Uint32Array[] {
  const counters = idsNamed(instructions, new Set(['loop_bound']));
  const counts = new Set(instructions.filter(is(OP.load)).flatMap(([, , id, from]) => (counters.has(from) ? id : [])));
  return instructions.map((each) => {
    const [, type = 0, id = 0, zero = 0, count] = each;
    return is(OP.equal)(each) && counts.has(count)
      ? Uint32Array.of((5 << 16) | OP.notEqual, type, id, zero, zero)
      : each;
  });
}

/** The names that are only ever given to local arrays with no initial value. */
function unsetArraysIn(code: string): Set<string | undefined> {
  const namesIn = (pattern: RegExp) => [...code.matchAll(pattern)].map(([, name]) => name);
  const set = new Set(namesIn(/\bvar (\w+)(?: =|: (?!array<))/g));
  return new Set(namesIn(/\bvar (\w+): array</g).filter((name) => !set.has(name)));
}

/** WGSL clears a block's shared memory and each thread's arrays, tapes too. No kernel relies on that, since CUDA does not do it. */
function withoutClearing(instructions: readonly Uint32Array[], code: string): Uint32Array[] {
  const zeros = new Set(instructions.filter(is(OP.constantNull)).map(([, , id]) => id));
  const unset = idsNamed(instructions, unsetArraysIn(code));
  const variables = new Set(
    instructions
      .filter(is(OP.variable))
      .flatMap(([, , id, space]) => (space === WORKGROUP || (space === FUNCTION && unset.has(id)) ? id : [])),
  );
  return instructions.flatMap((each) => {
    if (is(OP.store)(each) && variables.has(each[1]) && zeros.has(each[2])) return [];
    const isInitialized = is(OP.variable)(each) && variables.has(each[2]) && zeros.has(each[4]);
    return isInitialized ? Uint32Array.of((4 << 16) | OP.variable, ...each.subarray(1, 4)) : each;
  });
}

/** A barrier orders buffers among the threads that meet at it. naga's does so for the whole device, which empties the caches. */
const withBarriersInBlock = (instructions: readonly Uint32Array[]): Uint32Array[] =>
  instructions.map((each) => (is(OP.controlBarrier)(each) ? each.with(2, each[1] ?? 0) : each));

/** Vulkan forbids a stride on the arrays in shared and local memory, and those are all that have a length. */
function withoutStrides(instructions: readonly Uint32Array[]): Uint32Array[] {
  const arrays = new Set(instructions.filter(is(OP.typeArray)).map(([, id]) => id));
  return instructions.filter((each) => !(is(OP.decorate)(each) && arrays.has(each[1])));
}

export const loadNaga = () => loadOptional('naga-wasm', 'translates WGSL to SPIR-V', '30') as Naga;

/**
 * A module for Vulkan 1.1. It has one kernel, because a driver may lay out all of a module's shared memory for each
 * entry point, and lose the device when that is more than it has.
 */
export function toSpirv(output: string, specialization: Specialization): Uint8Array {
  const code = withOnly(output, specialization.entryPoint);
  const naga = loadNaga();
  let words: Uint32Array;
  try {
    words = naga.translate({
      from: 'wgsl',
      to: 'spirv',
      source: specialize(code, specialization),
      options: { flags: { debug: true } },
    });
  } catch (error) {
    usageError(`naga cannot translate the WGSL: ${error instanceof Error ? error.message : String(error)}`);
  }
  const header = words.slice(0, HEADER_WORDS);
  // naga says 1.0 even where it uses subgroups.
  header[1] = VERSION_1_3;
  const steps = [withoutClearing, withoutLoopBounds, withoutStrides, withBarriersInBlock];
  const instructions = steps.reduce((sofar, step) => step(sofar, code), instructionsOf(words));
  return Buffer.concat([header, ...instructions].map(bytesOf));
}
