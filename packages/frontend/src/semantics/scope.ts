// Scopes, and the entities that names stand for.
import type { Constant, GlobalVariable, Location, Operand, Type, Warps } from '@kerngrad/ir';
import type { Callee } from '../lower/callees';
import type { Context, Frame } from '../lower/context';
import type { Expr } from '../lower/values';
import type { MissingHeader, Token } from '../preprocess';
import type { Recursion } from '../recursion';
import type { Block, FunctionSyntax, TypeSyntax } from '../syntax/ast';
import type { Category, Chunk } from '../syntax/split';
import type { NameKind } from '../syntax/tag';
import type { Instance } from './functions';
import type { CType, ClassInfo } from './types';

/** One translation unit, and what has been learnt about it so far. */
export interface Program extends Recursion {
  readonly missingHeaders: readonly MissingHeader[];
  readonly macroNames: readonly string[];
  /** Set if it is read for an AMD card. */
  readonly warps?: Warps | undefined;
  /** The functions that have a derivative rule, which says that they only compute their results. */
  readonly ruled: Set<string>;
  /** What each name means in the classes that have it as a member. */
  readonly memberKinds: Map<string, Set<NameKind>>;
  /** Definitions with a qualified name, such as `void A::f() {}`, by their last name. */
  readonly outOfLine: Map<string, (Declared | FunctionEntity)[]>;
  /** The source's functions at namespace scope, in order. */
  readonly functions: FunctionEntity[];
  /** The functions whose addresses have been taken so far, and the words that the source uses without calling them. */
  readonly addressed: Set<Instance>;
  readonly namedAsValues: () => ReadonlySet<string>;
  readonly classNumbers: Map<ClassInfo, number>;
  readonly callees: Map<string, Callee>;
  readonly globals: Map<string, GlobalVariable>;
  /** The operands of `sizeof` and `alignof`. */
  readonly measured: Set<Type>;
  /** Counts declarations, so that a use sees only those before it. */
  position: number;
  /** Counts local classes and shared variables, to name them apart. */
  serial: number;
  /** How many instantiations are under way. */
  depth: number;
}

export interface Scope {
  readonly kind: 'namespace' | 'class' | 'block';
  readonly program: Program;
  readonly parent: Scope | undefined;
  /** What qualifies a name declared here. Inside a function there is no such thing. */
  readonly path: readonly string[] | undefined;
  /** The namespaces around the declaration that this scope lies in. An unnamed one is the empty string. */
  readonly namespaces: readonly string[];
  /** The position of the namespace-scope declaration that this scope lies in. */
  readonly horizon: number;
  readonly inTemplate: boolean;
  readonly names: Map<string, Entity[]>;
  /** Namespaces named by `using namespace`, and inline ones. */
  readonly directives: (() => Scope | undefined)[];
  /** The classes and enumerations that have been defined here. */
  readonly defined: Map<TypeSyntax, CType>;
  readonly owner?: ClassInfo | undefined;
}

interface Placed {
  readonly name: string;
  /** The namespace or class that it is a member of. */
  readonly home: Scope;
  /** Where its own declaration looks names up. */
  readonly scope: Scope;
  /** From the prelude. */
  readonly builtin: boolean;
  readonly location: Location;
}

/** A variable, field, type or enumerator at namespace or class scope, which is parsed when it is first used. */
export interface Declared extends Placed {
  readonly kind: 'declared';
  readonly category: Exclude<Category, 'function'>;
  readonly chunk: Chunk;
}

/** One declaration of a function or a function template. */
export interface FunctionEntity extends Placed {
  readonly kind: 'function';
  /** A lambda has none. */
  readonly chunk?: Chunk;
  readonly template: Chunk['template'];
  readonly syntax: () => FunctionSyntax;
  readonly body?: ((scope: Scope) => Block) | undefined;
}

/** One overload of a function that the compiler lowers itself. */
export interface IntrinsicOverload {
  readonly parameters: readonly CType[];
  /** How many arguments must be given, if not all. */
  readonly required?: number;
  /** Gets the arguments already converted. */
  readonly lower: (cx: Context, operands: readonly Operand[], discarded: boolean) => Expr;
}

export interface Intrinsic {
  readonly kind: 'intrinsic';
  /** Set where it stands for the function that a parameter was given. */
  readonly spelling?: string;
  readonly overloads: (types: readonly CType[]) => readonly IntrinsicOverload[];
}

export interface TypeEntity {
  readonly kind: 'type';
  readonly type: CType;
}

export interface ConstantEntity {
  readonly kind: 'constant';
  readonly type: CType;
  readonly value: Constant;
}

