import type { Location } from '@kerngrad/ir';
import type { Token } from '../preprocess';

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly location: Location;
}

export interface NamePart {
  /** An operator's is `operator+` and the like, and that of every conversion function is `CONVERSION`. */
  readonly identifier: string;
  readonly arguments?: readonly TemplateArgumentSyntax[] | undefined;
  readonly convertsTo?: TypeSyntax | undefined;
  /** Set on the `decltype(x)` of `decltype(x)::y`. */
  readonly typeOf?: Expression | undefined;
}

export interface Name {
  readonly rooted: boolean;
  readonly qualifiers: readonly NamePart[];
  readonly last: NamePart;
  readonly text: string;
  readonly location: Location;
}

export const CONVERSION = 'operator T';
export const CONSTRUCTOR = 'constructor T';
export const DESTRUCTOR = 'destructor T';

export const simpleName = (identifier: string, location: Location): Name => ({
  rooted: false,
  qualifiers: [],
  last: { identifier },
  text: identifier,
  location,
});

/** The identifier that is all of `name`, if it has no qualifiers or arguments. */
export const soleIdentifier = (name: Name): string | undefined =>
  name.rooted || name.qualifiers.length > 0 || name.last.arguments ? undefined : name.last.identifier;

/** The identifiers in a pattern that is followed by `...`. Some of them name the packs that it is repeated for. */
export type Mentions = ReadonlySet<string>;

export type TemplateArgumentSyntax = { readonly expands?: Mentions | undefined } & (
  { readonly kind: 'type'; readonly type: TypeSyntax } | { readonly kind: 'value'; readonly value: Expression }
);

export interface ClassSyntax extends Node<'class'> {
  readonly key: string;
  readonly name?: Name | undefined;
  /** The name that a typedef gives to an unnamed class. */
  readonly typedefName?: string | undefined;
  readonly alignments: readonly TemplateArgumentSyntax[];
  /** Has the attribute `packed`. */
  readonly isPacked: boolean;
  readonly bases: readonly { readonly name: Name; readonly modifiers: ReadonlySet<string> }[];
  readonly body: readonly Token[];
}

export interface EnumSyntax extends Node<'enum'> {
  readonly name?: string | undefined;
  readonly typedefName?: string | undefined;
  readonly scoped: boolean;
  readonly underlying?: TypeSyntax | undefined;
  readonly enumerators: readonly { readonly name: string; readonly value?: Expression | undefined }[];
}

/** `auto` is a named type, deduced like a template's parameter. */
export type TypeSyntax =
  | (Node<'builtin'> & { readonly words: readonly string[] })
  | (Node<'named'> & { readonly name: Name })
  | (Node<'decltype'> & { readonly expression: Expression })
  | (Node<'qualified'> & { readonly type: TypeSyntax; readonly isConst: boolean; readonly isVolatile: boolean })
  | (Node<'pointer'> & { readonly to: TypeSyntax })
  | (Node<'reference'> & { readonly to: TypeSyntax; readonly rvalue: boolean })
  | (Node<'array'> & { readonly element: TypeSyntax; readonly length?: Expression | undefined })
  | (Node<'function'> & { readonly result: TypeSyntax; readonly parameters: readonly TypeSyntax[] })
  | ClassSyntax
  | EnumSyntax;

export interface Initializer {
  /** `= a`, or `(a, b)` and `{a, b}` with no equals sign. A braced list is one argument. */
  readonly style: 'copy' | 'direct';
  readonly arguments: readonly Expression[];
}

export interface Declarator {
  readonly name: string;
  /** The names of a structured binding. */
  readonly bindings?: readonly string[] | undefined;
  readonly type: TypeSyntax;
  /** That of a bit-field. */
  readonly width?: Expression | undefined;
  readonly initializer?: Initializer | undefined;
  readonly location: Location;
}

export interface ParameterSyntax {
  readonly name?: string | undefined;
  readonly type: TypeSyntax;
  readonly restrict: boolean;
  /** Its type as a companion declares it: without its name and default, and with a pointer in place of an array. */
  readonly typeText: string;
  readonly expands?: Mentions | undefined;
  readonly fallback?: { readonly value: Expression; readonly text: string } | undefined;
  readonly location: Location;
}

export interface TemplateParameter {
  readonly name: string;
  /** The type of a value parameter; a type parameter has none. */
  readonly type?: TypeSyntax | undefined;
  readonly fallback?: TemplateArgumentSyntax | undefined;
  readonly isPack?: boolean;
  /** As declared, with its default. */
  readonly text: string;
}

export type TemplateHead = readonly TemplateParameter[];

export interface Variables extends Node<'variables'> {
  readonly modifiers: ReadonlySet<string>;
  readonly alignments?: readonly TemplateArgumentSyntax[] | undefined;
  readonly base: TypeSyntax;
  readonly declarators: readonly Declarator[];
}

