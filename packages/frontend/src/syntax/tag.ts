// C++ cannot be parsed without knowing which names are types and templates: `(a)-b`, `a*b;` and `f(a<b,c>(d))` each
// have two readings. This pass decides, from the enclosing scope and from the declarations that it passes on its way.
// Lowering looks every name up again, so a wrong decision here ends in a diagnostic and never in another meaning.
import { at, refuse } from '@kerngrad/ir';
import { CudaParser } from '../generated/CudaParser';
import { LIMITS, refuseDeepOperators } from '../limits';
import type { Token } from '../preprocess';
import { assemblyAt } from './assembly';
import { normalizeAttributes } from './attributes';
import { isSpecifier } from './specifiers';
import { formAt } from './statement-forms';
import {
  BUILTIN_TYPES,
  CLASS_KEYS,
  MODIFIERS,
  isCloser,
  isIdentifierAt,
  isOpener,
  skipAngles,
  skipBrackets,
  textAt,
  words,
} from './tokens';

export type NameKind = 'type' | 'template' | 'value' | 'namespace';

export interface Names {
  /** What a name means in the enclosing scope, given its parts without their template arguments. */
  classify(path: readonly string[]): NameKind | undefined;
  /** What a name after `.`, `->` or `Class::` means in the classes that have such a member. */
  classifyMember(name: string): NameKind | undefined;
}

export interface Tagged {
  readonly type: number;
  readonly token: Token;
  /** For a class body, what is between its braces. */
  readonly inner?: readonly Token[];
}

const LITERALS = new Map(CudaParser.literalNames.flatMap((name, type) => (name ? [[name.slice(1, -1), type]] : [])));
const KINDS: Partial<Record<Token['kind'], number>> = {
  identifier: CudaParser.Identifier,
  number: CudaParser.Number,
  string: CudaParser.String,
  char: CudaParser.Character,
  pragma: CudaParser.Pragma,
};
const IGNORED = words('__maxnreg__ __cluster_dims__ noexcept');
const UNSUPPORTED = words('asm __asm__ __asm new delete throw dynamic_cast typeid');
const BEFORE_ANGLES = words('template static_cast reinterpret_cast const_cast');
const PREFIXES = words('+ - ++ -- ! ~ * &');
const DECLARATOR_PREFIXES = words('* & &&');

function typeOf({ kind, text }: Token): number {
  if (kind !== 'identifier' && kind !== 'punctuator') return KINDS[kind] ?? CudaParser.Stray;
  if (BUILTIN_TYPES.has(text)) return CudaParser.BuiltinType;
  return MODIFIERS.has(text) ? CudaParser.Modifier : (LITERALS.get(text) ?? KINDS[kind] ?? CudaParser.Stray);
}

/** Drops what does not change what the code computes, and gives each keyword one spelling. */
function normalize(source: readonly Token[]): Token[] {
  const tokens = normalizeAttributes(source);
  const kept: Token[] = [];
  let prefixes = 0;
  for (let i = 0; i < tokens.length; i++) {
    const token = at(tokens, i);
    prefixes = PREFIXES.has(token.text) ? prefixes + 1 : 0;
    if (prefixes > LIMITS.operatorDepth) refuseDeepOperators(token.location);
    const assembly = assemblyAt(tokens, i);
    if (assembly) {
      kept.push(...assembly.call);
      i = assembly.end - 1;
    } else if (IGNORED.has(token.text) || isSpecifier(tokens, i)) {
      if (textAt(tokens, i + 1) === '(') i = skipBrackets(tokens, i + 1) - 1;
    } else if (token.kind !== 'string' || textAt(tokens, i - 1) !== 'extern') {
      kept.push(token.text === '__alignof__' ? { ...token, text: 'alignof' } : token);
    }
  }
  return kept;
}

