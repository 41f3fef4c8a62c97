// Follows `#if` and its kin through each file, and records what they read and what they skipped.
import { at, invalid } from '@kerngrad/ir';
import { evaluateCondition, type Questions } from './condition';
import { createExpander, createMacroState, expandAll } from './expand';
import { isInstalledHeader, parseHeaderName, type HeaderName, type HeaderSearch } from './headers';
import { createLexer, tokenize } from './lexer';
import { macroName } from './macro';
import { isDefined, type MacroTable } from './macro-table';
import { sourceOf, joinTokens, type Token } from './token';
import type { Binding, Condition, Conditional, Edit, HeaderQuery, Repacking } from './trace';

const OPENERS = ['if', 'ifdef', 'ifndef'];
const ALTERNATIVES = ['elif', 'elifdef', 'elifndef', 'else'];

export const isConditionalDirective = (name: string): boolean =>
  OPENERS.includes(name) || ALTERNATIVES.includes(name) || name === 'endif';

interface Surroundings {
  readonly table: MacroTable;
  readonly search: HeaderSearch;
  readonly position: () => number;
  readonly missingHeader: () => HeaderName | undefined;
}

/** The conditionals of one open file. */
export interface Branches {
  /** Is shown each line before it is obeyed. */
  see(line: readonly Token[]): void;
  obey(directive: Token, operand: readonly Token[]): void;
  isSkipping(): boolean;
  /** At the end of the file. Gives the macro whose definition would skip all of it. */
  finish(): string | undefined;
}

interface OpenConditional {
  readonly opening: Token;
  /** None inside skipped text. */
  readonly record: Conditional | undefined;
  /** `waiting` for a true branch, `taking` it, or `done`, as is all of a conditional inside skipped text. */
  progress: 'waiting' | 'taking' | 'done';
  hasElse?: boolean;
}

/** The operand of a directive as `#if` would have it. */
function expressionOf(directive: Token, operand: readonly Token[]): readonly Token[] {
  if (!directive.text.endsWith('def')) return operand;
  const { text, location } = macroName(directive, operand);
  const test = `${directive.text.endsWith('ndef') ? '!' : ''}defined(${text})`;
  return tokenize({ path: location.file, text: test }).map((token) => ({ ...token, location }));
}

/** The name, if all that the conditional asks is whether it is undefined. */
function testedAsUndefined({ conditions: [first], hasAlternative }: Conditional): string | undefined {
  return first && !hasAlternative ? /^! ?defined[ (]*(\w+)[ )]*$/.exec(joinTokens(first.expression))?.[1] : undefined;
}

