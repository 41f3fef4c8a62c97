/** Uniform numbers in [0, 1), the same for the same keys. */
export function randomStream(...keys: readonly (string | number)[]): () => number {
  let state = 0x811c9dc5;
  for (const byte of Buffer.from(keys.join('\0'))) state = Math.imul(state ^ byte, 0x01000193);
  const next = () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return (bits ^ (bits >>> 15)) >>> 0;
  };
  return () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}
