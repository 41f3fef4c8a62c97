// Overload resolution.
import { CompileError, at, refuse, invalid, type Location } from '@kerngrad/ir';
import type { Argument, Expr } from '../lower/values';
import { CONSTRUCTOR, CONVERSION } from '../syntax/ast';
import { derivesFrom } from './classes';
import { instantiate, instantiateFor, isAsSpecialized, sameSignature, type Instance } from './functions';
import { fieldsOf, userMembers } from './layout';
import { attempt, cached, memoize, orNothing } from './lazily';
import type { Entity, FunctionEntity, IntrinsicOverload, TemplateArgument } from './scope';
import {
  BOOL,
  DOUBLE,
  FLOAT,
  alike,
  arrayType,
  classType,
  decayed,
  identical,
  isArithmetic,
  isHalf,
  isIntegral,
  keepsQualifiers,
  listedItem,
  promoted,
  referent,
  spellType,
  takesFunction,
  unqualified,
  type CType,
  type ClassInfo,
} from './types';

export const Rank = { exact: 0, qualified: 1, promotion: 2, conversion: 3, remote: 4, user: 5 } as const;

/** How good an implicit conversion is. Lower is better; `binding` counts only between two references. */
export interface Cost {
  readonly rank: number;
  readonly binding?: number;
  /** Braces would rather make a `std::initializer_list` than anything else, whatever the ranks. */
  readonly fillsList?: boolean;
  /** A conversion function, and the rank of what follows it, which counts only between two uses of that function. */
  readonly via?: { readonly instance: Instance; readonly rank: number };
}

export function pointerRank(from: CType, to: CType): number | undefined {
  if (!keepsQualifiers(from, to)) return undefined;
  if (alike(from, to)) return keepsQualifiers(to, from) ? Rank.exact : Rank.qualified;
  if (from.kind === 'pointer' && to.kind === 'pointer')
    return to.isConst && pointerRank(from.to, to.to) === Rank.qualified ? Rank.qualified : undefined;
  return derivesFrom(from, to) ? Rank.conversion : to.kind === 'void' ? Rank.remote : undefined;
}

function standardRank(from: CType, to: CType, isNull: boolean): number | undefined {
  if (alike(from, to)) return Rank.exact;
  if (to.kind === 'pointer')
    return isNull ? Rank.conversion : from.kind === 'pointer' ? pointerRank(from.to, to.to) : undefined;
  if (to.kind !== 'scalar') return derivesFrom(from, to) ? Rank.conversion : undefined;
  if (from.kind === 'pointer') return alike(to, BOOL) ? Rank.remote : undefined;
  if (!isArithmetic(from)) return undefined;
  // The 16-bit floats are classes in C++, with conversion functions.
  if (isHalf(from) || isHalf(to)) return Rank.user + (alike(to, FLOAT) || alike(from, FLOAT) ? 0 : 0.5);
  return (isIntegral(from) ? alike(promoted(from), to) : alike(to, DOUBLE)) ? Rank.promotion : Rank.conversion;
}

const isNullPointer = (argument: Expr) =>
  argument.type.kind === 'nullptr' ||
  (argument.kind === 'value' &&
    isIntegral(argument.type) &&
    argument.operand.kind === 'constant' &&
    argument.operand.value === 0n);

/** Whether a reference to `to` can refer to an object of type `from` itself, rather than to a converted copy. */
export const bindsDirectly = (from: CType, to: CType): boolean => alike(from, to) || derivesFrom(from, to);

/** The constructors that take all of a braced list as one `std::initializer_list`. They come before the others. */
export function listConstructors(items: readonly Argument[], info: ClassInfo): FunctionEntity[] {
  const takesList = (entity: FunctionEntity) =>
    orNothing(() => {
      if (entity.template !== 'none') return entity.syntax().parameters[0]?.typeText.includes('initializer_list');
      const [first] = instantiate(entity, []).parameters;
      return first && listedItem(referent(first));
    });
  const entities = userMembers(info, CONSTRUCTOR).filter(takesList);
  const { found } = viableOverloads({ entities, arguments: [{ kind: 'list', items, designators: [] }] });
  return found.flatMap(({ instance }) => instance?.entity ?? []);
}

