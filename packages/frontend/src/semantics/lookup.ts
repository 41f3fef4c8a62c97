// Name lookup: unqualified, qualified and argument-dependent.
import { at, refuse, invalid, type Location } from '@kerngrad/ir';
import { isBuiltInHeader } from '../preprocess/headers';
import { didYouMean } from '../suggest';
import { CONSTRUCTOR, type Name, type NamePart } from '../syntax/ast';
import type { ParseContext } from '../syntax/parse';
import type { Category, Chunk } from '../syntax/split';
import type { NameKind } from '../syntax/tag';
import { enclosing, namespaceOf, rootOf, typesIn, type Entity, type Scope } from './scope';
import { spellType, type CType, type ClassInfo } from './types';

const isBuiltin = (entity: Entity) => entity.kind === 'intrinsic' || ('builtin' in entity && entity.builtin);
export const isCallable = (entity: Entity): boolean => entity.kind === 'function' || entity.kind === 'intrinsic';

function ownEntities(scope: Scope, identifier: string, horizon: number): Entity[] {
  const visible = (entity: Entity) =>
    scope.kind !== 'namespace' || !('home' in entity) || entity.scope.horizon <= horizon;
  return (scope.names.get(identifier) ?? [])
    .filter(visible)
    .flatMap((entity) => (entity.kind === 'using' ? entity.targets() : entity));
}

/** The source's own declarations hide the prelude's, except that functions overload. */
function settle(found: readonly Entity[]): Entity[] {
  const distinct = [...new Set(found)];
  return distinct.every(isCallable) || distinct.every(isBuiltin)
    ? distinct
    : distinct.filter((each) => !isBuiltin(each));
}

function addNominated(scope: Scope, nominated: Set<Scope>): void {
  for (const directive of scope.directives) {
    const target = directive();
    if (target && !nominated.has(target)) addNominated(target, nominated.add(target));
  }
}

const bodyOf = (info: ClassInfo) => info.home.program.resolver.classBody(info);

function inherited({ owner }: Scope, identifier: string): Entity[] {
  return owner ? bodyOf(owner).bases.flatMap((base) => lookupIn(bodyOf(base).scope, identifier)) : [];
}

/** An alias is declared only once its type has been read, so that of `using R = R<T>;` is another `R`. */
const isDefinedIn = (scope: Scope, entity: Entity) =>
  entity.kind === 'declared' &&
  entity.category === 'alias' &&
  entity.chunk.names.length === 1 &&
  enclosing(scope, (outer) => outer === entity.scope) === entity.scope;

/** Looks in one namespace, class or enumeration, and in what it inherits or nominates. */
export function lookupIn(scope: Scope, identifier: string, horizon = Infinity): Entity[] {
  if (scope.owner) {
    const own = ownEntities(scope, identifier, horizon);
    return own.length > 0 || identifier === CONSTRUCTOR ? own : inherited(scope, identifier);
  }
  const scopes = new Set([scope]);
  addNominated(scope, scopes);
  return settle([...scopes].flatMap((each) => ownEntities(each, identifier, horizon)));
}

export function lookupUnqualified(start: Scope, identifier: string, horizon = start.horizon): Entity[] {
  const nominated = new Set<Scope>();
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    const here = scope;
    const own = ownEntities(scope, identifier, horizon).filter((entity) => !isDefinedIn(start, entity));
    const found = own.length > 0 || identifier === CONSTRUCTOR ? own : inherited(scope, identifier);
    if (scope.kind !== 'namespace' && found.length > 0) return found;
    addNominated(scope, nominated);
    // A nominated namespace's names appear in the nearest namespace that holds both it and the directive.
    for (const each of scope.kind === 'namespace' ? nominated : []) {
      if (enclosing(each, (outer) => outer === here) === here) found.push(...ownEntities(each, identifier, horizon));
    }
    if (found.length > 0) return settle(found);
  }
  return [];
}

/** Stops on a name that nothing declares, which is our limit and not the source's fault if a header was not read. */
export function unknownName(text: string, location: Location, scope: Scope): never {
  const headers = scope.program.missingHeaders;
  const local = headers.filter(({ system }) => !system);
  const isLibrary =
    /^(::)?(__|(std|cuda|cub|thrust|cooperative_groups|cg|Eigen|nvcuda|wmma|at|c10|torch)::|tex|surf|cuda[A-Z]|cu[A-Z]|curand)/.test(
      text,
    );
  const known: string[] = [];
  for (let each: Scope | undefined = scope; each; each = each.parent) known.push(...each.names.keys());
  const suggestion = didYouMean(text, known);
  if (isLibrary)
    refuse(
      location,
      `'${text}' is not supported`,
      `${suggestion}kerngrad has only part of this library. Use a function or a type of your own in its place, under a macro that you give with -D if need be.`,
    );
  const includer = 'If another file includes this one, give that file and name the function with --kernel.';
  if (headers.length === 0) invalid(location, `'${text}' is not declared`, suggestion.trim() || includer);
  if (headers.every(isBuiltInHeader) && /^[A-Z][A-Z_0-9]*$/.test(text))
    refuse(
      location,
      `'${text}' is not declared`,
      `${suggestion}If your build defines it, give -D ${text}=VALUE. ${includer}`,
    );
  const names = [...new Set([...local, ...headers].map(({ name }) => name))];
  const remedy = `If it comes from a header that was not found (${names.slice(0, 6).join(', ')}), add its folder with -I.`;
  refuse(location, `'${text}' is not declared`, suggestion + remedy);
}

