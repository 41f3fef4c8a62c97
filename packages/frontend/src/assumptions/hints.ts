import type { Token } from '../preprocess';
import { skipBrackets, textAt, words } from '../syntax/tokens';

const WORDS = words(`
  __host__ __device__ __forceinline__ __forceinline __noinline__ __inline__ __inline inline __restrict__ __restrict
  noexcept`);
const CALLS = words('__launch_bounds__ __maxnreg__ __declspec _Pragma __pragma __attribute__');
const CHANGES_TYPE = /^_*(align|pack|vector_size|mode)/;

/** The tokens, less those that only advise the compiler, and so cannot change what the code computes. */
export function withoutHints(tokens: readonly Token[]): Token[] {
  const kept: Token[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i];
    if (!token || token.kind === 'pragma' || WORDS.has(token.text)) continue;
    const isCall = CALLS.has(token.text) && textAt(tokens, i + 1) === '(';
    const isAttribute = token.text === '[' && textAt(tokens, i + 1) === '[';
    const end = isCall || isAttribute ? skipBrackets(tokens, isCall ? i + 1 : i) : i;
    if (end > i && !tokens.slice(i, end).some(({ text }) => CHANGES_TYPE.test(text))) i = end - 1;
    else if (token.text === 'extern' && tokens[i + 1]?.kind === 'string') i++;
    else kept.push(token);
  }
  return kept;
}
