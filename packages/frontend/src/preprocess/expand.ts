import { at, invalid } from '@kerngrad/ir';
import { kindOfWhole } from './lexer';
import { enforce } from './limits';
import type { Macro, Part } from './macro';
import { drain, escapeText, sourceOf, joinTokens, type Token, type TokenSource } from './token';

/** What all expansion in one run shares. */
export interface MacroState {
  readonly macroNamed: (name: string) => Macro | undefined;
  readonly onExpand?: ((macro: Macro, args: readonly (readonly Token[])[]) => void) | undefined;
  /** The macros whose expansion is being read. */
  readonly open: Set<Macro>;
  work: number;
  counter: number;
}

export const createMacroState = (
  macroNamed: MacroState['macroNamed'],
  onExpand?: MacroState['onExpand'],
): MacroState => ({ macroNamed, onExpand, open: new Set(), work: 0, counter: 0 });

export interface Expander {
  readonly next: TokenSource;
  /** The next token as it stands, for the operand of `defined`. */
  readonly nextUnexpanded: TokenSource;
}

interface Invocation {
  readonly macro: Macro;
  readonly name: Token;
  readonly args: readonly (readonly Token[])[];
  readonly expanded: (index: number) => readonly Token[];
  readonly state: MacroState;
}

export const DYNAMIC_MACROS = new Map<string, (name: Token, state: MacroState) => Pick<Token, 'kind' | 'text'>>([
  ['__LINE__', ({ location }) => ({ kind: 'number', text: String(location.line) })],
  ['__FILE__', ({ location }) => ({ kind: 'string', text: `"${escapeText(location.file)}"` })],
  ['__COUNTER__', (_, state) => ({ kind: 'number', text: String(state.counter++) })],
]);

/** Long tokens cost more, since `#` and `##` can double a token's length at each level. */
function charge(state: MacroState, token: Token, name: Token): void {
  state.work += 1 + (token.text.length >> 4);
  enforce('expansion', state.work, name.location);
}

function stringify(tokens: readonly Token[], name: Token): Token {
  const text = joinTokens(tokens, ({ kind, text }) => (kind === 'string' || kind === 'char' ? escapeText(text) : text));
  return { kind: 'string', text: `"${text}"`, location: name.location, spaceBefore: false };
}

function paste(left: Token, right: Token, { location, text: macro }: Token): Token {
  const text = left.text + right.text;
  const kind = kindOfWhole(text);
  if (!kind) invalid(location, `macro '${macro}' pastes '${left.text}' and '${right.text}', which do not form a token`);
  return { kind, text, location, spaceBefore: left.spaceBefore };
}

function tokensOf(part: Part, besidePaste: boolean, call: Invocation): readonly Token[] {
  if (part.optional) return call.expanded(call.args.length - 1).length > 0 ? substitute(part.optional, call) : [];
  if (part.parameter < 0) return [{ ...part.token, location: call.name.location }];
  return besidePaste || part.stringified ? at(call.args, part.parameter) : call.expanded(part.parameter);
}

function substitute(parts: readonly Part[], call: Invocation): Token[] {
  const output: Token[] = [];
  // Whether `##` has a left operand, which an empty argument does not give it.
  let hasLeft = false;
  let spaceBefore = false;
  for (const [i, part] of parts.entries()) {
    const plain = tokensOf(part, part.pasted || parts[i + 1]?.pasted === true, call);
    const tokens = part.stringified ? [stringify(plain, call.name)] : plain;
    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no arguments.
    const afterComma =
      part.pasted && call.macro.variadic && part.parameter === call.args.length - 1 && parts[i - 1]?.token.text === ',';
    if (afterComma && tokens.length === 0) output.pop();
    spaceBefore ||= part.token.spaceBefore && !part.pasted;
    for (const [j, token] of tokens.entries()) {
      const left = j === 0 && part.pasted && hasLeft && !afterComma ? output.pop() : undefined;
      const placed = left ? paste(left, token, call.name) : j === 0 && !afterComma ? { ...token, spaceBefore } : token;
      charge(call.state, placed, call.name);
      output.push(placed);
      spaceBefore = false;
    }
    call.state.work++;
    hasLeft = tokens.length > 0 || (part.pasted && hasLeft && !afterComma);
  }
  return output;
}

