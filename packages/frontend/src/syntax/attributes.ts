// GNU's and C++'s attributes. Those that change a layout become `alignas`, or a mark on the class; the rest are dropped.
import { at, refuse } from '@kerngrad/ir';
import type { Token } from '../preprocess';
import { CLASS_KEYS, skipBrackets, textAt, words } from './tokens';

const STARTS_ATTRIBUTE = words('[ __attribute__ __attribute __declspec alignas __align__ __builtin_align__');

/** What GCC takes `aligned` to mean without a number. */
const BIGGEST_ALIGNMENT = '16';

interface Attributes {
  /** The index after them. */
  readonly end: number;
  /** One `alignas(...)` for each alignment. */
  readonly alignments: readonly Token[];
  readonly packed: Token | undefined;
}

/** Where the list of the attribute specifier at `start` begins, if there is one. */
function listStart(tokens: readonly Token[], start: number): number | undefined {
  if (textAt(tokens, start) === '[' && textAt(tokens, start + 1) === '[') return start + 2;
  if (textAt(tokens, start + 1) !== '(') return undefined;
  if (textAt(tokens, start) === '__declspec') return start + 2;
  return /^__attribute(__)?$/.test(textAt(tokens, start)) ? start + 3 : undefined;
}

/** Reads the attribute specifiers that stand in a row at `start`, `alignas` and its synonyms among them. */
function readAttributes(tokens: readonly Token[], start: number): Attributes {
  const alignments: Token[] = [];
  let packed: Token | undefined;

  /** Reads the attribute whose name is at `index`, and gives the index after it. */
  function readOne(index: number): number {
    const token = at(tokens, index);
    const name = token.text.replaceAll('__', '');
    const end = textAt(tokens, index + 1) === '(' ? skipBrackets(tokens, index + 1) : index + 1;
    if (name === 'packed') packed = token;
    if (['vector_size', 'mode', 'ext_vector_type'].includes(name)) {
      refuse(token.location, `the attribute '${name}' is not supported`, 'Use a plain type or struct.');
    }
    if (['aligned', 'align', 'alignas', 'builtin_align'].includes(name)) {
      const made = (kind: Token['kind'], text: string): Token => ({ ...token, kind, text });
      const biggest = [made('punctuator', '('), made('number', BIGGEST_ALIGNMENT), made('punctuator', ')')];
      alignments.push(made('identifier', 'alignas'), ...(end > index + 1 ? tokens.slice(index + 1, end) : biggest));
    }
    return end;
  }

  for (let end = start; ;) {
    const list = listStart(tokens, end);
    if (list !== undefined) {
      end = skipBrackets(tokens, textAt(tokens, end) === '[' ? end : end + 1);
      for (let i = list; i < end;) i = at(tokens, i).kind === 'identifier' ? readOne(i) : i + 1;
    } else if (/^(alignas|__align__|__builtin_align__)$/.test(textAt(tokens, end))) end = readOne(end);
    else return { end, alignments, packed };
  }
}

/** For a class key at `key`: where its definition ends, if this is one. */
function definitionEnd(tokens: readonly Token[], key: number): number | undefined {
  let brace = readAttributes(tokens, key + 1).end;
  while (brace < tokens.length && !/^[{;=()*&]$/.test(textAt(tokens, brace))) brace++;
  // In `template <class T> struct A {`, only the last key starts the definition.
  const hasOtherKey = tokens.slice(key + 1, brace).some(({ text }) => CLASS_KEYS.has(text));
  const isDefinition = textAt(tokens, brace) === '{' && !hasOtherKey && textAt(tokens, key - 1) !== 'enum';
  return isDefinition ? skipBrackets(tokens, brace) : undefined;
}

/** Leaves only `alignas`, before what it applies to, and marks the key of each packed class. */
export function normalizeAttributes(tokens: readonly Token[]): readonly Token[] {
  const kept: Token[] = [];
  /** From the end of each class's definition to the end of the attributes that have been moved from there. */
  const moved = new Map<number, number>();

  function keepClassKey(key: number, end: number): number {
    const leading = readAttributes(tokens, key + 1);
    const isFollowed = textAt(tokens, end).startsWith('__');
    const trailing = readAttributes(tokens, isFollowed ? end : tokens.length);
    if (isFollowed) moved.set(end, trailing.end);
    const isPacked = (leading.packed ?? trailing.packed) !== undefined;
    kept.push(
      isPacked ? { ...at(tokens, key), isPacked } : at(tokens, key),
      ...leading.alignments,
      ...trailing.alignments,
    );
    return leading.end;
  }

  function keepAlignments({ end, alignments, packed }: Attributes): number {
    if (packed) {
      refuse(packed.location, "the attribute 'packed' is supported only on a whole struct", 'Move it there.');
    }
    const followsDeclarator = /^[;=]$/.test(textAt(tokens, end)) && kept.at(-1)?.text !== '}';
    const place = followsDeclarator ? kept.findLastIndex(({ text }) => /^[;{}]$/.test(text)) + 1 : kept.length;
    kept.splice(place, 0, ...alignments);
    return end;
  }

  for (let i = 0; i < tokens.length;) {
    const token = at(tokens, i);
    const end = CLASS_KEYS.has(token.text) ? definitionEnd(tokens, i) : undefined;
    const attributes = STARTS_ATTRIBUTE.has(token.text) ? readAttributes(tokens, i) : undefined;
    if (end !== undefined) i = keepClassKey(i, end);
    else if (attributes && attributes.end > i) i = moved.get(i) ?? keepAlignments(attributes);
    else kept.push(at(tokens, i++));
  }
  return kept;
}