/** `functionName` is the first token of the name that a function's declaration declares. */
export function tag(source: readonly Token[], names: Names, functionName?: Token): Tagged[] {
  const tokens = normalize(source);
  const tagged: Tagged[] = [];
  const blocks = [new Map<string, NameKind>()];
  const aliases = new Map<string, readonly string[]>();
  const directives: (readonly string[])[] = [];
  let i = 0;
  let depth = 0;
  let parametersEnd = 0;

  const peek = (ahead = 0) => textAt(tokens, i + ahead);
  const isNameAt = (index: number) =>
    isIdentifierAt(tokens, index) && typeOf(at(tokens, index)) === CudaParser.Identifier;
  const startsWithDecltype = () => peek() === 'decltype' && textAt(tokens, skipBrackets(tokens, i + 1)) === '::';
  const emit = (type = formAt(tokens, i) ?? typeOf(at(tokens, i))) =>
    void tagged.push({ type, token: at(tokens, i++) });
  const declare = (kind: NameKind) => {
    at(blocks, -1).set(peek(), kind);
    emit();
  };

  function classify(path: readonly string[], isMember: boolean): NameKind | undefined {
    const local = blocks.findLast((block) => block.has(at(path, 0)))?.get(at(path, 0));
    if (isMember || (local && path.length > 1)) return names.classifyMember(at(path, -1));
    const whole = [...(aliases.get(at(path, 0)) ?? path.slice(0, 1)), ...path.slice(1)];
    const nominated = () => directives.map((prefix) => names.classify([...prefix, ...whole])).find(Boolean);
    return local ?? names.classify(whole) ?? nominated();
  }

  function angles(): void {
    emit(CudaParser.Open);
    sequence('template');
    const token = tokens[i];
    if (token?.text === '>') emit(CudaParser.Close);
    if (token?.text !== '>>') return;
    tagged.push({ type: CudaParser.Close, token: { ...token, text: '>' } });
    tokens[i] = { ...token, text: '>', spaceBefore: false };
  }

  /** For an unknown name: whether what follows looks like template arguments rather than a comparison. */
  function looksLikeArguments(isQualified: boolean): boolean {
    const end = skipAngles(tokens, i);
    if (end === undefined || tokens.slice(i, end).some(({ text }) => /^(&&|\|\||\?)$/.test(text))) return false;
    if (BUILTIN_TYPES.has(peek(1)) && /^[,>]/.test(peek(2))) return true;
    return (
      /^(\(|::|\{|\*|&|)$/.test(textAt(tokens, end)) ||
      isNameAt(end) ||
      (isQualified && /^[,;>)]/.test(textAt(tokens, end)))
    );
  }

  /** For a name that is a template in only some classes: `<N>()` and `<2, 3>(` make no sense as comparisons. */
  function looksLikeMethod(): boolean {
    const end = skipAngles(tokens, i);
    if (end === undefined || textAt(tokens, end) !== '(') return false;
    return textAt(tokens, end + 1) === ')' || tokens.slice(i + 1, end - 1).every(({ text }) => /^(\d+|,)$/.test(text));
  }

  function operatorName(): void {
    emit();
    if (peek() === '(' || peek() === '[') emit();
    if (!isIdentifierAt(tokens, i) && i < tokens.length) emit();
  }

  /** Passes a qualified name, and tells whether it is a type's. */
  function name(role: 'use' | 'type' | 'member' | 'declared'): boolean {
    const start = tagged.length;
    const first = at(tokens, i);
    const before = textAt(tokens, i - 1);
    const path: string[] = [];
    let kind: NameKind | undefined;
    const isMember = role === 'member' || startsWithDecltype();
    if (startsWithDecltype()) {
      emit(CudaParser.ScopeOf);
      brackets();
    }
    if (peek() === '::') emit();
    for (;;) {
      const isTemplate = peek() === 'template';
      if (isTemplate) i++;
      if (peek() === 'operator') {
        operatorName();
        return false;
      }
      if (!isNameAt(i)) return false;
      path.push(peek());
      kind = classify(path, isMember);
      emit();
      const isKnown = isTemplate || kind === 'template' || (kind === 'type' && role !== 'member');
      const isLikely = () =>
        !kind && (role === 'member' ? looksLikeMethod() : role === 'type' || looksLikeArguments(path.length > 1));
      if (peek() === '<' && (isKnown || role === 'declared' || isLikely())) {
        angles();
      }
      if (peek() !== '::') break;
      emit();
    }
    if (role === 'member' || role === 'declared') return false;
    const startsDeclaration = /^([;{}]|const|)$/.test(before);
    const startsParameter = !kind && depth === 2 && i < parametersEnd && /^([(,]|const)$/.test(before);
    const declaresPointer =
      !kind && startsDeclaration && DECLARATOR_PREFIXES.has(peek()) && isIdentifierAt(tokens, i + 1);
    const isType =
      role === 'type' || kind === 'type' || isNameAt(i) || peek() === '{' || declaresPointer || startsParameter;
    if (isType)
      tagged.splice(start, 0, {
        type: CudaParser.TypeMark,
        token: { ...first, text: before === 'typename' ? before : '' },
      });
    return isType;
  }

  /** Passes `struct A {...}`, `enum B {...}` or the `struct A` of `struct A a`. */
  function typeDefinition(): void {
    const isEnum = peek() === 'enum';
    let brace = i + 1;
    while (!/^([{;=,)*&]|)$/.test(textAt(tokens, brace)) && textAt(tokens, brace) !== ':') {
      const isAligned = textAt(tokens, brace) === 'alignas';
      brace = isAligned
        ? skipBrackets(tokens, brace + 1)
        : ((textAt(tokens, brace) === '<' ? skipAngles(tokens, brace) : undefined) ?? brace + 1);
      if (textAt(tokens, brace) === '(') break;
    }
    if (!/^[{:]$/.test(textAt(tokens, brace))) {
      if (++i < tokens.length) name('type');
      return;
    }
    emit();
    if (CLASS_KEYS.has(peek())) emit();
    while (peek() === 'alignas') {
      emit();
      brackets();
    }
    if (isNameAt(i)) {
      at(blocks, -1).set(peek(), 'type');
      name('declared');
    }
    while (i < tokens.length && peek() !== '{') {
      if (isNameAt(i) || peek() === '::') name('type');
      else emit();
    }
    if (i === tokens.length) return;
    if (isEnum) return brackets();
    const end = skipBrackets(tokens, i);
    const open = source.indexOf(at(tokens, i));
    const close = source.indexOf(at(tokens, end - 1));
    tagged.push({ type: CudaParser.ClassBody, token: at(tokens, i), inner: source.slice(open + 1, close) });
    i = end;
  }

  function brackets(): void {
    const isBlock = peek() === '{';
    const holdsStatements = isBlock || textAt(tokens, i - 1) === 'for';
    if (isBlock) blocks.push(new Map());
    emit();
    sequence(holdsStatements ? 'statements' : 'list');
    if (i < tokens.length) emit();
    if (isBlock) blocks.pop();
  }

  /** Just after the keyword of `using a::b;`, `using namespace a;` or `namespace a = b;`. */
  function noteUsing(keyword: string): void {
    let end = i;
    while (end < tokens.length && textAt(tokens, end) !== ';') end++;
    const path = tokens.slice(i, end).flatMap(({ kind, text }) => (kind === 'identifier' ? text : []));
    const [first, ...rest] = path;
    if (first === undefined || first === 'namespace') return;
    if (keyword === 'using') aliases.set(at(path, -1), path);
    else if (rest.length > 0 && peek(1) === '=') aliases.set(first, rest);
    else directives.push(path);
  }

  function unsupported(token: Token): void {
    tagged.push({ type: CudaParser.Unsupported, token });
    while (i < tokens.length && peek() !== ';' && !isCloser(peek()))
      i = isOpener(peek()) ? skipBrackets(tokens, i) : i + 1;
  }

  /** Passes tokens up to the bracket that closes the current one. */
  function sequence(context: 'statements' | 'list' | 'template'): void {
    if (++depth > LIMITS.nesting) {
      refuse(
        at(tokens, i - 1).location,
        `brackets nest more than ${LIMITS.nesting} deep`,
        'Split the code into functions.',
      );
    }
    let declares: NameKind = 'value';
    let inDeclaration = false;
    let afterType = false;
    while (i < tokens.length && !isCloser(peek()) && !(context === 'template' && /^>>?$/.test(peek()))) {
      const token = at(tokens, i);
      const { text } = token;
      const expectsDeclarator: boolean = afterType;
      afterType = false;
      if (token === functionName) {
        name('declared');
        parametersEnd = skipBrackets(tokens, i);
      } else if (expectsDeclarator && isNameAt(i + 2) && /^\([*&]\)[([]$/.test(text + peek(1) + peek(3) + peek(4))) {
        // The name in `T (*name)(...)` or `T (&name)[N]`. An empty modifier keeps that from being read as a cast.
        tagged.push({ type: CudaParser.Modifier, token: { ...token, text: '' } });
        emit();
        emit();
        declare(declares);
        emit();
      } else if (isNameAt(i) && expectsDeclarator && peek(1) !== '::' && peek(1) !== '<') {
        declare(declares);
        inDeclaration = true;
      } else if (UNSUPPORTED.has(text) && !(text === 'delete' && peek(1) === ';')) {
        unsupported(token);
      } else if (isNameAt(i) && peek(1) === '<<' && peek(2) === '<') {
        unsupported({ ...token, text: '<<<' });
      } else if (isNameAt(i) || text === '::' || text === 'operator' || startsWithDecltype()) {
        const isAliased = !expectsDeclarator && declares === 'type' && !inDeclaration;
        const isCounted = peek(-2) === '...' && peek(-3) === 'sizeof';
        afterType = name(expectsDeclarator || isCounted ? 'declared' : isAliased ? 'type' : 'use');
      } else if (context === 'template' && /^(typename|class)$/.test(text) && !/^(::|<)$/.test(peek(2))) {
        emit();
        if (peek() === '...') emit();
        if (isNameAt(i)) declare('type');
      } else if (text === 'typename') {
        afterType = ++i < tokens.length && name('type');
      } else if (CLASS_KEYS.has(text) || text === 'enum') {
        typeDefinition();
        afterType = true;
      } else if (isOpener(text)) {
        afterType = textAt(tokens, i - 1) === 'decltype';
        brackets();
      } else {
        emit();
        if (text === 'using' && peek(1) === '=') declare((declares = 'type'));
        else if (text === 'using' || text === 'namespace') noteUsing(text);
        else if (BEFORE_ANGLES.has(text) && peek() === '<') angles();
        else if (text === '.' && i < tokens.length) name('member');
        else if (text === '->' && i < tokens.length && !startsResultType()) name('member');
        else if (text === 'typedef') declares = 'type';
        else if (text === ';') [declares, inDeclaration] = ['value', false];
        const continuesType: boolean =
          expectsDeclarator && (MODIFIERS.has(text) || DECLARATOR_PREFIXES.has(text) || text === '...');
        afterType =
          BUILTIN_TYPES.has(text) || continuesType || (text === ',' && inDeclaration && context === 'statements');
      }
    }
    depth--;
  }

  /** Just after `->`: whether it introduces the result type of a function or a lambda rather than a member. */
  function startsResultType(): boolean {
    if (!/^(\)|const|mutable)$/.test(textAt(tokens, i - 2))) return false;
    return !isNameAt(i) || peek(1) === '::' || classify([peek()], false) === 'type';
  }

  while (i < tokens.length) {
    sequence(functionName ? 'list' : 'statements');
    if (i < tokens.length) emit();
  }
  return tagged;
}