function listCost(items: readonly Argument[], to: CType): Cost | undefined {
  if (to.kind === 'array') return items.length <= (to.length ?? Infinity) ? { rank: Rank.conversion } : undefined;
  const item = listedItem(to);
  if (item) {
    const ranks = items.flatMap((each) => conversionCost(each, unqualified(item))?.rank ?? []);
    return ranks.length === items.length ? { rank: Math.max(Rank.exact, ...ranks), fillsList: true } : undefined;
  }
  if (to.kind !== 'class')
    return items.length > 1 ? undefined : items[0] ? conversionCost(items[0], to) : { rank: Rank.exact };
  const constructors = userMembers(to.info, CONSTRUCTOR);
  const isCopy =
    items.length === 1 && items[0]?.kind !== 'list' && items[0] !== undefined && bindsDirectly(items[0].type, to);
  const fields = fieldsOf(to.info);
  const fits = () =>
    items.length <= fields.length || fields.some(({ type }) => type.kind === 'array' || type.kind === 'class');
  const viable =
    isCopy ||
    items.length === 0 ||
    listConstructors(items, to.info).length > 0 ||
    (constructors.length > 0 ? viableOverloads({ entities: constructors, arguments: items }).found.length > 0 : fits());
  return viable ? { rank: Rank.user } : undefined;
}

export function conversionCost(argument: Argument, to: CType, allowUser = true): Cost | undefined {
  if (argument.kind === 'value' && argument.type.kind === 'overloads')
    return takesFunction(to) ? { rank: Rank.exact } : undefined;
  if (to.kind === 'reference') {
    const takesTemporary = to.rvalue || (to.to.isConst && !to.to.isVolatile);
    const lvalue = isLvalue(argument);
    const binding =
      Number(!lvalue && !to.rvalue) * 4 + Number(Boolean(to.to.isConst)) + Number(Boolean(to.to.isVolatile));
    if (argument.kind !== 'list' && bindsDirectly(argument.type, to.to)) {
      if (!keepsQualifiers(argument.type, to.to) || (lvalue ? to.rvalue : !takesTemporary)) return undefined;
      return { rank: alike(argument.type, to.to) ? Rank.exact : Rank.conversion, binding };
    }
    const cost = takesTemporary ? conversionCost(argument, to.to, allowUser) : undefined;
    return cost && { ...cost, binding };
  }
  if (argument.kind === 'list') return listCost(argument.items, to);
  const rank = standardRank(decayed(argument.type), to, isNullPointer(argument));
  if (rank !== undefined) return { rank };
  if (!allowUser) return undefined;
  if (convertingConstructors(argument, to).length > 0) return { rank: Rank.user };
  const via = nearestConversion(argument, to, false);
  return via && { rank: Rank.user, via };
}

const converters = memoize<ClassInfo, [], Map<string, Overload[]>>(() => new Map());

export function convertingConstructors(argument: Expr, to: CType): Overload[] {
  if (to.kind !== 'class') return [];
  const key = `${spellType(argument.type)} ${isLvalue(argument)} ${isNullPointer(argument)}`;
  return cached(converters(to.info), key, () => {
    const entities = userMembers(to.info, CONSTRUCTOR).filter(({ chunk }) => !chunk?.modifiers.has('explicit'));
    return viableOverloads({ entities, arguments: [argument], allowUser: false }).found;
  });
}

/** The conversion functions that can be called on `object`. */
export function conversionFunctions(object: Expr, explicit: boolean): Instance[] {
  if (object.type.kind !== 'class') return [];
  const entities = userMembers(object.type.info, CONVERSION).filter(
    ({ chunk }) => explicit || !chunk?.modifiers.has('explicit'),
  );
  const { found } = viableOverloads({ entities, arguments: [], self: object });
  return found.sort((a, b) => compare(at(a.costs, 0), at(b.costs, 0))).flatMap(({ instance }) => instance ?? []);
}

function nearestConversion(object: Expr, to: CType, explicit: boolean): Cost['via'] {
  const ranked = conversionFunctions(object, explicit).flatMap((instance) => {
    const rank = instance.result && standardRank(decayed(instance.result), to, false);
    return rank === undefined ? [] : [{ instance, rank }];
  });
  return ranked.sort((a, b) => a.rank - b.rank)[0];
}

