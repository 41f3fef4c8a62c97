// Cuts a file or a class body into declarations by matching brackets, and finds the names that each declares.
// No syntax is checked here, so code that is never reached does no harm, whatever it holds.
import { isSpecifier } from './specifiers';
import { at, refuse } from '@kerngrad/ir';
import { LIMITS } from '../limits';
import type { Token } from '../preprocess';
import { CONSTRUCTOR, CONVERSION, DESTRUCTOR } from './ast';
import {
  ATTRIBUTES,
  BUILTIN_TYPES,
  CLASS_KEYS,
  MODIFIERS,
  isIdentifierAt,
  isOpener,
  skipAngles,
  skipBrackets,
  textAt,
  words,
} from './tokens';

export type Category = 'function' | 'variable' | 'alias' | 'class' | 'enum' | 'enumerator';

/** What is written around a declaration. */
export interface Enclosure {
  /** An unnamed one is the empty string. */
  readonly namespaces: readonly string[];
  /** Whether it lies in `extern "C" { ... }`. */
  readonly isExternC: boolean;
}

export interface Chunk {
  readonly kind: 'declaration';
  /** Without a function's body. */
  readonly tokens: readonly Token[];
  readonly body?: readonly Token[] | undefined;
  readonly names: readonly { readonly name: string; readonly category: Category }[];
  /** Where a function's name starts in `tokens`. */
  readonly nameIndex?: number | undefined;
  /** The class or namespace before the declared name, as `A` in `void A::f() {}`. */
  readonly qualifier?: string | undefined;
  readonly template: 'none' | 'template' | 'specialization' | 'instantiation';
  readonly modifiers: ReadonlySet<string>;
  /** The members of the class that it defines. */
  readonly members?: readonly Token[] | undefined;
  readonly enclosure: Enclosure;
}

export type Piece =
  | Chunk
  | {
      readonly kind: 'namespace';
      readonly path: readonly string[];
      readonly inline: boolean;
      readonly pieces: readonly Piece[];
    }
  | { readonly kind: 'using'; readonly tokens: readonly Token[]; readonly alias?: string | undefined }
  | { readonly kind: 'access'; readonly hidden: boolean };

const ACCESS = words('public protected private');
const AFTER_PARAMETERS = words('{ : ; = const noexcept -> override final try');

const TOP_LEVEL: Enclosure = { namespaces: [], isExternC: false };

/** The pieces at the top level of `tokens`. Give `className` for the body of a class. */
export function split(tokens: readonly Token[], className?: string, outer = TOP_LEVEL): Piece[] {
  const pieces: Piece[] = [];
  const linkageBlocks: { readonly end: number; readonly isExternC: boolean }[] = [];
  const find = (from: number, ...texts: string[]) => {
    while (from < tokens.length && !texts.includes(textAt(tokens, from))) from++;
    return from;
  };
  for (let i = 0; i < tokens.length;) {
    const first = textAt(tokens, i);
    const second = textAt(tokens, i + 1);
    while (i >= (linkageBlocks.at(-1)?.end ?? Infinity)) linkageBlocks.pop();
    const enclosure = { ...outer, isExternC: (linkageBlocks.at(-1) ?? outer).isExternC };
    if (first === ';' || first === '}' || at(tokens, i).kind === 'pragma') {
      i++;
    } else if (first === 'extern' && tokens[i + 1]?.kind === 'string' && textAt(tokens, i + 2) === '{') {
      linkageBlocks.push({ end: skipBrackets(tokens, i + 2), isExternC: second === '"C"' });
      i += 3;
    } else if (ACCESS.has(first) && second === ':') {
      pieces.push({ kind: 'access', hidden: first !== 'public' });
      i += 2;
    } else if (first === 'namespace' || (first === 'inline' && second === 'namespace')) {
      const stop = find(i, '{', ';');
      const end = textAt(tokens, stop) === '{' ? skipBrackets(tokens, stop) : stop + 1;
      const head = tokens.slice(find(i, 'namespace') + 1, stop);
      const path = head.filter((token) => token.kind === 'identifier').map((token) => token.text);
      const inline = first === 'inline' || path.length === 0;
      const namespaces = [...outer.namespaces, ...(path.length > 0 ? path : [''])];
      if (textAt(tokens, stop) === ';') pieces.push({ kind: 'using', tokens: tokens.slice(i, end), alias: second });
      else if (outer.namespaces.length >= LIMITS.nesting)
        refuse(at(tokens, i).location, `namespaces nest more than ${LIMITS.nesting} deep`, 'Flatten them.');
      else
        pieces.push({
          kind: 'namespace',
          path,
          inline,
          pieces: split(tokens.slice(stop + 1, end - 1), undefined, { ...enclosure, namespaces }),
        });
      i = end;
    } else if (first === 'using' && textAt(tokens, i + 2) !== '=') {
      const end = find(i, ';') + 1;
      const alias = second === 'namespace' ? undefined : usedName(tokens.slice(i, end - 1));
      pieces.push({ kind: 'using', tokens: tokens.slice(i, end), alias });
      i = end;
    } else if (className === undefined && isBareMacroCall(tokens, i)) {
      i = skipBrackets(tokens, i + 1);
    } else {
      const chunk = { ...readChunk(tokens, i, className), enclosure };
      pieces.push(chunk);
      i += chunk.tokens.length + (chunk.body?.length ?? 0);
    }
  }
  return pieces;
}

