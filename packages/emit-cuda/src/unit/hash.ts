/** Eight hexadecimal digits that follow from the text. It is FNV-1a: Node's hashes are slow to load, and browsers lack them. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}
