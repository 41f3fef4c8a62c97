// The declarations of a file by their last names. Host code is analysed without C++'s lookup, so a name stands for
// everything that it could mean, and the C++ compiler chooses among the copies.
import { CompileError, appendTo, at, refuse, type Location } from '@kerngrad/ir';
import { tokenize, type Token } from '../preprocess';
import { attempt, memoize, once } from '../semantics/lazily';
import {
  DESTRUCTOR,
  simpleName,
  type Block,
  type ClassSyntax,
  type Declarator,
  type FunctionSyntax,
  type Name,
  type TemplateHead,
  type Variables,
} from '../syntax/ast';
import { parseBody, parseDeclaration, parseFunction, parseName, type ParseContext } from '../syntax/parse';
import { split, type Chunk, type Piece } from '../syntax/split';
import type { NameKind } from '../syntax/tag';
import { textAt } from '../syntax/tokens';
import { inDeviceGrammar } from './host-syntax';
import { isLibraryType } from './library-types';

/** A declaration and the class that it lies in or belongs to. */
export interface Member {
  readonly name: string;
  readonly chunk: Chunk;
  readonly owner: HostClass | undefined;
  readonly isHidden: boolean;
}

export interface HostClass {
  readonly name: string;
  /** None for a class inside a function. */
  readonly chunk: Chunk | undefined;
  readonly outer: HostClass | undefined;
  readonly location: Location;
  readonly pieces: readonly Piece[];
  readonly members: Scope;
  readonly definition: () => { readonly head: TemplateHead; readonly syntax: ClassSyntax };
}

/** What a file or a class declares. */
export interface Scope {
  readonly functions: Map<string, Member[]>;
  readonly variables: Map<string, Member[]>;
  readonly aliases: Map<string, Member[]>;
}

export interface Declarations extends Scope {
  readonly classes: Map<string, HostClass[]>;
  readonly enumerations: Set<string>;
  readonly namespaces: Set<string>;
  /** Every declaration outside classes, in order. */
  readonly chunks: Chunk[];
}

const newScope = (): Scope => ({ functions: new Map(), variables: new Map(), aliases: new Map() });

export const tokensOf = ({ tokens, body = [] }: Chunk): readonly Token[] => [...tokens, ...body];
export const locationOf = ({ tokens, nameIndex }: Chunk): Location => at(tokens, nameIndex ?? 0).location;
export const isKernel = ({ chunk }: Member): boolean => chunk.modifiers.has('__global__');
export const runsOnHost = ({ chunk: { modifiers } }: Member): boolean =>
  !modifiers.has('__global__') && (!modifiers.has('__device__') || modifiers.has('__host__'));

export function defineClass(
  all: Declarations,
  given: Pick<HostClass, 'name' | 'chunk' | 'outer' | 'location' | 'definition'>,
  body: readonly Token[],
  startsHidden: boolean,
): HostClass {
  const made: HostClass = { ...given, pieces: split(body, given.name), members: newScope() };
  let isHidden = startsHidden;
  for (const piece of made.pieces) {
    if (piece.kind === 'access') isHidden = piece.hidden;
    else if (piece.kind === 'declaration') declare(all, piece, made, isHidden);
  }
  return made;
}

function declareClass(all: Declarations, chunk: Chunk, name: string, outer: HostClass | undefined): void {
  const definition = once(() => {
    const { heads, declaration } = parsed(() => parseDeclaration(chunk.tokens, namesIn(all, outer)));
    const base = declaration.kind === 'variables' ? declaration.base : undefined;
    if (base?.kind !== 'class') refuse(locationOf(chunk), `cannot read the class '${name}'`, 'Simplify its head.');
    return { head: heads[0] ?? [], syntax: base };
  });
  const head = chunk.tokens.slice(0, chunk.tokens.length - (chunk.members?.length ?? 0));
  const key = head.findLast(({ text }, i) => /^(class|struct|union)$/.test(text) && head[i + 1]?.text === name);
  const given = { name, chunk, outer, location: locationOf(chunk), definition };
  appendTo(all.classes, name, defineClass(all, given, chunk.members ?? [], key?.text === 'class'));
}

function declare(all: Declarations, chunk: Chunk, around: HostClass | undefined, isHidden: boolean): void {
  const owner = chunk.modifiers.has('friend') ? undefined : (all.classes.get(chunk.qualifier ?? '')?.[0] ?? around);
  const scope = owner?.members ?? all;
  for (const { name, category } of chunk.template === 'instantiation' ? [] : chunk.names) {
    const member = { name, chunk, owner, isHidden };
    const isUnnamedClass = category === 'alias' && chunk.members && chunk.names[0]?.name === name;
    if (chunk.members && (category === 'class' || isUnnamedClass)) declareClass(all, chunk, name, around);
    else if (category === 'function') appendTo(scope.functions, name, member);
    else if (category === 'variable') appendTo(scope.variables, name, member);
    else if (category === 'alias') appendTo(scope.aliases, name, member);
    else if (category === 'enum') all.enumerations.add(name);
  }
}

export function declarationsIn(pieces: readonly Piece[]): Declarations {
  const all: Declarations = {
    ...newScope(),
    classes: new Map(),
    enumerations: new Set(),
    namespaces: new Set(),
    chunks: [],
  };
  (function visit(inside: readonly Piece[]) {
    for (const piece of inside) {
      if (piece.kind === 'namespace') {
        for (const name of piece.path) all.namespaces.add(name);
        visit(piece.pieces);
      } else if (piece.kind === 'declaration') {
        all.chunks.push(piece);
        declare(all, piece, undefined, false);
      }
    }
  })(pieces);
  return all;
}