export function createConditionals({ table, search, position, missingHeader }: Surroundings) {
  const conditionals: Conditional[] = [];
  const edits = new Map<string, Edit[]>();
  const repackings: Repacking[] = [];
  /** Those that are open and evaluated, over all files. */
  const enclosing: Conditional[] = [];
  const opened = new Set<string>();
  let bindings = new Map<string, Binding>();

  function read(name: string): Binding {
    bindings.set(name, table.bindingOf(name));
    return table.bindingOf(name);
  }

  const state = createMacroState((name) => read(name).macro ?? (missingHeader() && table.macroInCode(name)));

  function evaluate(directive: Token, operand: readonly Token[], path: string): Condition {
    const expression = expressionOf(directive, operand);
    const headers: HeaderQuery[] = [];
    const questions: Questions = {
      isDefined: ({ text }) => isDefined(read(text)),
      hasHeader(name, query) {
        const header = parseHeaderName(name, query, () => expandAll(name, state));
        const isFound = search(header, path, query.text.endsWith('_next')) !== undefined;
        const exists = isFound || isInstalledHeader(header);
        headers.push({ ...header, isFound, exists });
        return exists;
      },
      onUnknownCall({ text, location }) {
        if (!missingHeader())
          invalid(location, `'${text}' is not a function-like macro`, 'define it before this line, or with -D');
      },
    };
    bindings = new Map();
    const holds = evaluateCondition(directive, createExpander(sourceOf(expression), state), questions);
    return { directive, expression, holds, bindings, headers, missingHeader: missingHeader() };
  }

  function noteEdit(conditional: Conditional, [, directive, ...operand]: readonly Token[], isTaken: boolean): void {
    const name = operand[0]?.text;
    if (directive?.text === 'pragma' && name === 'pack') repackings.push({ conditional, position: position() });
    if (name === undefined || (directive?.text !== 'define' && directive?.text !== 'undef')) return;
    if (!edits.has(name)) edits.set(name, []);
    const spared = isTaken ? undefined : table.bindingOf(name);
    edits.get(name)?.push({ conditional, position: position(), directive, operand, spared });
  }

  /** Another build would read the headers that a skipped line names, so their lines count as skipped too. */
  function skip(conditional: Conditional, line: readonly Token[], path: string, visited?: Set<string>): void {
    if (line[0]?.text !== '#') return void conditional.skipped.push(line);
    noteEdit(conditional, line, false);
    const [, quoted, angled] = /^# ?include ?(?:"([^"]+)"|<([^>]+)>)/.exec(joinTokens(line)) ?? [];
    const name = quoted ?? angled;
    const file = name === undefined ? undefined : search({ name, system: quoted === undefined }, path, false);
    if (!file || opened.has(file.path) || visited?.has(file.path)) return;
    const seen = (visited ?? new Set<string>()).add(file.path);
    const lexer = createLexer(file);
    for (let inner = lexer.nextLine(); inner; inner = lexer.nextLine()) skip(conditional, inner, file.path, seen);
  }

  function enterFile(path: string): Branches {
    opened.add(path);
    const stack: OpenConditional[] = [];
    /** What stands outside every conditional of the file: conditionals, and nothing for any other line. */
    const outermost: (Conditional | undefined)[] = [];
    let lines = 0;
    const isSkipping = () => (stack.at(-1)?.progress ?? 'taking') !== 'taking';

    function begin(opening: Token): void {
      if (isSkipping()) return void stack.push({ opening, record: undefined, progress: 'done' });
      const start = position();
      const parent = enclosing.at(-1);
      const record = { parent, conditions: [], start, end: start, taken: [], skipped: [], hasAlternative: false };
      if (stack.length === 0) outermost.push(record);
      conditionals.push(record);
      enclosing.push(record);
      stack.push({ opening, record, progress: 'waiting' });
    }

    function end({ record }: OpenConditional): void {
      stack.pop();
      if (!record) return;
      record.end = position();
      enclosing.pop();
    }

    function branch(open: OpenConditional, directive: Token, operand: readonly Token[]): void {
      if (open.hasElse) invalid(directive.location, `#${directive.text} after #else`);
      open.hasElse = directive.text === 'else';
      if (open.record && directive !== open.opening) open.record.hasAlternative = true;
      if (open.progress !== 'waiting') open.progress = 'done';
      else if (open.hasElse) open.progress = 'taking';
      else {
        const condition = evaluate(directive, operand, path);
        open.record?.conditions.push(condition);
        if (condition.holds) open.progress = 'taking';
      }
    }

    return {
      isSkipping,

      see(line) {
        const directive = line[0]?.text === '#' ? (line[1]?.text ?? '') : undefined;
        if (directive !== undefined && isConditionalDirective(directive)) return;
        lines++;
        if (stack.length === 0 && joinTokens(line.slice(1)) !== 'pragma once') outermost.push(undefined);
        const conditional = enclosing.at(-1);
        if (!conditional) return;
        if (isSkipping()) skip(conditional, line, path);
        else if (directive === undefined) conditional.taken.push(line);
        else noteEdit(conditional, line, true);
      },

      obey(directive, operand) {
        if (OPENERS.includes(directive.text)) begin(directive);
        const open = stack.at(-1) ?? invalid(directive.location, `#${directive.text} without #if`);
        if (directive.text === 'endif') end(open);
        else branch(open, directive, operand);
      },

      finish() {
        if (stack.length > 0) {
          const { location, text } = at(stack, 0).opening;
          invalid(location, `this #${text} has no #endif`);
        }
        const whole = outermost.length === 1 ? outermost[0] : undefined;
        const name = whole && testedAsUndefined(whole);
        const body = name === undefined ? undefined : table.bindingOf(name).macro?.body;
        // Otherwise the file gives the macro a default.
        const isGuard = lines > 1 && body?.every(({ token }) => token.text === '1');
        if (whole && name !== undefined && isGuard) whole.guard = name;
        return name;
      },
    };
  }

  return { enterFile, trace: { conditionals, edits, repackings } };
}
