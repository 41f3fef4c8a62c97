import { at, CompileError, misuse } from '@kerngrad/ir';
import { QUERIES } from './condition';
import { DYNAMIC_MACROS, type MacroState } from './expand';
import { tokenize } from './lexer';
import { parseMacro, type Macro } from './macro';
import { HEADER_MACROS, PREDEFINED, TORCH_MACROS } from './predefined';

function parseDefinition([name, value]: readonly [string, string]): Macro {
  const tokens = tokenize({ path: '<command line>', text: `define ${name} ${value}` });
  return parseMacro(at(tokens, 0), tokens.slice(1));
}

function parseUserDefinition(definition: readonly [string, string]): Macro {
  try {
    return parseDefinition(definition);
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return misuse(`-D ${definition.join('=')}: ${error.message}`, 'write -D NAME or -D NAME=VALUE');
  }
}

/** The macros in force: the predefined ones, the command line's, and those that directives add. */
export function createMacroTable(defines: Readonly<Record<string, string>>) {
  const state: MacroState = { macros: new Map(), open: new Set(), work: 0, counter: 0 };
  const { macros } = state;
  const userNames = new Set<string>();
  const awaitedHeaders = new Map<Macro, readonly string[]>();
  const includedHeaders = new Set<string>();
  const pushed = new Map<string, (Macro | undefined)[]>();

  function define(macro: Macro): void {
    macros.set(macro.name, macro);
    userNames.add(macro.name);
  }

  for (const macro of Object.entries(PREDEFINED).map(parseDefinition)) macros.set(macro.name, macro);
  for (const { headers, definitions } of HEADER_MACROS) {
    for (const macro of Object.entries(definitions).map(parseDefinition)) {
      macros.set(macro.name, macro);
      awaitedHeaders.set(macro, headers);
    }
  }
  Object.entries(defines).map(parseUserDefinition).forEach(define);

  /** `assert` is built in. Under `NDEBUG` it is a macro, which does not even evaluate its argument. */
  const disabledAssert = parseDefinition(['assert(...)', '((void)0)']);
  function followNdebug(): void {
    if (macros.has('NDEBUG')) macros.set('assert', disabledAssert);
    else if (macros.get('assert') === disabledAssert) macros.delete('assert');
  }
  followNdebug();

  return {
    state,
    define,
    undefine: (name: string): void => void macros.delete(name),
    /** Every name that the user's files or flags ever defined. */
    userNames: (): string[] => [...userNames],

    /** Notes a header that was not opened. */
    noteHeader(name: string): void {
      includedHeaders.add(name);
      if (/(^|\/)(assert\.h|cassert)$/.test(name)) followNdebug();
      for (const macro of /^(torch|ATen|c10)\//.test(name) ? Object.entries(TORCH_MACROS).map(parseDefinition) : []) {
        if (macros.has(macro.name)) continue;
        macros.set(macro.name, macro);
        // Not every such header defines it, so the file's own fallback takes effect.
        awaitedHeaders.set(macro, []);
      }
    },

    isDefined(name: string): boolean {
      const macro = macros.get(name);
      if (!macro) return DYNAMIC_MACROS.has(name) || QUERIES.includes(name);
      return awaitedHeaders.get(macro)?.some((header) => includedHeaders.has(header)) ?? true;
    },

    push(name: string): void {
      const saved = pushed.get(name) ?? [];
      saved.push(macros.get(name));
      pushed.set(name, saved);
    },

    pop(name: string): void {
      const saved = pushed.get(name);
      if (!saved?.length) return;
      const macro = saved.pop();
      if (macro) macros.set(name, macro);
      else macros.delete(name);
    },
  };
}