/** Another name for one of the source's namespaces counts as one, wherever it is declared. */
export function addNamespaceAliases({ namespaces }: Declarations, tokens: readonly Token[]): void {
  tokens.forEach(({ text }, i) => {
    if (text !== 'namespace' || textAt(tokens, i + 2) !== '=') return;
    let last = i + 3;
    while (last < tokens.length && textAt(tokens, last + 1) !== ';') last++;
    if (namespaces.has(textAt(tokens, last))) namespaces.add(textAt(tokens, i + 1));
  });
}

function kindIn(scope: Scope, name: string): NameKind | undefined {
  const functions = scope.functions.get(name);
  if (functions) return functions.some(({ chunk }) => chunk.template !== 'none') ? 'template' : 'value';
  return scope.variables.has(name) ? 'value' : scope.aliases.has(name) ? 'type' : undefined;
}

const templateKinds = (heads: readonly TemplateHead[]): [string, NameKind][] =>
  heads.flat().map(({ name, type }) => [name, type ? 'value' : 'type']);

/** What the parser needs to know of the names in a class or a function. */
function namesIn(all: Declarations, owner: HostClass | undefined, own: [string, NameKind][] = []): ParseContext {
  const local = new Map([...(owner ? templateKinds([owner.definition().head]) : []), ...own]);
  const classifyMember = (name: string) => {
    const kinds = [...all.classes.values()].flat().map(({ members }) => kindIn(members, name));
    return kinds.includes('template') ? 'template' : kinds.find(Boolean);
  };
  return {
    classify(path) {
      const name = at(path, -1);
      const qualifier = path.at(-2);
      const isUsers = qualifier === undefined || all.namespaces.has(qualifier);
      const inner = qualifier === undefined ? (local.get(name) ?? (owner && kindIn(owner.members, name))) : undefined;
      if (inner) return inner;
      if ((isUsers || all.classes.has(qualifier)) && (all.classes.has(name) || all.enumerations.has(name)))
        return 'type';
      if (!isUsers && all.classes.has(qualifier)) return classifyMember(name);
      return (isUsers ? kindIn(all, name) : undefined) ?? (isLibraryType(name) ? 'type' : undefined);
    },
    classifyMember,
    blameMissingHeader: () => undefined,
  };
}

/** Host code that the grammar does not cover may well be valid. */
function parsed<Result>(parse: () => Result): Result {
  const result = attempt(parse);
  if (!(result instanceof CompileError)) return result;
  const { message, location } = at(result.diagnostics, 0);
  const remedy = 'Write it more plainly, or move it to a function that is given no active data and no device memory.';
  throw new CompileError('unsupported', [
    { severity: 'error', message: `cannot read this host code: ${message}`, location, remedy },
  ]);
}

export const headOf = memoize(({ chunk, name, owner }: Member, all: Declarations): FunctionSyntax => {
  if (name === DESTRUCTOR) {
    const { modifiers } = chunk;
    const rest = { heads: [], parameters: [], isConst: false, memberInitializers: [] };
    return { name: simpleName(name, locationOf(chunk)), modifiers, ...rest };
  }
  return parsed(() => parseFunction(inDeviceGrammar(chunk.tokens), chunk.nameIndex ?? 0, namesIn(all, owner)));
});

export const bodyOf = memoize((member: Member, all: Declarations): Block => {
  const { heads, parameters } = headOf(member, all);
  const values = parameters.flatMap(({ name }): [string, NameKind][] => (name ? [[name, 'value']] : []));
  const names = namesIn(all, member.owner, [...templateKinds(heads), ...values]);
  return parsed(() => parseBody(inDeviceGrammar(member.chunk.body ?? []), names));
});

const variablesIn = memoize((chunk: Chunk, all: Declarations, owner: HostClass | undefined) =>
  parsed(() => parseDeclaration(inDeviceGrammar(chunk.tokens), namesIn(all, owner))),
);

/** A name that is given outside the source. */
export const nameFrom = (text: string, all: Declarations): Name =>
  parseName(tokenize({ path: '--kernel', text }), namesIn(all, undefined));

export interface Declared {
  readonly head: TemplateHead;
  readonly variables: Variables;
  readonly declarator: Declarator;
}

/** The syntax of a variable, a field or an alias. */
export function declaredBy({ name, chunk, owner }: Member, all: Declarations): Declared {
  const { heads, declaration: variables } = variablesIn(chunk, all, owner);
  const declarator = variables.kind === 'variables' && variables.declarators.find((each) => each.name === name);
  if (!declarator) refuse(locationOf(chunk), `cannot read the declaration of '${name}'`, 'Declare it on its own.');
  return { head: heads[0] ?? [], variables, declarator };
}

export function basesOf(all: Declarations, { definition }: HostClass): HostClass[] {
  return definition().syntax.bases.flatMap(({ name }) => all.classes.get(name.last.identifier)?.slice(0, 1) ?? []);
}

/** A class and then its bases. */
export const lineageOf = (all: Declarations, start: HostClass): HostClass[] => [
  start,
  ...basesOf(all, start).flatMap((base) => (base === start ? [] : lineageOf(all, base))),
];

/** A declaration, those that it mentions by name, and so on. */
export function namedFrom(all: Declarations, start: Chunk): Set<Chunk> {
  const chunks = new Set([start]);
  for (const chunk of chunks) {
    for (const text of new Set(tokensOf(chunk).map((token) => token.text))) {
      const classes = all.classes.get(text) ?? [];
      const methods = classes.flatMap(({ members }) => [...members.functions.values()].flat());
      const others = [all.functions, all.variables, all.aliases].flatMap((table) => table.get(text) ?? []);
      for (const each of [...classes, ...methods, ...others]) if (each.chunk) chunks.add(each.chunk);
    }
  }
  return chunks;
}
