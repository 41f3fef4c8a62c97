// What the preprocessor decided, and from what. A position is an index into the tokens that it gave.
import type { Location } from '@kerngrad/ir';
import type { HeaderName, MissingHeader } from './headers';
import type { Macro } from './macro';
import type { Token } from './token';

/** What a name means from one `#define` or `#undef` to the next. */
export interface Binding {
  readonly name: string;
  /** None while the name is undefined. */
  readonly macro?: Macro | undefined;
  /**
   * `default` is how the compiler and its headers leave the name, defined or not. `flag` covers `--include`. A `setting`
   * is one word or none, in a header that `-I` found, and so another `-I` may give it another value.
   */
  readonly origin: 'default' | 'flag' | 'setting' | 'source';
  /** The `#define` or `#undef` that made it. */
  readonly directive?: Token | undefined;
  /** It expands, but does not count as defined, so that the source's own fallback takes effect. */
  readonly isTentative?: boolean | undefined;
}

export interface HeaderQuery extends HeaderName {
  readonly exists: boolean;
  /** It is a file of the project's, and not one that we know to be installed. */
  readonly isFound: boolean;
}

/** One `#if`, `#ifdef`, `#ifndef` or `#elif` that was evaluated. */
export interface Condition {
  readonly directive: Token;
  /** As an `#if` would have it. */
  readonly expression: readonly Token[];
  readonly holds: boolean;
  /** Every name that it read, directly or through a macro. */
  readonly bindings: ReadonlyMap<string, Binding>;
  /** The headers that it asked for with `__has_include`. */
  readonly headers: readonly HeaderQuery[];
  /** A header before it that was not found, and that may define anything. */
  readonly missingHeader: HeaderName | undefined;
}

/** From an `#if` to its `#endif`, outside skipped text. */
export interface Conditional {
  readonly parent: Conditional | undefined;
  readonly conditions: Condition[];
  readonly start: number;
  end: number;
  /** The unexpanded lines of the branch that was taken, without those of inner conditionals. */
  readonly taken: (readonly Token[])[];
  /** The lines of the other branches, and of the headers that they would include. */
  readonly skipped: (readonly Token[])[];
  hasAlternative: boolean;
  /** The macro for which it is an include guard. */
  guard?: string;
}

/** A `#define` or an `#undef` inside a conditional, taken or not. */
export interface Edit {
  readonly conditional: Conditional;
  readonly position: number;
  readonly directive: Token;
  readonly operand: readonly Token[];
  /** For one that was skipped: what the name went on meaning. */
  readonly spared: Binding | undefined;
}

/** A run of tokens that came out of macros. It is empty where they expanded to nothing. */
export interface Expansion {
  readonly bindings: Set<Binding>;
  readonly start: number;
  end: number;
}

/** An `assert` under `NDEBUG`. */
export interface DroppedAssert {
  readonly argument: readonly Token[];
  readonly position: number;
}

/** A place where another build could begin or end a `#pragma pack`. */
export interface Repacking {
  readonly position: number;
  /** The conditional that holds a pragma, taken or not. */
  readonly conditional?: Conditional | undefined;
  /** A header of the project's that was not found. */
  readonly missingHeader?: MissingHeader | undefined;
}

export interface Trace {
  readonly conditionals: readonly Conditional[];
  /** By the macro's name. */
  readonly edits: ReadonlyMap<string, readonly Edit[]>;
  readonly expansions: readonly Expansion[];
  /** The macros that named a header, as in `#include MODEL`, and where. */
  readonly headerChoices: ReadonlyMap<Binding, Location>;
  readonly droppedAsserts: readonly DroppedAssert[];
  /** The source's macros that were in force at a missing header of the project's, which could redefine them. */
  readonly exposed: ReadonlySet<Binding>;
  readonly repackings: readonly Repacking[];
  /** The `#pragma pack` that is in force after the source. */
  readonly finalPacking: number | undefined;
  /** What a name means after the source, where the output is compiled. */
  readonly finalBinding: (name: string) => Binding;
}
