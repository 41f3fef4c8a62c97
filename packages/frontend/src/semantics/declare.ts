// Enters the names that a file or a class body declares into its scope, parsing nothing.
import { appendTo, at, invalid, invariant } from '@kerngrad/ir';
import { LIMITS } from '../limits';
import type { Token } from '../preprocess';
import {
  CONSTRUCTOR,
  type Block,
  type Declaration,
  type Declarator,
  type FunctionSyntax,
  type Variables,
} from '../syntax/ast';
import { parseBody, parseDeclaration, parseFunction, type TemplatedDeclaration } from '../syntax/parse';
import { split, type Chunk, type Piece } from '../syntax/split';
import type { NameKind } from '../syntax/tag';
import { cached, memoize, once, orNothing } from './lazily';
import { friendKey, guideKey, lookupName, nameKind, parseContext, resolveNamespace } from './lookup';
import {
  childScope,
  enclosing,
  namespaceOf,
  type Declared,
  type Entity,
  type FunctionEntity,
  type Program,
  type Scope,
} from './scope';

// A template's text is parsed once, whatever the number of its instantiations.
const parsedDeclaration = memoize((chunk: Chunk, scope: Scope) => parseDeclaration(chunk.tokens, parseContext(scope)));
const parsedHead = memoize((chunk: Chunk, scope: Scope): FunctionSyntax =>
  parseFunction(chunk.tokens, chunk.nameIndex ?? 0, parseContext(scope)),
);
const parsedBody = memoize((body: readonly Token[], scope: Scope): Block => parseBody(body, parseContext(scope)));

export const splitMembers = memoize((body: readonly Token[], className: string | undefined) =>
  split(body, className ?? ''),
);

export function declarationOf({ chunk, scope }: Pick<Declared, 'chunk' | 'scope'>): TemplatedDeclaration {
  return parsedDeclaration(chunk, scope);
}

function noteMembers(program: Program, chunk: Chunk, depth = 0): void {
  if (!chunk.members || depth > LIMITS.nesting) return;
  const className = chunk.names.find(({ category }) => category === 'class')?.name;
  for (const member of splitMembers(chunk.members, className)) {
    if (member.kind !== 'declaration') continue;
    for (const { name, category } of member.names) {
      cached(program.memberKinds, name, () => new Set<NameKind>()).add(nameKind(category, member));
    }
    noteMembers(program, member, depth + 1);
  }
}

/** Whether what is shaped like a prototype, as `const int half(N / 2);` is, starts its list with a value's name. */
function isDirectlyInitialized({ tokens, body, nameIndex }: Chunk, home: Scope): boolean {
  if (body || nameIndex === undefined || home.kind !== 'namespace') return false;
  const [bracket, first = '', next] = tokens.slice(nameIndex + 1, nameIndex + 4).map(({ text }) => text);
  const entities = enclosing(home, ({ names }) => names.has(first)).names.get(first);
  const isValue = (entity: Entity) =>
    entity.kind === 'declared' ? nameKind(entity.category, entity.chunk) !== 'type' : entity.kind === 'function';
  return bracket === '(' && next !== '::' && (entities?.every(isValue) ?? false);
}

/** `Box(T) -> Box<T>;` */
const isGuide = ({ tokens, body }: Chunk, name: string) =>
  !body && tokens.some(({ text }, i) => text === '->' && tokens[i + 1]?.text === name && tokens[i - 1]?.text === ')');