function usedName(tokens: readonly Token[]): string {
  const last = textAt(tokens, tokens.length - 1);
  if (textAt(tokens, tokens.length - 2) === 'operator') return `operator${last}`;
  return textAt(tokens, tokens.length - 3) === last && tokens.length === 4 ? CONSTRUCTOR : last;
}

/** `REGISTER(x)` with no semicolon, where the macro's header is missing. */
function isBareMacroCall(tokens: readonly Token[], start: number): boolean {
  if (!isIdentifierAt(tokens, start) || textAt(tokens, start + 1) !== '(') return false;
  if (pointerNameAt(tokens, start + 1) !== undefined) return false;
  return (
    !ATTRIBUTES.has(textAt(tokens, start)) && !AFTER_PARAMETERS.has(textAt(tokens, skipBrackets(tokens, start + 1)))
  );
}

const isPlainName = (tokens: readonly Token[], index: number) =>
  isIdentifierAt(tokens, index) && !BUILTIN_TYPES.has(textAt(tokens, index)) && !MODIFIERS.has(textAt(tokens, index));

function readTemplateHeads(tokens: readonly Token[], start: number): { template: Chunk['template']; end: number } {
  let template: Chunk['template'] = 'none';
  let i = textAt(tokens, start) === 'extern' && textAt(tokens, start + 1) === 'template' ? start + 1 : start;
  while (textAt(tokens, i) === 'template') {
    if (textAt(tokens, i + 1) !== '<') return { template: 'instantiation', end: i + 1 };
    template = textAt(tokens, i + 2) === '>' ? 'specialization' : 'template';
    i = skipAngles(tokens, i + 1) ?? i + 2;
  }
  return { template, end: i };
}

/** The last name seen while scanning a declaration, which a following `(`, `=` or `;` shows to be the declared one. */
interface Candidate {
  readonly name: string;
  readonly start: number;
  readonly qualifier: string | undefined;
}