/** `using A = B` is a `variables` declaration with the modifier `typedef`. */
export type Declaration =
  | Variables
  | (Node<'using'> & { readonly name: Name; readonly alias: string })
  | (Node<'using-namespace'> & { readonly name: Name })
  | (Node<'static-assert'> & { readonly condition: Expression; readonly message: string });

export interface FunctionSyntax {
  readonly heads: readonly TemplateHead[];
  readonly modifiers: ReadonlySet<string>;
  readonly launchBounds?: readonly TemplateArgumentSyntax[] | undefined;
  readonly name: Name;
  /** Constructors have none. */
  readonly result?: TypeSyntax | undefined;
  /** The result type as written, where it stands before the name. */
  readonly resultText?: string | undefined;
  readonly parameters: readonly ParameterSyntax[];
  readonly isConst: boolean;
  readonly memberInitializers: readonly { readonly name: Name; readonly initializer: Initializer }[];
  /** What follows `=`: `default`, `delete` or `0`. */
  readonly special?: string | undefined;
}

export interface Capture {
  /** The default capture has none. */
  readonly name?: string | undefined;
  readonly byReference: boolean;
  readonly value?: Expression | undefined;
}

export interface Lambda extends Node<'lambda'> {
  readonly captures: readonly Capture[];
  readonly call: FunctionSyntax;
  readonly body: Block;
  /** Every identifier that appears in it. */
  readonly mentions: ReadonlySet<string>;
}

export type CastStyle = 'c' | 'static_cast' | 'reinterpret_cast' | 'const_cast';

export interface Expressions {
  literal: { readonly form: 'number' | 'char' | 'string' | 'keyword'; readonly text: string };
  name: { readonly name: Name };
  parenthesized: { readonly inner: Expression };
  list: { readonly items: readonly Expression[]; readonly designators: readonly (string | undefined)[] };
  index: { readonly base: Expression; readonly index: Expression };
  call: { readonly callee: Expression; readonly arguments: readonly Expression[] };
  member: { readonly base: Expression; readonly arrow: boolean; readonly name: Name };
  unary: { readonly operator: string; readonly operand: Expression; readonly postfix: boolean };
  binary: { readonly operator: string; readonly left: Expression; readonly right: Expression };
  assignment: { readonly operator: string; readonly left: Expression; readonly right: Expression };
  conditional: { readonly condition: Expression; readonly then: Expression; readonly otherwise: Expression };
  cast: { readonly style: CastStyle; readonly type: TypeSyntax; readonly operand: Expression };
  construct: { readonly type: TypeSyntax; readonly arguments: readonly Expression[] };
  size: { readonly operator: string; readonly of: TemplateArgumentSyntax };
  expansion: { readonly pattern: Expression; readonly expands: Mentions };
  /** One repetition of an expansion's pattern. */
  repetition: { readonly pattern: Expression; readonly expands: Mentions; readonly index: number };
  fold: {
    readonly operator: string;
    /** The operands before and after the dots. The one that names a pack is repeated. */
    readonly sides: readonly (ExpressionOf<'expansion'> | undefined)[];
  };
  count: { readonly pack: string };
  unsupported: { readonly keyword: string };
}

export type ExpressionOf<Kind extends keyof Expressions> = Node<Kind> & Expressions[Kind];
export type Expression = { [Kind in keyof Expressions]: ExpressionOf<Kind> }[keyof Expressions] | Lambda;

export type Condition = Expression | Variables;

/** A `while` loop is a `for` loop with only a condition. */
export interface Statements {
  block: { readonly statements: readonly Statement[] };
  expression: { readonly expression: Expression };
  if: {
    readonly isConstexpr: boolean;
    readonly init?: Statement | undefined;
    readonly condition: Condition;
    readonly then: Statement;
    readonly otherwise?: Statement | undefined;
  };
  switch: { readonly init?: Statement | undefined; readonly condition: Condition; readonly body: Statement };
  for: {
    readonly init?: Statement | undefined;
    readonly condition?: Condition | undefined;
    readonly step?: Expression | undefined;
    readonly body: Statement;
  };
  do: { readonly body: Statement; readonly condition: Expression };
  range: { readonly variable: Variables; readonly range: Expression; readonly body: Statement };
  return: { readonly value?: Expression | undefined };
  jump: { readonly keyword: string; readonly label?: string | undefined };
  /** With no value, `default`. */
  case: { readonly value?: Expression | undefined };
  label: { readonly name: string };
  pragma: { readonly text: string; readonly statement?: Statement | undefined };
}

export type StatementOf<Kind extends keyof Statements> = Node<Kind> & Statements[Kind];
export type Block = StatementOf<'block'>;
export type Statement = { [Kind in keyof Statements]: StatementOf<Kind> }[keyof Statements] | Declaration;
