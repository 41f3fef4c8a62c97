import { at, reject, type Diagnostic, type Location } from '@kerngrad/ir';
import { evaluateCondition, type Questions } from './condition';
import { normalizeText } from './decode';
import { createExpander, expandAll } from './expand';
import { createHeaderSearch, isBuiltInHeader, normalizePath, parseHeaderName, type HeaderName } from './headers';
import { createLexer, tokenize, type Lexer } from './lexer';
import { enforce } from './limits';
import { macroName, parseMacro } from './macro';
import { createMacroTable } from './macro-table';
import { sourceOf, spell, unquote, withOperatorSymbol, type SourceFile, type Token, type TokenSource } from './token';

export interface PreprocessOptions {
  readonly includeDirs?: readonly string[] | undefined;
  /** By name, which may have a parameter list: `{ N: '3', 'SQ(x)': 'x * x' }`. */
  readonly defines?: Readonly<Record<string, string>> | undefined;
  /** Gives nothing where there is no such file. */
  readonly readFile?: ((path: string) => string | undefined) | undefined;
  readonly warn?: ((diagnostic: Diagnostic) => void) | undefined;
}

export interface MissingHeader extends HeaderName {
  readonly location: Location;
}

export interface Preprocessed {
  readonly tokens: Token[];
  /** The headers that were not opened, the toolkit's and the standard ones among them. */
  readonly missingHeaders: MissingHeader[];
  /** Every macro that the files or the flags defined. */
  readonly macroNames: string[];
  /** The files that were read, the source first, with their line ends normalised. */
  readonly files: SourceFile[];
}

interface Conditional {
  readonly opening: Token;
  /** `waiting` for a true branch, `taking` it, or `done`, as is all of a conditional inside skipped text. */
  progress: 'waiting' | 'taking' | 'done';
  hasElse?: boolean;
}

interface OpenFile {
  readonly path: string;
  readonly lexer: Lexer;
  readonly conditionals: Conditional[];
  /** How many lines stood outside every conditional, counting each `#if`, `#elif` and `#else` there. */
  outerLines: number;
  /** The macro of an `#ifndef` on the first line. */
  guard?: string | undefined;
}

const OPENERS = ['if', 'ifdef', 'ifndef'];
const ALTERNATIVES = ['elif', 'elifdef', 'elifndef', 'else'];

