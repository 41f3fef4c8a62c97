// Virtual functions. In place of a pointer to its table, an object that a companion makes holds a number for its class.
import { ancestors, classBody, isPolymorphic } from './classes';
import { instantiate, sameSignature, type Instance } from './functions';
import { fieldsOf } from './layout';
import { memoize, orNothing } from './lazily';
import { lookupIn } from './lookup';
import { typeOfEntity } from './resolve-type';
import { rootOf, type Scope } from './scope';
import type { CType, ClassInfo } from './types';

/** The function with the signature of `method` that a class has itself. */
function ownLike(info: ClassInfo, method: Instance): Instance | undefined {
  const entities = lookupIn(classBody(info).scope, method.entity.name);
  return entities
    .flatMap((each) =>
      each.kind === 'function' && each.home.owner === info && each.template === 'none' ? instantiate(each, []) : [],
    )
    .find((each) => sameSignature(each, method));
}

export const isVirtual = (method: Instance): boolean =>
  method.self !== undefined &&
  method.head.length === 0 &&
  isPolymorphic(method.self) &&
  [method.self, ...ancestors(method.self)].some((info) => ownLike(info, method)?.syntax.modifiers.has('virtual'));

/** What a call of `method` runs, for an object of this class. */
export const overriderIn = (info: ClassInfo, method: Instance): Instance | undefined =>
  [info, ...ancestors(info)].flatMap((each) => ownLike(each, method) ?? [])[0];

/** The classes with bases that are no templates. */
const derivedClassesIn = memoize((scope: Scope): ClassInfo[] =>
  [...scope.names.values()].flat().flatMap((entity) => {
    if (entity.kind === 'namespace') return entity.scope.parent === scope ? derivedClassesIn(entity.scope) : [];
    if (entity.kind !== 'declared' || entity.builtin || entity.category !== 'class' || entity.chunk.template !== 'none')
      return [];
    const type = orNothing(() => typeOfEntity(entity, { identifier: entity.name }, scope, entity.location));
    return type?.kind === 'class' && orNothing(() => ancestors(type.info).length) ? type.info : [];
  }),
);

/** The classes that an object may have where it is known as a `base`. Those of templates count once one has been made. */
export function classesFrom(base: ClassInfo): ClassInfo[] {
  const all = new Set([base, ...derivedClassesIn(rootOf(base.home)), ...base.home.program.classNumbers.keys()]);
  return [...all].filter((info) => info === base || ancestors(info).includes(base));
}

export function numberOfClass(info: ClassInfo): number {
  const { classNumbers } = info.home.program;
  const number = classNumbers.get(info) ?? classNumbers.size + 1;
  classNumbers.set(info, number);
  return number;
}

/** Whether an object with virtual functions can be reached from one of this type. */
export function reachesVirtual(type: CType, seen = new Set<ClassInfo>()): boolean {
  if (type.kind === 'pointer' || type.kind === 'reference') return reachesVirtual(type.to, seen);
  if (type.kind === 'array') return reachesVirtual(type.element, seen);
  if (type.kind !== 'class' || seen.has(type.info)) return false;
  seen.add(type.info);
  return isPolymorphic(type.info) || fieldsOf(type.info).some((field) => reachesVirtual(field.type, seen));
}
