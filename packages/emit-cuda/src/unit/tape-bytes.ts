import type { Func } from '@kerngrad/ir';
import { shortHash } from './hash';
import { guarded } from './support';
import type { Unit } from './unit';

/** The size query of an adjoint that takes a global tape. Overloads and instances share one, which suits them all. */
export function tapeBytesFunction({ name, namespace, params }: Func, unit: Unit): string[] {
  if (!params.some(({ tape }) => tape)) return [];
  const scope = namespace.join('::');
  const alike = unit.companions.filter((each) => each.name === name && each.namespace.join('::') === scope);
  const entryBytes = Math.max(...alike.map(({ companion }) => companion?.tapeEntryBytes ?? 0));
  const head = `__host__ __device__ constexpr unsigned long long ${name}_tape_bytes(`;
  const text = `// The bytes of global tape for a launch in which no tape or log of a thread takes more than these entries.
${head}
    unsigned long long blocks, unsigned threads_per_block, unsigned long long entries) {
  return blocks * ((threads_per_block + 31) / 32 * 32) * entries * ${entryBytes};
}`;
  return [guarded(`HAS_${name}_tape_bytes_${shortHash(scope)}`, text)];
}
