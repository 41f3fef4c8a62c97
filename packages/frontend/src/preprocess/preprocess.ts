import { at, usageError, invalid, type Location } from '@kerngrad/ir';
import { createConditionals, isConditionalDirective, type Branches } from './conditionals';
import { createExpander, createMacroState, expandAll } from './expand';
import { createHeaderSearch, isInstalledHeader, mayHoldSettings, normalizePath, parseHeaderName } from './headers';
import type { HeaderName, MissingHeader } from './headers';
import { createLexer, tokenize, type Lexer } from './lexer';
import { enforce } from './limits';
import { macroName, parseMacro, type Macro } from './macro';
import { createMacroTable, isDefined, isToolchainMacro, type MacroOptions } from './macro-table';
import { createPacking } from './packing';
import { normalizeText, sourceOf, joinTokens, unquote, withOperatorSymbol } from './token';
import type { SourceFile, Token, TokenSource } from './token';
import type { Binding, DroppedAssert, Expansion, Trace } from './trace';

export interface PreprocessOptions extends MacroOptions {
  readonly includeDirs?: readonly string[] | undefined;
  /** Headers to read before the source, from the current folder or else from `includeDirs`. */
  readonly includes?: readonly string[] | undefined;
  /** Gives a header's text, or nothing if there is no such file. Without it, no header is found. */
  readonly readFile?: ((path: string) => string | undefined) | undefined;
}

export interface Preprocessed {
  readonly tokens: Token[];
  /** The headers that were not opened, the toolkit's and the standard ones among them. */
  readonly missingHeaders: MissingHeader[];
  /** Every macro that the files or the flags defined. */
  readonly macroNames: string[];
  /** The files that were read, the source first, with their line ends normalised. */
  readonly files: SourceFile[];
  readonly trace: Trace;
  /** The lanes of a wavefront, if it was read for an AMD card. */
  readonly wavefront: number | undefined;
}

interface OpenFile {
  readonly path: string;
  readonly lexer: Lexer;
  readonly branches: Branches;
  /** It, or a file that includes it, was found in one of the include directories. */
  readonly isOnPath: boolean;
}

