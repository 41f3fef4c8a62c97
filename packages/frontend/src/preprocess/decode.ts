/** UTF-16 shows in its byte order mark or, without one, in the zero half of each ASCII character. */
function utf16Encoding([first, second, third, fourth]: Uint8Array): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first && second === 0 && !fourth)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second && !third)) return 'utf-16be';
  return undefined;
}

/** Reads text as editors save it: UTF-8 or UTF-16, with or without a byte order mark, else Latin-1. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = utf16Encoding(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    const marked = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
    return new TextDecoder(marked ? 'utf-8' : 'latin1').decode(bytes);
  }
}

/** Drops a byte order mark and ends every line with a line feed alone. */
export const normalizeText = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