/** The conversion function whose result is nearest to `to`. */
export const conversionFunction = (object: Expr, to: CType, explicit: boolean): Instance | undefined =>
  nearestConversion(object, to, explicit)?.instance;

export interface Request {
  readonly entities: readonly Entity[];
  readonly arguments: readonly Argument[];
  /** The object that methods are called on. */
  readonly self?: Expr | undefined;
  /** For an operator: methods take the first argument as their object. */
  readonly isOperator?: boolean;
  /** As `Base::f()` is, which is no virtual call. */
  readonly isQualified?: boolean;
  readonly written?: readonly TemplateArgument[] | undefined;
  readonly allowUser?: boolean;
}

export type Overload = { readonly costs: readonly Cost[]; readonly parameters: readonly CType[] } & (
  | { readonly instance: Instance; readonly intrinsic?: undefined }
  | { readonly instance?: undefined; readonly intrinsic: IntrinsicOverload }
);

function costsOf(
  given: readonly Argument[],
  parameters: readonly CType[],
  required: number,
  allowUser?: boolean,
): Cost[] | undefined {
  if (given.length > parameters.length || given.length < required) return undefined;
  const costs: Cost[] = [];
  for (const [i, argument] of given.entries()) {
    const cost = conversionCost(argument, at(parameters, i), allowUser);
    if (!cost) return undefined;
    costs.push(cost);
  }
  return costs;
}

function objectCost(object: Argument | undefined, instance: Instance): Cost[] | undefined {
  if (!object) return [];
  if (!instance.self) return [{ rank: Rank.exact }];
  if (object.kind === 'list' || (object.type.isConst && !instance.syntax.isConst)) return undefined;
  return [{ rank: Rank.exact, binding: Number(instance.syntax.isConst) }];
}

function listedType(items: readonly Argument[]): CType | undefined {
  const [first] = items;
  return first && first.kind !== 'list' ? arrayType(decayed(first.type), items.length) : undefined;
}

function overloadsOf(entity: Entity, request: Request): Overload[] {
  const { arguments: all, written, allowUser } = request;
  if (entity.kind === 'intrinsic') {
    const types = all.flatMap((each) => (each.kind === 'list' ? [] : [decayed(each.type)]));
    return (written ? [] : entity.overloads(types)).flatMap((intrinsic) => {
      const { parameters, required = parameters.length } = intrinsic;
      const costs = costsOf(all, parameters, required, allowUser);
      return costs ? [{ intrinsic, parameters, costs }] : [];
    });
  }
  if (entity.kind !== 'function' || entity.template === 'specialization' || entity.template === 'instantiation')
    return [];
  const takesObject = request.isOperator && entity.home.owner !== undefined && !entity.chunk?.modifiers.has('friend');
  const [object, given] = takesObject ? [all[0], all.slice(1)] : [request.self, all];
  const actuals = given.map((each) => ({
    type: each.kind === 'list' ? undefined : each.type,
    listed: each.kind === 'list' ? listedType(each.items) : undefined,
    isLvalue: isLvalue(each),
  }));
  const instance = instantiateFor(entity, written, actuals);
  if (!instance) return [];
  const { parameters, syntax } = instance;
  const own = objectCost(object, instance);
  const costs = costsOf(given, parameters, syntax.parameters.filter(({ fallback }) => !fallback).length, allowUser);
  return own && costs ? [{ instance, parameters, costs: [...own, ...costs] }] : [];
}

/** A declaration that cannot be read is set aside as `unread`, since it may be host code that does not matter. */
function viableOverloads(request: Request): { found: Overload[]; unread: CompileError | undefined } {
  const outcomes = [...new Set(request.entities)].map((entity) => attempt(() => overloadsOf(entity, request)));
  const found = outcomes.flatMap((each) => (each instanceof CompileError ? [] : each));
  return { found, unread: outcomes.find((each) => each instanceof CompileError) };
}

