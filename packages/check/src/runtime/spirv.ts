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
  translate(input: { from: 'wgsl'; to: 'spirv'; source: string }): Uint32Array;
}

const HEADER_WORDS = 5;
const VERSION_1_3 = 0x10300;
const OP = { constantNull: 46, variable: 59, store: 62 };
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

/** naga has one thread clear all of a block's shared memory. No kernel relies on that, since CUDA does not do it. */
function withoutClearing(instructions: readonly Uint32Array[]): Uint32Array[] {
  const is = (opcode: number) => (instruction: Uint32Array) => ((instruction[0] ?? 0) & 0xffff) === opcode;
  const zeros = new Set(instructions.filter(is(OP.constantNull)).map(([, , id]) => id));
  const shared = new Set(
    instructions.filter(is(OP.variable)).flatMap(([, , id, space]) => (space === WORKGROUP ? id : [])),
  );
  return instructions.filter((each) => !(is(OP.store)(each) && shared.has(each[1]) && zeros.has(each[2])));
}

export const loadNaga = () => loadOptional('naga-wasm', 'translates WGSL to SPIR-V', '30') as Naga;

/** A module for Vulkan 1.1, with every kernel of the output as an entry point. */
export function toSpirv(code: string, specialization: Specialization): Uint8Array {
  const naga = loadNaga();
  let words: Uint32Array;
  try {
    words = naga.translate({ from: 'wgsl', to: 'spirv', source: specialize(code, specialization) });
  } catch (error) {
    usageError(`naga cannot translate the WGSL: ${error instanceof Error ? error.message : String(error)}`);
  }
  const header = words.slice(0, HEADER_WORDS);
  // naga says 1.0 even where it uses subgroups.
  header[1] = VERSION_1_3;
  const parts = [header, ...withoutClearing(instructionsOf(words))];
  return Buffer.concat(
    parts.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength)),
  );
}
