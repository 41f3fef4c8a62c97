import type { Token } from '../preprocess';

export const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

export const BUILTIN_TYPES = words('void bool char short int long signed unsigned float double auto');

export const MODIFIERS = words(`
  const volatile static extern inline constexpr consteval constinit typedef mutable explicit friend virtual register
  public protected private __restrict__ __restrict __global__ __device__ __host__ __shared__ __constant__
  __managed__ __forceinline__ __noinline__ __inline__ __inline __forceinline __grid_constant__ __inline_hint__`);

/** Words whose parentheses are not a parameter list. */
export const ATTRIBUTES = words(`
  __attribute__ __declspec __launch_bounds__ __maxnreg__ __cluster_dims__ __align__ __builtin_align__ alignas
  noexcept decltype`);

export const CLASS_KEYS = words('struct class union');

const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

export const isOpener = (text: string): boolean => text === '(' || text === '[' || text === '{';
export const isCloser = (text: string): boolean => text === ')' || text === ']' || text === '}';

export const textAt = (tokens: readonly Token[], index: number): string => tokens[index]?.text ?? '';
export const isIdentifierAt = (tokens: readonly Token[], index: number): boolean =>
  tokens[index]?.kind === 'identifier';

/** The index after the bracket that closes the one at `start`. Other kinds of bracket may be unbalanced inside. */
export function skipBrackets(tokens: readonly Token[], start: number): number {
  const opener = textAt(tokens, start);
  const closer = CLOSERS[opener];
  for (let i = start, depth = 0; i < tokens.length; i++) {
    const text = textAt(tokens, i);
    if (text === opener) depth++;
    else if (text === closer && --depth === 0) return i + 1;
  }
  return tokens.length;
}

/** The index after the `>` that closes the `<` at `start`, judged without knowing any names. */
export function skipAngles(tokens: readonly Token[], start: number): number | undefined {
  for (let i = start + 1, depth = 1; i < tokens.length; i++) {
    const text = textAt(tokens, i);
    if (text === ';' || isCloser(text)) return undefined;
    if (isOpener(text)) i = skipBrackets(tokens, i) - 1;
    else if (text === '<' && isIdentifierAt(tokens, i - 1) && tokens[i + 1]?.kind !== 'number') depth++;
    else if (text === '<' && isIdentifierAt(tokens, i - 1) && /^(>|>>|,)$/.test(textAt(tokens, i + 2))) depth++;
    else if (text === '>' || text === '>>') depth -= text.length;
    if (depth <= 0) return i + 1;
  }
  return undefined;
}

const isWord = ({ kind }: Token) => kind !== 'punctuator';

/** Macros can leave tokens side by side that would read as one. */
export function needsSpace(before: Token | undefined, token: Token): boolean {
  if (!before) return false;
  const wouldJoin = isWord(token)
    ? isWord(before)
    : /^([-+&|:])\1$|^\/[/*]$|^[-+*/<>=!]=$/.test(before.text.slice(-1) + token.text[0]);
  return token.spaceBefore || wouldJoin;
}

/** Tokens as one line of source. */
export const joinTokens = (tokens: readonly Token[]): string =>
  tokens.map((token, i) => (needsSpace(tokens[i - 1], token) ? ' ' : '') + token.text).join('');