export function preprocess(source: SourceFile, options: PreprocessOptions = {}): Preprocessed {
  const table = createMacroTable(options);
  const search = createHeaderSearch(options.includeDirs ?? [], options.readFile ?? (() => undefined));
  const packing = createPacking();
  const tokens: Token[] = [];
  const stack: OpenFile[] = [];
  const files = new Map<string, SourceFile>();
  const missingHeaders: MissingHeader[] = [];
  const onceOnly = new Set<string>();
  const guards = new Map<string, string>();
  const forced = [...(options.includes ?? [])];
  const expansions: Expansion[] = [];
  const droppedAsserts: DroppedAssert[] = [];
  const headerChoices = new Map<Binding, Location>();
  const exposed = new Set<Binding>();
  let expansion: Expansion | undefined;
  /** Whether the headers of `--include` are behind us. */
  let hasBegun = false;
  let characters = 0;
  let includes = 0;

  const state = createMacroState(table.macroInCode, ({ name }, args) => {
    if (name === 'assert' && table.bindingOf(name).origin === 'default')
      droppedAsserts.push({ argument: args.flat(), position: tokens.length });
    if (!expansion) expansions.push((expansion = { bindings: new Set(), start: tokens.length, end: tokens.length }));
    expansion.bindings.add(table.bindingOf(name));
  });

  /** For the operand of a directive, which leaves no tokens of the program. */
  const directiveState = createMacroState(table.macroInCode);
  const expand = (operand: readonly Token[]) => expandAll(operand, directiveState);

  const conditionals = createConditionals({
    table,
    search,
    position: () => tokens.length,
    missingHeader: () =>
      missingHeaders.find(mayHoldSettings) ?? missingHeaders.find((each) => !isInstalledHeader(each)),
  });

  const { repackings } = conditionals.trace;

  function open(file: SourceFile, location: Location, isOnPath = false): void {
    const path = normalizePath(file.path);
    const guard = guards.get(path);
    if (onceOnly.has(path) || (guard !== undefined && isDefined(table.bindingOf(guard)))) return;
    enforce('includeDepth', stack.length, location);
    enforce('characters', (characters += file.text.length), location);
    if (!files.has(path)) files.set(path, file);
    stack.push({ path, lexer: createLexer(file), branches: conditionals.enterFile(path), isOnPath });
  }

  function close({ path, branches }: OpenFile): void {
    const guard = branches.finish();
    if (guard !== undefined) guards.set(path, guard);
    stack.pop();
  }

  function include(header: HeaderName, file: SourceFile | undefined, location: Location): void {
    enforce('includes', ++includes, location);
    const includer = at(stack, -1);
    const isBeside = !header.system && file?.path === normalizePath(`${includer.path}/../${header.name}`);
    if (file) return open(file, location, includer.isOnPath || !isBeside);
    table.noteHeader(header.name);
    const missingHeader = { ...header, location };
    missingHeaders.push(missingHeader);
    if (!mayHoldSettings(header)) return;
    repackings.push({ position: tokens.length, missingHeader });
    for (const binding of table.userNames().map(table.bindingOf)) if (binding.macro) exposed.add(binding);
  }

  function obeyInclude({ path }: OpenFile, directive: Token, operand: readonly Token[]): void {
    const choosing = createMacroState(table.macroInCode, ({ name }) =>
      headerChoices.set(table.bindingOf(name), directive.location),
    );
    const header = parseHeaderName(operand, directive, () => expandAll(operand, choosing));
    include(header, search(header, path, directive.text.endsWith('_next')), (operand[0] ?? directive).location);
  }

  function includeFirst(name: string): void {
    const header = { name, system: false };
    const file = search(header, 'here', false);
    if (!file && !isInstalledHeader(header)) {
      usageError(`cannot find '${name}', which --include names`, 'give its path, or its folder with -I');
    }
    include(header, file, { file: source.path, line: 1, column: 1 });
  }

  function renumber({ lexer }: OpenFile, directive: Token, [line, name]: readonly Token[]): void {
    if (!line || !/^\d{1,10}$/.test(line.text)) invalid(directive.location, 'a line marker needs a line number');
    lexer.renumber(Number(line.text), name?.kind === 'string' ? unquote(name) : undefined);
  }

  /** Obeys the preprocessor's own pragmas, and gives a token for any other. */
  function pragma(operand: readonly Token[], location: Location): Token[] {
    const [first, , argument] = operand;
    if (first?.text === 'once') onceOnly.add(stack.at(-1)?.path ?? '');
    else if (first?.text === 'pack') {
      packing.obey(operand.slice(1), location);
      repackings.push({ position: tokens.length });
    } else if (first?.text === 'push_macro' && argument) table.push(unquote(argument));
    else if (first?.text === 'pop_macro' && argument) table.pop(unquote(argument));
    else if (first) {
      const text = joinTokens(first.text === 'unroll' ? [first, ...expand(operand.slice(1))] : operand);
      return [{ kind: 'pragma', text, location, spaceBefore: true }];
    }
    return [];
  }

  function define({ isOnPath }: OpenFile, macro: Macro, directive: Token): void {
    const isSetting = isOnPath && !macro.parameters && macro.body.length <= 1 && !isToolchainMacro(macro.name);
    table.define(macro, !hasBegun ? 'flag' : isSetting ? 'setting' : 'source', directive);
  }

  /** Obeys a line that starts with `#`, and gives the tokens that it leaves. */
  function obey(file: OpenFile, line: readonly Token[]): Token[] {
    const [, directive, ...operand] = line;
    if (!directive) return [];
    const { text, location } = directive;
    if (isConditionalDirective(text)) file.branches.obey(directive, operand);
    else if (file.branches.isSkipping()) return [];
    else if (text === 'define') define(file, parseMacro(directive, operand), directive);
    else if (text === 'undef') table.undefine(macroName(directive, operand).text, directive);
    else if (text === 'include' || text === 'include_next') obeyInclude(file, directive, operand);
    else if (text === 'pragma') return pragma(operand, at(line, 0).location);
    else if (text === 'line') renumber(file, directive, expand(operand));
    else if (directive.kind === 'number') renumber(file, directive, line.slice(1));
    else if (text === 'error') {
      invalid(
        location,
        `#error ${joinTokens(operand)}`,
        'give the --arch, -D and -I flags that you compile this file with',
      );
    } else if (text !== 'warning' && text !== 'ident') invalid(location, `'#${text}' is not a preprocessor directive`);
    return [];
  }

  let restOfLine: TokenSource = sourceOf([]);
  function nextInFiles(): Token | undefined {
    for (let token = restOfLine(); ; token = restOfLine()) {
      const file = token ? undefined : stack.at(-1);
      if (!file) return token;
      const first = stack.length === 1 ? forced.shift() : undefined;
      if (first !== undefined) {
        includeFirst(first);
        continue;
      }
      hasBegun ||= stack.length === 1;
      const line = file.lexer.nextLine();
      if (!line) {
        close(file);
        continue;
      }
      file.branches.see(line);
      if (line[0]?.text === '#') restOfLine = sourceOf(obey(file, line));
      else if (!file.branches.isSkipping()) restOfLine = sourceOf(line);
    }
  }

  function emit(token: Token): void {
    const bytes = packing.current();
    tokens.push(bytes === undefined ? token : { ...token, packing: bytes });
    if (expansion && state.open.size > 0) expansion.end = tokens.length;
    else expansion = undefined;
  }

  function pragmaOperator({ location }: Token, next: TokenSource): Token[] {
    const opening = next();
    const literal = next();
    const closing = next();
    if (opening?.text !== '(' || literal?.kind !== 'string' || closing?.text !== ')') {
      invalid(location, '_Pragma takes one string in parentheses');
    }
    const operand = tokenize({ path: location.file, text: unquote(literal) }).map((token) => ({ ...token, location }));
    return pragma(operand, location);
  }

  open({ path: source.path, text: normalizeText(source.text) }, { file: source.path, line: 1, column: 1 });
  const { next } = createExpander(nextInFiles, state);
  let held: Token | undefined;
  for (let token = next(); token; token = held ?? next()) {
    held = undefined;
    if (token.text === '_Pragma') pragmaOperator(token, next).forEach(emit);
    else if (token.text === 'pragma' && tokens.at(-1)?.text === '#') {
      // nvcc preprocesses twice, so a macro may expand to a pragma. It then has the rest of its line.
      tokens.pop();
      const operand: Token[] = [];
      for (held = next(); held?.location.line === token.location.line; held = next()) operand.push(held);
      pragma(operand, token.location).forEach(emit);
    } else emit(withOperatorSymbol(token));
  }
  const trace = {
    ...conditionals.trace,
    expansions,
    headerChoices,
    droppedAsserts,
    exposed,
    finalPacking: packing.current(),
    finalBinding: table.bindingOf,
  };
  const { wavefront } = table;
  return { tokens, missingHeaders, macroNames: table.userNames(), files: [...files.values()], trace, wavefront };
}
