// SPIR-V from an output in WGSL, through naga.
import { at, usageError } from '@kerngrad/ir';
import { copyBytesOf, withSubgroups } from '@kerngrad/webgpu';
import { loadOptional } from './optional';

/** What WebGPU sets for each pipeline, and SPIR-V has built in. */
export interface Specialization {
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
};
const WORKGROUP = 4;

function specialize(
  code: string,
  { block: [block_x, block_y, block_z], sharedBytes, subgroups }: Specialization,
): string {
  const values: Record<string, number> = { block_x, block_y, block_z, dynamic_shared_bytes: copyBytesOf(sharedBytes) };
  // naga has subgroups without this directive, and rejects it.
  return (subgroups ? withSubgroups(code).replace('enable subgroups;', '') : code).replace(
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

/**
 * naga leaves each loop after 2^64 iterations, for the safety of browsers, and counting them keeps a driver from unrolling.
 * This makes the test false, and so the counter dead.
 */
function withoutLoopBounds(instructions: readonly Uint32Array[]): Uint32Array[] {
  const isCounter = (name: Uint32Array) => bytesOf(name.subarray(2)).toString().startsWith('loop_bound\0');
  const counters = new Set(
    instructions
      .filter(is(OP.name))
      .filter(isCounter)
      .map(([, id]) => id),
  );
  const counts = new Set(instructions.filter(is(OP.load)).flatMap(([, , id, from]) => (counters.has(from) ? id : [])));
  return instructions.map((each) => {
    const [, type = 0, id = 0, zero = 0, count] = each;
    return is(OP.equal)(each) && counts.has(count)
      ? Uint32Array.of((5 << 16) | OP.notEqual, type, id, zero, zero)
      : each;
  });
}

/** naga has one thread clear all of a block's shared memory. No kernel relies on that, since CUDA does not do it. */
function withoutClearing(instructions: readonly Uint32Array[]): Uint32Array[] {
  const zeros = new Set(instructions.filter(is(OP.constantNull)).map(([, , id]) => id));
  const shared = new Set(
    instructions.filter(is(OP.variable)).flatMap(([, , id, space]) => (space === WORKGROUP ? id : [])),
  );
  return instructions.filter((each) => !(is(OP.store)(each) && shared.has(each[1]) && zeros.has(each[2])));
}

/** Vulkan forbids a stride on the arrays in shared and local memory, and those are all that have a length. */
function withoutStrides(instructions: readonly Uint32Array[]): Uint32Array[] {
  const arrays = new Set(instructions.filter(is(OP.typeArray)).map(([, id]) => id));
  return instructions.filter((each) => !(is(OP.decorate)(each) && arrays.has(each[1])));
}

export const loadNaga = () => loadOptional('naga-wasm', 'translates WGSL to SPIR-V', '30') as Naga;

/** A module for Vulkan 1.1, with every kernel of the output as an entry point. */
export function toSpirv(code: string, specialization: Specialization): Uint8Array {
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
  const instructions = withoutStrides(withoutLoopBounds(withoutClearing(instructionsOf(words))));
  return Buffer.concat([header, ...instructions].map(bytesOf));
}