function readChunk(tokens: readonly Token[], start: number, className: string | undefined): Omit<Chunk, 'enclosure'> {
  const { template, end: afterHeads } = readTemplateHeads(tokens, start);
  const names: { name: string; category: Category }[] = [];
  const modifiers = new Set<string>();
  let candidate: Candidate | undefined;
  let qualifier: string | undefined;
  let members: Token[] | undefined;
  let typeKey: string | undefined;

  const declare = (category: Category) => {
    if (candidate) names.push({ name: candidate.name, category });
    qualifier ??= candidate?.qualifier;
    candidate = undefined;
  };
  const declareObject = () => declare(modifiers.has('typedef') ? 'alias' : 'variable');
  const see = (name: string, index: number) => {
    const before = textAt(tokens, index - 1) === '::' ? candidate : undefined;
    candidate = { name, start: before?.start ?? index, qualifier: before?.name };
  };
  const chunk = (end: number) =>
    ({
      kind: 'declaration',
      tokens: tokens.slice(start, end),
      names,
      qualifier,
      template,
      modifiers,
      members,
    }) as const;

  let i = afterHeads;
  while (i < tokens.length && textAt(tokens, i) !== ';' && textAt(tokens, i) !== '}') {
    const text = textAt(tokens, i);
    const pointerName = text === '(' ? pointerNameAt(tokens, i) : undefined;
    if (ATTRIBUTES.has(text) || text === 'static_assert') {
      i = textAt(tokens, i + 1) === '(' ? skipBrackets(tokens, i + 1) : i + 1;
    } else if (MODIFIERS.has(text) || text === 'using') {
      modifiers.add(text === 'using' ? 'typedef' : text);
      i++;
    } else if (CLASS_KEYS.has(text) || text === 'enum') {
      typeKey = typeKey === 'enum' ? 'enum class' : text;
      i++;
    } else if (typeKey && (text === '{' || text === ':')) {
      while (i < tokens.length && textAt(tokens, i) !== '{' && textAt(tokens, i) !== ';') i++;
      if (textAt(tokens, i) !== '{') break;
      const end = skipBrackets(tokens, i);
      const body = tokens.slice(i + 1, end - 1);
      declare(CLASS_KEYS.has(typeKey) ? 'class' : 'enum');
      if (typeKey === 'enum') for (const name of enumerators(body)) names.push({ name, category: 'enumerator' });
      if (CLASS_KEYS.has(typeKey)) members = body;
      [typeKey, i] = [undefined, end];
    } else if (text === 'operator') {
      const isCall = textAt(tokens, i + 1) === '(';
      const symbol = isCall ? '()' : textAt(tokens, i + 1) === '[' ? '[]' : textAt(tokens, i + 1);
      see(isIdentifierAt(tokens, i + 1) ? CONVERSION : `operator${symbol}`, i);
      for (i += isCall ? 3 : 2; i < tokens.length && textAt(tokens, i) !== '(';) i++;
    } else if (text === '~' && isIdentifierAt(tokens, i + 1)) {
      see(DESTRUCTOR, i);
      i += 2;
    } else if (isPlainName(tokens, i)) {
      if (!isSpecifier(tokens, i)) see(text, i);
      i = (textAt(tokens, i + 1) === '<' ? skipAngles(tokens, i + 1) : undefined) ?? i + 1;
    } else if (pointerName !== undefined) {
      see(textAt(tokens, pointerName), pointerName);
      declareObject();
      i = skipBrackets(tokens, i);
    } else if (text === '(' && candidate && !modifiers.has('typedef') && startsParameters(tokens, i + 1)) {
      const nameIndex = candidate.start - start;
      if (candidate.name === (candidate.qualifier ?? className)) candidate = { ...candidate, name: CONSTRUCTOR };
      declare('function');
      const { head, end } = functionEnd(tokens, skipBrackets(tokens, i));
      return { ...chunk(head), nameIndex, body: end > head ? tokens.slice(head, end) : undefined };
    } else if (text === '=') {
      declareObject();
      i = skipInitializer(tokens, i, template !== 'none' || modifiers.has('typedef'));
    } else if (text === '[' && textAt(tokens, i + 1) === '[') {
      i = skipBrackets(tokens, i);
    } else {
      if (text === ',' || text === ':' || isOpener(text)) declareObject();
      i = isOpener(text) ? skipBrackets(tokens, i) : i + 1;
    }
  }
  // `struct A;` declares nothing that can be used, but `struct A a;` does.
  const isForward =
    typeKey !== undefined && candidate !== undefined && CLASS_KEYS.has(textAt(tokens, candidate.start - 1));
  if (!isForward) declareObject();
  else if (!modifiers.has('friend')) declare('class');
  return chunk(textAt(tokens, i) === ';' ? i + 1 : Math.max(i, start + 1));
}

/** Where the name is in `(*name)`, `(&name)` or `(Class::*name)`, given where the bracket is. */
function pointerNameAt(tokens: readonly Token[], bracket: number): number | undefined {
  const star = bracket + (textAt(tokens, bracket + 2) === '::' ? 3 : 1);
  return /^[*&]$/.test(textAt(tokens, star)) && isPlainName(tokens, star + 1) ? star + 1 : undefined;
}

const startsParameters = (tokens: readonly Token[], index: number) =>
  isIdentifierAt(tokens, index) || [')', '::', '[', '...'].includes(textAt(tokens, index));

function skipInitializer(tokens: readonly Token[], start: number, isSole: boolean): number {
  let i = start;
  while (i < tokens.length && textAt(tokens, i) !== ';' && (isSole || textAt(tokens, i) !== ',')) {
    const afterAngles = textAt(tokens, i) === '<' && isIdentifierAt(tokens, i - 1) ? skipAngles(tokens, i) : undefined;
    i = afterAngles ?? (isOpener(textAt(tokens, i)) ? skipBrackets(tokens, i) : i + 1);
  }
  return i;
}

function enumerators(body: readonly Token[]): string[] {
  const names: string[] = [];
  for (let i = 0; i < body.length; i = skipInitializer(body, i, false) + 1) names.push(textAt(body, i));
  return names;
}

/** From just after a function's parameters: where its head ends, and where its body does. */
function functionEnd(tokens: readonly Token[], start: number): { head: number; end: number } {
  let inInitializers = false;
  for (let i = start; i < tokens.length;) {
    const text = textAt(tokens, i);
    if (text === ';') return { head: i + 1, end: i + 1 };
    const initializesMember = inInitializers && (isIdentifierAt(tokens, i - 1) || textAt(tokens, i - 1) === '>');
    if (text === '{' && !initializesMember) return { head: i, end: skipBrackets(tokens, i) };
    inInitializers ||= text === ':';
    i = isOpener(text) ? skipBrackets(tokens, i) : i + 1;
  }
  return { head: tokens.length, end: tokens.length };
}
