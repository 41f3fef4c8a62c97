// A state as the fragment of an address, which a browser never sends to the server.
import { DEFAULT_STATE, type State } from './state';

const PREFIX = '#v1.';

/** A short link could otherwise unpack to gigabytes. */
const MAX_BYTES = 1 << 20;

const piped = (bytes: BlobPart, through: CompressionStream | DecompressionStream) =>
  new Blob([bytes]).stream().pipeThrough(through);

export async function fragmentOf(state: State): Promise<string> {
  const packed = await new Response(piped(JSON.stringify(state), new CompressionStream('deflate'))).arrayBuffer();
  const text = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(''));
  return PREFIX + text.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

export const fitsInLink = (state: State): boolean => new Blob([JSON.stringify(state)]).size <= MAX_BYTES;

function limited(): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, controller) {
      if ((bytes += chunk.length) > MAX_BYTES) throw new RangeError('the link holds too much');
      controller.enqueue(chunk);
    },
  });
}

/** Gives nothing for a fragment that is damaged or not ours. */
export async function stateIn(fragment: string): Promise<State | undefined> {
  if (!fragment.startsWith(PREFIX)) return undefined;
  try {
    const text = atob(fragment.slice(PREFIX.length).replaceAll('-', '+').replaceAll('_', '/'));
    const packed = Uint8Array.from(text, (character) => character.charCodeAt(0));
    const unpacked = piped(packed, new DecompressionStream('deflate')).pipeThrough(limited());
    const given: Record<string, unknown> = await new Response(unpacked).json();
    const known = Object.entries(given).filter(([key, value]) => key in DEFAULT_STATE && typeof value === 'string');
    return typeof given['source'] === 'string' ? { ...DEFAULT_STATE, ...Object.fromEntries(known) } : undefined;
  } catch {
    return undefined;
  }
}