/** Reads from after the opening parenthesis through the closing one. */
function collectArguments(macro: Macro, name: Token, next: TokenSource, state: MacroState): Token[][] {
  const expected = macro.parameters?.length ?? 0;
  const args: Token[][] = [[]];
  let depth = 0;
  for (let token = next(); token?.text !== ')' || depth > 0; token = next()) {
    if (!token) invalid(name.location, `the arguments of macro '${name.text}' never end`, "add the missing ')'");
    charge(state, token, name);
    depth += Number(token.text === '(') - Number(token.text === ')');
    if (token.text === ',' && depth === 0 && !(macro.variadic && args.length === expected)) args.push([]);
    else at(args, -1).push(token);
  }
  if (expected === 0 && args.length === 1 && at(args, 0).length === 0) return [];
  if (macro.variadic && args.length === expected - 1) args.push([]);
  if (args.length !== expected) {
    const count = macro.variadic ? `at least ${expected - 1}` : expected;
    const remedy = args.length > expected ? 'put parentheses around an argument that holds a comma' : undefined;
    invalid(name.location, `macro '${name.text}' takes ${count} argument(s) but is given ${args.length}`, remedy);
  }
  return args;
}

/** Expands the macros of `source` on demand. Only arguments recurse; rescanning uses a stack of its own. */
export function createExpander(source: TokenSource, state: MacroState, depth = 0): Expander {
  const pending: { readonly next: TokenSource; readonly macro?: Macro }[] = [];
  const macroOf = (token: Token) =>
    token.kind === 'identifier' && !token.frozen ? state.macroNamed(token.text) : undefined;

  function nextUnexpanded(): Token | undefined {
    while (pending.length > 0) {
      const top = at(pending, -1);
      const token = top.next();
      if (token) return freezeIfOpen(token);
      pending.pop();
      if (top.macro) state.open.delete(top.macro);
    }
    const token = source();
    return token && depth > 0 ? freezeIfOpen(token) : token;
  }

  function freezeIfOpen(token: Token): Token {
    const macro = macroOf(token);
    return macro && state.open.has(macro) ? { ...token, frozen: true } : token;
  }

  function acceptParenthesis(): boolean {
    const token = nextUnexpanded();
    if (token && token.text !== '(') pending.push({ next: sourceOf([token]) });
    return token?.text === '(';
  }

  function invoke(macro: Macro, name: Token): void {
    enforce('nesting', depth, name.location);
    const args = macro.parameters ? collectArguments(macro, name, nextUnexpanded, state) : [];
    state.onExpand?.(macro, args);
    const cache: Token[][] = [];
    const expanded = (index: number) => (cache[index] ??= expandAll(at(args, index), state, depth + 1));
    const tokens = substitute(macro.body, { macro, name, args, expanded, state });
    if (tokens[0]) tokens[0] = { ...tokens[0], spaceBefore: name.spaceBefore };
    charge(state, name, name);
    state.open.add(macro);
    pending.push({ next: sourceOf(tokens), macro });
  }

  function next(): Token | undefined {
    let spaceBefore = false;
    for (;;) {
      const read = nextUnexpanded();
      if (!read) return undefined;
      // A macro that expands to nothing leaves its space to the next token.
      const token: Token = spaceBefore && !read.spaceBefore ? { ...read, spaceBefore } : read;
      const macro = macroOf(token);
      if (!macro) {
        const dynamic = token.kind === 'identifier' ? DYNAMIC_MACROS.get(token.text) : undefined;
        return dynamic ? { ...token, ...dynamic(token, state) } : token;
      }
      if (macro.parameters && !acceptParenthesis()) return token;
      invoke(macro, token);
      spaceBefore = token.spaceBefore;
    }
  }

  return { next, nextUnexpanded };
}

export const expandAll = (tokens: readonly Token[], state: MacroState, depth = 0): Token[] =>
  drain(createExpander(sourceOf(tokens), state, depth).next);
