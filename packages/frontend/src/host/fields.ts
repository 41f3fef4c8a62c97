// The fields of classes, and their types.
import { CompileError, at } from '@kerngrad/ir';
import { attempt } from '../semantics/lazily';
import type { Context } from './context';
import { declaredBy, lineageOf, type HostClass, type Member } from './declarations';
import { fieldOf, unify, type Value } from './graph';
import { asBase, resolveType, type HostType, type ObjectType } from './types';
import { declare } from './values';

export const isStatic = ({ chunk }: Member): boolean => chunk.modifiers.has('static');

export const isReference = (field: Member, { all }: Context): boolean =>
  declaredBy(field, all).declarator.type.kind === 'reference';

export const ownFields = ({ members }: HostClass): Member[] =>
  [...members.variables.values()].map((each) => at(each, 0)).filter((each) => !isStatic(each));

export const fieldNamed = (of: HostClass, name: string, cx: Context): Member | undefined =>
  lineageOf(cx.all, of).flatMap(({ members }) => members.variables.get(name) ?? [])[0];

export function fieldType(type: ObjectType, field: Member, cx: Context): HostType {
  const { all } = cx;
  const { bindings } = asBase(type, field.owner ?? type.of, all);
  return resolveType(declaredBy(field, all).declarator.type, { all, bindings, owner: field.owner });
}

export function fieldValue(object: Value, type: ObjectType, field: Member, cx: Context): Value {
  const { variables, declarator } = declaredBy(field, cx.all);
  const { name } = field;
  const holder = { ...object, type: asBase(type, field.owner ?? type.of, cx.all) };
  const value = { type: fieldType(type, field, cx), node: fieldOf(object.node, name), field: { object: holder, name } };
  if (field.owner?.definition().syntax.key === 'union') unify(value.node, fieldOf(object.node, ''));
  cx.facts.variables.add(variables);
  declare(value, { location: declarator.location, name: field.name, syntax: declarator.type, isListed: true }, cx);
  return value;
}

export const fieldsOf = (type: ObjectType, cx: Context): Member[] => lineageOf(cx.all, type.of).flatMap(ownFields);

/** The fields whose declarations can be read, with their types. */
export function typedFields(type: ObjectType, cx: Context): [Member, HostType][] {
  return fieldsOf(type, cx).flatMap((field): [Member, HostType][] => {
    const found = attempt(() => fieldType(type, field, cx));
    return found instanceof CompileError ? [] : [[field, found]];
  });
}