function scopeOfType(type: CType, location: Location): Scope {
  if (type.kind === 'class') return bodyOf(type.info).scope;
  return type.kind === 'enum' ? type.info.enumerators : invalid(location, `'${spellType(type)}' has no members`);
}

/** The scope that the qualifiers of `name` lead to, if it has any. */
export function qualifyingScope(name: Name, scope: Scope): Scope | undefined {
  const step = (outer: Scope | undefined, part: NamePart): Scope => {
    if (part.typeOf) return scopeOfType(scope.program.evaluator.typeOfExpression(part.typeOf, scope), name.location);
    const found = outer ? lookupIn(outer, part.identifier) : lookupUnqualified(scope, part.identifier);
    const entity = found[0] ?? missingName(name, outer, scope);
    if (entity.kind === 'namespace') return entity.scope;
    const type = scope.program.resolver.typeOfEntity(entity, part, scope, name.location);
    return scopeOfType(
      type ?? invalid(name.location, `'${part.identifier}' is not a class or a namespace`),
      name.location,
    );
  };
  return name.qualifiers.reduce<Scope | undefined>(step, name.rooted ? rootOf(scope) : undefined);
}

function missingName(name: Name, outer: Scope | undefined, scope: Scope): never {
  if (outer?.owner) invalid(name.location, `'${name.text}' is not a member of '${outer.owner.name}'`);
  unknownName(name.text, name.location, outer ?? scope);
}

export function findName(name: Name, scope: Scope): Entity[] {
  const outer = qualifyingScope(name, scope);
  return outer ? lookupIn(outer, name.last.identifier, scope.horizon) : lookupUnqualified(scope, name.last.identifier);
}

/** Finds at least one entity, or stops. */
export function lookupName(name: Name, scope: Scope): Entity[] {
  const found = findName(name, scope);
  return found.length > 0 ? found : missingName(name, qualifyingScope(name, scope), scope);
}

export function resolveNamespace(name: Name, scope: Scope): Scope {
  const entity = at(lookupName(name, scope), 0);
  return entity.kind === 'namespace' ? entity.scope : invalid(name.location, `'${name.text}' is not a namespace`);
}

function addAssociated(type: CType, scopes: Set<Scope>): void {
  if (type.kind === 'pointer' || type.kind === 'reference') addAssociated(type.to, scopes);
  if (type.kind === 'array') addAssociated(type.element, scopes);
  if (type.kind === 'enum') scopes.add(namespaceOf(type.info.enumerators));
  if (type.kind !== 'class') return;
  const { scope, bases } = bodyOf(type.info);
  // A base may have its derived class as an argument.
  if (scopes.has(scope)) return;
  scopes.add(scope).add(namespaceOf(type.info.home));
  for (const info of bases) addAssociated({ kind: 'class', info }, scopes);
  for (const argument of typesIn(type.info.instanceOf?.arguments ?? [])) addAssociated(argument, scopes);
}

export function lookupByArguments(identifier: string, types: readonly CType[], horizon: number): Entity[] {
  const scopes = new Set<Scope>();
  for (const type of types) addAssociated(type, scopes);
  const inScope = (scope: Scope) =>
    scope.owner ? ownEntities(scope, friendKey(identifier), horizon) : lookupIn(scope, identifier, horizon);
  return [...scopes].flatMap(inScope).filter(isCallable);
}

function kindOf(entities: readonly Entity[]): NameKind | undefined {
  const kinds = entities.map((entity): NameKind => {
    if (entity.kind === 'declared') return nameKind(entity.category, entity.chunk);
    if (entity.kind === 'function') return entity.template === 'none' ? 'value' : 'template';
    if (entity.kind === 'pack') return entity.isOfTypes ? 'type' : 'value';
    return entity.kind === 'type' || entity.kind === 'namespace' ? entity.kind : 'value';
  });
  return kinds.includes('template') ? 'template' : kinds[0];
}

/** What the parser needs to know about the names that are visible in `scope`. */
export function parseContext(scope: Scope): ParseContext {
  const classifyMember = (name: string) => {
    const kinds = scope.program.memberKinds.get(name);
    return kinds?.size === 1 ? [...kinds][0] : undefined;
  };
  const classify = (path: readonly string[]) => {
    let found = lookupUnqualified(scope, at(path, 0));
    for (const identifier of path.slice(1)) {
      const outer = found[0];
      if (outer && outer.kind !== 'namespace') return classifyMember(at(path, -1));
      found = outer ? lookupIn(outer.scope, identifier) : [];
    }
    return kindOf(found);
  };
  return {
    classify,
    classifyMember,
    blameMissingHeader(tokens) {
      if (scope.program.missingHeaders.length === 0) return;
      // A macro that was never defined is the usual way for a missing header to break the syntax.
      const macro = tokens.find(({ text }) => /^_*[A-Z][A-Z_0-9]{2,}$/.test(text) && !classify([text]));
      if (macro) unknownName(macro.text, macro.location, scope);
    },
  };
}

export function nameKind(category: Category, chunk: Chunk): NameKind {
  if (category === 'class' || category === 'alias' || category === 'enum') return 'type';
  return chunk.template === 'none' ? 'value' : 'template';
}

/** Functions that a class defines as friends are found only by argument-dependent lookup. */
export const friendKey = (name: string): string => `friend ${name}`;

/** The deduction guides of a class template are kept apart from it. */
export const guideKey = (name: string): string => `guide ${name}`;