export function preprocess(source: SourceFile, options: PreprocessOptions = {}): Preprocessed {
  const table = createMacroTable(options.defines ?? {});
  const search = createHeaderSearch(options.includeDirs ?? [], options.readFile ?? (() => undefined));
  const expand = (tokens: readonly Token[]) => expandAll(tokens, table.state);
  const stack: OpenFile[] = [];
  const files = new Map<string, SourceFile>();
  const missingHeaders: MissingHeader[] = [];
  const onceOnly = new Set<string>();
  const guards = new Map<string, string>();
  let [characters, includes, hasWarned] = [0, 0, false];

  function open(file: SourceFile, location: Location): void {
    const path = normalizePath(file.path);
    const guard = guards.get(path);
    if (onceOnly.has(path) || (guard !== undefined && table.isDefined(guard))) return;
    enforce('includeDepth', stack.length, location);
    enforce('characters', (characters += file.text.length), location);
    if (!files.has(path)) files.set(path, file);
    stack.push({ path, lexer: createLexer(file), conditionals: [], outerLines: 0 });
  }

  function close({ path, conditionals: [unclosed], guard, outerLines }: OpenFile): void {
    if (unclosed) reject(unclosed.opening.location, `this #${unclosed.opening.text} has no #endif`);
    if (guard !== undefined && outerLines === 1) guards.set(path, guard);
    stack.pop();
  }

  function findHeader(operand: readonly Token[], directive: Token): [HeaderName, SourceFile | undefined] {
    const header = parseHeaderName(operand, directive, () => expand(operand));
    return [header, search(header, at(stack, -1).path, directive.text.endsWith('_next'))];
  }

  function include(directive: Token, operand: readonly Token[]): void {
    const { location } = operand[0] ?? directive;
    enforce('includes', ++includes, location);
    const [header, file] = findHeader(operand, directive);
    if (file) return open(file, location);
    table.noteHeader(header.name);
    missingHeaders.push({ ...header, location });
  }

  /** A macro from a header that we lack could choose other code than the user's compiler does, so say so, once. */
  function doubt(name: Token): void {
    if (hasWarned || name.text.startsWith('_')) return;
    const header = missingHeaders.find((each) => !each.system && !isBuiltInHeader(each));
    if (!header) return;
    hasWarned = true;
    options.warn?.({
      severity: 'warning',
      message: `'${name.text}' is taken as undefined, but the missing header "${header.name}" may define it`,
      location: name.location,
      remedy: `name the header's folder with -I, or set the macro with -D ${name.text}=VALUE`,
    });
  }

  const questions: Questions = {
    isDefined(name) {
      if (!table.isDefined(name.text)) doubt(name);
      return table.isDefined(name.text);
    },
    hasHeader(operand, query) {
      const [header, file] = findHeader(operand, query);
      return file !== undefined || isBuiltInHeader(header);
    },
    onUnknown(name, isCalled) {
      if (isCalled && missingHeaders.every(isBuiltInHeader)) {
        reject(name.location, `'${name.text}' is not a function-like macro`, 'define it before this line, or with -D');
      }
      doubt(name);
    },
  };

  function holds(directive: Token, operand: readonly Token[]): boolean {
    if (directive.text === 'else') return true;
    // `#ifndef` mostly guards a header or a default, which deserves no warning.
    if (directive.text.endsWith('ndef')) return !table.isDefined(macroName(directive, operand).text);
    if (directive.text.endsWith('def')) return questions.isDefined(macroName(directive, operand));
    return evaluateCondition(directive, createExpander(sourceOf(operand), table.state), questions);
  }

  const isSkipping = ({ conditionals }: OpenFile) => (conditionals.at(-1)?.progress ?? 'taking') !== 'taking';

  function branch(file: OpenFile, directive: Token, operand: readonly Token[]): void {
    if (OPENERS.includes(directive.text)) {
      if (file.outerLines === 1 && file.conditionals.length === 0 && directive.text === 'ifndef') {
        file.guard = operand[0]?.text;
      }
      file.conditionals.push({ opening: directive, progress: isSkipping(file) ? 'done' : 'waiting' });
    } else if (file.conditionals.length === 1) file.outerLines++;
    const conditional = file.conditionals.at(-1) ?? reject(directive.location, `#${directive.text} without #if`);
    if (conditional.hasElse) reject(directive.location, `#${directive.text} after #else`);
    conditional.hasElse = directive.text === 'else';
    if (conditional.progress !== 'waiting') conditional.progress = 'done';
    else if (holds(directive, operand)) conditional.progress = 'taking';
  }

  function renumber({ lexer }: OpenFile, directive: Token, [line, name]: readonly Token[]): void {
    if (!line || !/^\d{1,10}$/.test(line.text)) reject(directive.location, 'a line marker needs a line number');
    lexer.renumber(Number(line.text), name?.kind === 'string' ? unquote(name) : undefined);
  }

  /** Obeys the preprocessor's own pragmas, and gives a token for any other. */
  function pragma(operand: readonly Token[], location: Location): Token[] {
    const [first, , argument] = operand;
    if (first?.text === 'once') onceOnly.add(stack.at(-1)?.path ?? '');
    else if (first?.text === 'push_macro' && argument) table.push(unquote(argument));
    else if (first?.text === 'pop_macro' && argument) table.pop(unquote(argument));
    else if (first) {
      const text = spell(first.text === 'unroll' ? [first, ...expand(operand.slice(1))] : operand);
      return [{ kind: 'pragma', text, location, spaceBefore: true }];
    }
    return [];
  }

  /** Obeys a line that starts with `#`, and gives the tokens that it leaves. */
  function obey(file: OpenFile, line: readonly Token[]): Token[] {
    const [, directive, ...operand] = line;
    if (!directive) return [];
    const { text, location } = directive;
    if (OPENERS.includes(text) || ALTERNATIVES.includes(text)) branch(file, directive, operand);
    else if (text === 'endif') {
      if (!file.conditionals.pop()) reject(location, '#endif without #if');
    } else if (isSkipping(file)) return [];
    else if (text === 'define') table.define(parseMacro(directive, operand));
    else if (text === 'undef') table.undefine(macroName(directive, operand).text);
    else if (text === 'include' || text === 'include_next') include(directive, operand);
    else if (text === 'pragma') return pragma(operand, at(line, 0).location);
    else if (text === 'line') renumber(file, directive, expand(operand));
    else if (directive.kind === 'number') renumber(file, directive, line.slice(1));
    else if (text === 'error') {
      reject(location, `#error ${spell(operand)}`, 'give the -D and -I flags that you compile this file with');
    } else if (text !== 'warning' && text !== 'ident') reject(location, `'#${text}' is not a preprocessor directive`);
    return [];
  }

  let restOfLine: TokenSource = sourceOf([]);
  function nextInFiles(): Token | undefined {
    for (let token = restOfLine(); ; token = restOfLine()) {
      const file = token ? undefined : stack.at(-1);
      if (!file) return token;
      const line = file.lexer.nextLine();
      if (!line) {
        close(file);
        continue;
      }
      if (file.conditionals.length === 0) file.outerLines++;
      if (line[0]?.text === '#') restOfLine = sourceOf(obey(file, line));
      else if (!isSkipping(file)) restOfLine = sourceOf(line);
    }
  }

  function pragmaOperator({ location }: Token, next: TokenSource): Token[] {
    const [opening, literal, closing] = [next(), next(), next()];
    if (opening?.text !== '(' || literal?.kind !== 'string' || closing?.text !== ')') {
      reject(location, '_Pragma takes one string in parentheses');
    }
    const operand = tokenize({ path: location.file, text: unquote(literal) }).map((token) => ({ ...token, location }));
    return pragma(operand, location);
  }

  open({ path: source.path, text: normalizeText(source.text) }, { file: source.path, line: 1, column: 1 });
  const tokens: Token[] = [];
  const { next } = createExpander(nextInFiles, table.state);
  let held: Token | undefined;
  for (let token = next(); token; token = held ?? next()) {
    held = undefined;
    if (token.text === '_Pragma') tokens.push(...pragmaOperator(token, next));
    else if (token.text === 'pragma' && tokens.at(-1)?.text === '#') {
      // nvcc preprocesses twice, so a macro may expand to a pragma. It then has the rest of its line.
      tokens.pop();
      const operand: Token[] = [];
      for (held = next(); held?.location.line === token.location.line; held = next()) operand.push(held);
      tokens.push(...pragma(operand, token.location));
    } else tokens.push(withOperatorSymbol(token));
  }
  return { tokens, missingHeaders, macroNames: table.userNames(), files: [...files.values()] };
}