const compare = (a: Cost, b: Cost) =>
  Number(b.fillsList ?? false) - Number(a.fillsList ?? false) ||
  a.rank - b.rank ||
  (a.via && a.via.instance === b.via?.instance ? a.via.rank - b.via.rank : 0) ||
  (a.binding !== undefined && b.binding !== undefined ? a.binding - b.binding : 0);

const isBuiltin = ({ instance }: Overload) => instance?.entity.builtin ?? true;

const isVariadic = ({ instance }: Overload) =>
  instance?.entity.syntax().parameters.some(({ expands }) => expands) ?? false;

function isBetter(a: Overload, b: Overload, count: number): boolean {
  const differences = a.costs.map((cost, i) => compare(cost, b.costs[i] ?? cost));
  if (differences.some((difference) => difference !== 0)) return differences.every((difference) => difference <= 0);
  const x = a.instance?.head.length ? a.instance : undefined;
  const y = b.instance?.head.length ? b.instance : undefined;
  const isNarrower = x && y && isAsSpecialized(x, y, count);
  if (x && y && isNarrower !== isAsSpecialized(y, x, count)) return Boolean(isNarrower);
  if (Boolean(x) !== Boolean(y)) return !x;
  if (isVariadic(a) !== isVariadic(b)) return isVariadic(b);
  // The source may define for itself what the prelude has, as for an older architecture.
  return isBuiltin(b) && !isBuiltin(a);
}

function isSameFunction(a: Overload, b: Overload): boolean {
  if (a.instance && b.instance) return sameSignature(a.instance, b.instance);
  return isBuiltin(a) && isBuiltin(b) && a.parameters.every((type, i) => identical(type, b.parameters[i] ?? type));
}

export const describeArguments = (all: readonly Argument[]): string =>
  `(${all.map((each) => (each.kind === 'list' ? '{...}' : spellType(referent(each.type)))).join(', ')})`;

/** The best viable overload, if any is viable. */
export function chooseOverload(request: Request, name: string, location: Location): Overload | undefined {
  const { found, unread } = viableOverloads(request);
  const count = Math.min(request.arguments.length, ...found.map(({ parameters }) => parameters.length));
  const beats = (a: Overload, b: Overload) =>
    a === b || isBetter(a, b, count) || (!isBetter(b, a, count) && isSameFunction(a, b));
  const best = found.find((a) => found.every((b) => beats(a, b)));
  const isCertain = best?.costs.every(({ rank }) => rank <= Rank.qualified) ?? false;
  if (unread && !isCertain && !(best && request.isOperator)) throw unread;
  if (!best && found.length > 0) {
    const message = `the call of '${name}' with ${describeArguments(request.arguments)} is ambiguous`;
    refuse(location, message, 'Cast the arguments to the types of the overload that is meant.');
  }
  if (best?.instance?.syntax.special === 'delete') invalid(location, `'${name}' is deleted`);
  return best;
}

export function requireOverload(request: Request, name: string, location: Location): Overload {
  const overload = chooseOverload(request, name, location);
  if (overload) return overload;
  const given = describeArguments(request.arguments);
  // The prelude has only some of a library's overloads, so the call may well be valid.
  if (request.entities.some((each) => each.kind === 'function' && each.builtin && each.home.parent))
    refuse(
      location,
      `'${name}' is not supported for ${given}`,
      'kerngrad has only some of its overloads. Write this one out as a function of your own.',
    );
  invalid(location, `no '${name}' takes ${given}`);
}

const userCopies = memoize<ClassInfo, [], Map<string, boolean>>(() => new Map());

/** Whether the class has its own constructor or assignment, named by `member`, from another object of its type. */
export function hasUserCopy(info: ClassInfo, member: string): boolean {
  const copies = (entity: FunctionEntity) => {
    if (entity.template !== 'none' || entity.home.owner !== info) return false;
    const [only, ...others] = orNothing(() => instantiate(entity, []))?.parameters.map(referent) ?? [];
    return only !== undefined && others.length === 0 && !only.isVolatile && alike(only, classType(info));
  };
  return cached(userCopies(info), member, () => userMembers(info, member).some(copies));
}

export const isLvalue = (argument: Argument): boolean => argument.kind === 'object' && argument.category === 'lvalue';
