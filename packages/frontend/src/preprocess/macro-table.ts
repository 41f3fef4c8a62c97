import { at, CompileError, usageError } from '@kerngrad/ir';
import { architectureMacros, DEFAULT_ARCHITECTURE } from './architecture';
import { KEYWORD_MACROS, OTHER_COMPILERS } from './compiler';
import { QUERIES } from './condition';
import { DYNAMIC_MACROS } from './expand';
import { isOfNvcc, wavefrontOf } from './hip';
import { tokenize } from './lexer';
import { parseMacro, type Definitions, type Macro } from './macro';
import { HEADER_MACROS, PREDEFINED } from './predefined';
import type { Token } from './token';
import type { Binding } from './trace';

export interface MacroOptions {
  /** By name, which may have a parameter list: `{ N: '3', 'SQ(x)': 'x * x' }`. */
  readonly defines?: Definitions | undefined;
  /** Macros to take as undefined, whether the compiler or `defines` has them. */
  readonly undefines?: readonly string[] | undefined;
  /** What the source is read for, as nvcc or hipcc names it. By default, `sm_90`. */
  readonly arch?: string | undefined;
}

function parseDefinition([name, value]: readonly [string, string]): Macro {
  const tokens = tokenize({ path: '<command line>', text: `define ${name} ${value}` });
  return parseMacro(at(tokens, 0), tokens.slice(1));
}

function parseUserDefinition(definition: readonly [string, string]): Macro {
  try {
    return parseDefinition(definition);
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return usageError(`-D ${definition.join('=')}: ${error.message}`, 'write -D NAME or -D NAME=VALUE');
  }
}

const nameOf = (signature: string): string => signature.replace(/\(.*/, '');

const byName = (definitions: Definitions) =>
  new Map(Object.entries(definitions).map((definition) => [nameOf(definition[0]), definition]));

const ALWAYS = byName(PREDEFINED);
const OF_HEADERS = byName(Object.assign({}, ...HEADER_MACROS.map(({ definitions }) => definitions)));
/** These expand in code even before their header, since one that we have not opened may have included it. */
const EXPECTED = byName(
  Object.assign({}, ...HEADER_MACROS.map(({ definitions, isExpected }) => (isExpected ? definitions : {}))),
);

/** `assert` is built in. Under `NDEBUG` it is a macro, which does not even evaluate its argument. */
const DISABLED_ASSERT = parseDefinition(['assert(...)', '((void)0)']);

const isBuiltIn = (name: string): boolean =>
  DYNAMIC_MACROS.has(name) || QUERIES.includes(name) || KEYWORD_MACROS.includes(name);

/** Whether a compiler or its headers define this name, rather than a project. */
export const isToolchainMacro = (name: string): boolean =>
  ALWAYS.has(name) || OF_HEADERS.has(name) || isBuiltIn(name) || OTHER_COMPILERS.test(name);

/** The library's own body for one of its macros. */
export const libraryBody = (name: string): string | undefined => (ALWAYS.get(name) ?? OF_HEADERS.get(name))?.[1];

export const isDefined = ({ name, macro, origin, isTentative }: Binding): boolean =>
  macro ? !isTentative : origin === 'default' && isBuiltIn(name);

/** The macros in force: the predefined ones, the command line's, and those that directives add. */
export function createMacroTable({ defines = {}, undefines = [], arch = DEFAULT_ARCHITECTURE }: MacroOptions) {
  const bindings = new Map<string, Binding>();
  const userNames = new Set<string>();
  const pushed = new Map<string, Binding[]>();
  const expected = new Map<string, Macro>();
  const wavefront = wavefrontOf(arch);
  const ofArchitecture = byName(architectureMacros(arch));

  function bind(binding: Binding): Binding {
    bindings.set(binding.name, binding);
    if (binding.macro && binding.origin !== 'default') userNames.add(binding.name);
    return binding;
  }

  /** The same object for as long as the name keeps its meaning. */
  function bindingOf(name: string): Binding {
    const known = bindings.get(name);
    if (known) return known;
    const definition = ofArchitecture.get(name) ?? (wavefront && isOfNvcc(name) ? undefined : ALWAYS.get(name));
    return bind({ name, macro: definition && parseDefinition(definition), origin: 'default' });
  }

  function expectedMacro(name: string): Macro | undefined {
    const definition = EXPECTED.get(name);
    if (definition && !expected.has(name)) expected.set(name, parseDefinition(definition));
    return expected.get(name);
  }

  function followNdebug(): void {
    if (bindingOf('assert').origin === 'flag') return;
    bind({ name: 'assert', macro: bindingOf('NDEBUG').macro && DISABLED_ASSERT, origin: 'default' });
  }

  for (const macro of Object.entries(defines).map(parseUserDefinition))
    bind({ name: macro.name, macro, origin: 'flag' });
  for (const name of undefines) bind({ name, origin: 'flag' });
  followNdebug();

  return {
    wavefront,
    bindingOf,
    define: (macro: Macro, origin: Binding['origin'], directive: Token): void =>
      void bind({ name: macro.name, macro, origin, directive }),
    undefine: (name: string, directive: Token): void => void bind({ name, origin: 'source', directive }),
    /** Every name that the user's files or flags ever defined. */
    userNames: (): string[] => [...userNames],

    /** What a name expands to, taking the standard headers as included. */
    macroInCode(name: string): Macro | undefined {
      const { macro, origin } = bindingOf(name);
      return macro ?? (origin === 'default' ? expectedMacro(name) : undefined);
    },

    /** Defines the macros of a header that was not opened. */
    noteHeader(header: string): void {
      if (/(^|\/)(assert\.h|cassert)$/.test(header)) followNdebug();
      for (const { definitions, isTentative } of HEADER_MACROS.filter(({ headers }) => headers.test(header))) {
        for (const [name, definition] of byName(definitions)) {
          if (!bindingOf(name).macro)
            bind({ name, macro: parseDefinition(definition), origin: 'default', isTentative });
        }
      }
    },

    push: (name: string): void => void pushed.set(name, [...(pushed.get(name) ?? []), bindingOf(name)]),

    pop(name: string): void {
      const saved = pushed.get(name)?.pop();
      if (saved) bind(saved);
    },
  };
}

export type MacroTable = ReturnType<typeof createMacroTable>;