function declareChunk(home: Scope, chunk: Chunk, builtin: boolean, hidden: boolean): void {
  const { program } = home;
  // Appended code cannot name a private type, any more than one inside a function.
  const isPrivateType = hidden && chunk.names.some(({ category }) => /^(class|enum|alias)$/.test(category));
  const own = isPrivateType ? { path: undefined } : {};
  const scope = childScope(
    home,
    home.kind === 'namespace'
      ? { horizon: builtin ? 0 : ++program.position, namespaces: chunk.enclosure.namespaces }
      : own,
  );
  const { location } = at(chunk.tokens, chunk.nameIndex ?? 0);
  if (home.kind === 'namespace') noteMembers(program, chunk);
  // The members of an anonymous struct or union are members of the class around it.
  if (home.owner && chunk.members && chunk.names.length === 0)
    declarePieces(home, splitMembers(chunk.members, undefined), builtin);
  for (const { name, category: shape } of chunk.names) {
    const category = shape === 'function' && isDirectlyInitialized(chunk, home) ? 'variable' : shape;
    const { body, template } = chunk;
    const placed = { name, home, scope, builtin, location, chunk };
    const syntax = () => parsedHead(chunk, scope);
    const entity: Declared | FunctionEntity =
      category === 'function'
        ? { kind: 'function', ...placed, template, syntax, body: body && ((inner) => parsedBody(body, inner)) }
        : { kind: 'declared', ...placed, category };
    if (category === 'function' && isGuide(chunk, name)) {
      appendTo(home.names, guideKey(name), entity);
      continue;
    }
    if (chunk.qualifier !== undefined && category !== 'class') appendTo(program.outOfLine, name, entity);
    else appendTo(home.names, chunk.modifiers.has('friend') ? friendKey(name) : name, entity);
    if (entity.kind === 'function' && home.kind === 'namespace' && !builtin) program.functions.push(entity);
  }
}

type Using = Extract<Declaration, { kind: 'using' | 'using-namespace' }>;

/** `using a::b;`, `namespace a = b;` or, with no alias, `using namespace a;`. They cost nothing until a lookup. */
export function declareUsing(home: Scope, alias: string | undefined, read: () => Using): void {
  let busy = false;
  const guarded = <Result>(work: () => Result) => {
    const result = once(() => orNothing(work));
    return () => {
      if (busy) return undefined;
      busy = true;
      try {
        return result();
      } finally {
        busy = false;
      }
    };
  };
  if (alias === undefined) {
    home.directives.push(guarded(() => resolveNamespace(read().name, home)));
    return;
  }
  const targets = guarded((): readonly Entity[] => {
    const { name } = read();
    return lookupName(alias === CONSTRUCTOR ? { ...name, last: { identifier: alias } } : name, home);
  });
  appendTo(home.names, alias, { kind: 'using', targets: () => targets() ?? [] });
}

export function openNamespace(parent: Scope, name: string): Scope {
  const existing = parent.names.get(name)?.find((entity) => entity.kind === 'namespace');
  if (existing) return existing.scope;
  const scope = childScope(parent, { kind: 'namespace', path: [...(parent.path ?? []), name] });
  appendTo(parent.names, name, { kind: 'namespace', scope });
  return scope;
}

export function declarePieces(home: Scope, pieces: readonly Piece[], builtin: boolean, startsHidden = false): void {
  let hidden = startsHidden;
  for (const piece of pieces) {
    if (piece.kind === 'access') {
      hidden = piece.hidden;
    } else if (piece.kind === 'declaration') {
      declareChunk(home, piece, builtin, hidden);
    } else if (piece.kind === 'using') {
      declareUsing(home, piece.alias, () => {
        const { declaration } = parseDeclaration(piece.tokens, { ...parseContext(home), classify: () => 'value' });
        invariant(declaration.kind === 'using' || declaration.kind === 'using-namespace', 'not a using declaration');
        return declaration;
      });
    } else if (piece.kind === 'namespace') {
      // An unnamed namespace's members are spelled as if they were its parent's.
      const inner = piece.path.reduce(openNamespace, namespaceOf(home));
      if (piece.inline && inner !== home) home.directives.push(() => inner);
      declarePieces(inner, piece.pieces, builtin);
    }
  }
}

export function variablesOf(declared: Pick<Declared, 'chunk' | 'scope'>): Variables {
  const { declaration } = declarationOf(declared);
  invariant(declaration.kind === 'variables', 'a named declaration declares variables or types');
  return declaration;
}

export function declaratorOf(declared: Declared): Declarator {
  const declarator = variablesOf(declared).declarators.find(({ name }) => name === declared.name);
  return declarator ?? invalid(declared.location, `cannot read the declaration of '${declared.name}'`);
}