/** A function or a template that is given as a template's argument. */
export interface NameArgument {
  readonly kind: 'name';
  readonly spelling: string;
  readonly entities: Entity[];
  /** A function template's own arguments, as in `relu<float>`. They are in the spelling too. */
  readonly written?: readonly TemplateArgument[] | undefined;
}

export type TemplateArgument = TypeEntity | ConstantEntity | NameArgument;

/** What a template's or a function's parameter pack stands for. */
export interface Pack {
  readonly kind: 'pack';
  readonly isOfTypes?: boolean;
  readonly items: readonly (Entity | NameArgument)[];
}

/** What a template's parameter is given. */
export type Binding = TemplateArgument | { readonly kind: 'pack'; readonly items: readonly TemplateArgument[] };

export const typesIn = (all: readonly TemplateArgument[]): CType[] =>
  all.flatMap((each) => (each.kind === 'name' ? [] : each.type));

/** A constexpr array or struct: each function that uses it makes a copy. */
export interface ConstantObject {
  readonly kind: 'constant-object';
  readonly name: string;
  readonly type: CType;
  readonly leaves: readonly Constant[];
}

export interface SharedVariable {
  readonly kind: 'shared';
  readonly name: string;
  readonly type: CType;
  /** None for `extern __shared__`. */
  readonly declaration: string | undefined;
  readonly atFileScope: boolean;
  readonly alignment: number | undefined;
}

export interface Local {
  readonly kind: 'local';
  /** As declared, so possibly a reference. */
  readonly type: CType;
  readonly address: Operand;
  readonly frame: Frame;
}

export type Variable =
  | ConstantEntity
  | ConstantObject
  | SharedVariable
  | Local
  | { readonly kind: 'global'; readonly name: string; readonly type: CType };

export type Entity =
  | Declared
  | FunctionEntity
  | Intrinsic
  | TypeEntity
  | Variable
  | Pack
  | { readonly kind: 'namespace'; readonly scope: Scope }
  | { readonly kind: 'using'; readonly targets: () => readonly Entity[] }
  | { readonly kind: 'index-variable'; readonly name: 'threadIdx' | 'blockIdx' | 'blockDim' | 'gridDim' }
  /** A variable whose own initializer is being read. */
  | { readonly kind: 'initializing' }
  /** A name whose declaration has been reported as wrong. */
  | { readonly kind: 'broken' };

export function childScope(
  parent: Scope,
  own: Partial<Pick<Scope, 'kind' | 'path' | 'namespaces' | 'horizon' | 'inTemplate' | 'owner'>> = {},
): Scope {
  const { program, path, namespaces, horizon, inTemplate } = parent;
  return {
    kind: 'block',
    program,
    parent,
    path,
    namespaces,
    horizon,
    inTemplate,
    names: new Map(),
    directives: [],
    defined: new Map(),
    ...own,
  };
}

export function rootScope(
  { tokens, missingHeaders, macroNames }: Pick<Program, 'missingHeaders' | 'macroNames'> & { tokens: readonly Token[] },
  recursion: Recursion,
  warps?: Warps,
): Scope {
  const program: Program = {
    ...recursion,
    missingHeaders,
    macroNames,
    warps,
    ruled: new Set(),
    memberKinds: new Map(),
    outOfLine: new Map(),
    functions: [],
    addressed: new Set(),
    namedAsValues: () => new Set(tokens.filter((_, i) => tokens[i + 1]?.text !== '(').map(({ text }) => text)),
    classNumbers: new Map(),
    callees: new Map(),
    globals: new Map(),
    measured: new Set(),
    position: 0,
    serial: 0,
    depth: 0,
  };
  const contents = { names: new Map(), directives: [], defined: new Map() };
  return {
    kind: 'namespace',
    program,
    parent: undefined,
    path: [],
    namespaces: [],
    horizon: Infinity,
    inTemplate: false,
    ...contents,
  };
}

/** Makes `name` mean `entity` alone in `scope`. */
export const bind = (scope: Scope, name: string, entity: Entity | NameArgument): void =>
  void scope.names.set(name, entity.kind === 'name' ? entity.entities : [entity]);

export function enclosing(scope: Scope, test: (scope: Scope) => boolean): Scope {
  return test(scope) || !scope.parent ? scope : enclosing(scope.parent, test);
}

export const namespaceOf = (scope: Scope): Scope => enclosing(scope, ({ kind }) => kind === 'namespace');
export const rootOf = (scope: Scope): Scope => enclosing(scope, () => false);
export const qualifiedName = (scope: Scope, name: string): string => [...(scope.path ?? []), name].join('::');
