// The arguments of a class template that a declaration leaves out, as in `Box b(1.0f)`.
import { refuse, type Location } from '@kerngrad/ir';
import type { Argument } from '../lower/values';
import { CONSTRUCTOR, type TypeSyntax } from '../syntax/ast';
import { instantiateClass } from './class-templates';
import { declarationsOf, primaryTemplate } from './classes';
import { declarationOf, declarePieces, splitMembers } from './declare';
import { unlessInvalid } from './lazily';
import { findName, guideKey, lookupIn } from './lookup';
import { chooseOverload, conversionCost, isLvalue } from './overloads';
import { resolveType } from './resolve-type';
import { childScope, type Declared, type Scope } from './scope';
import { bindArguments, deduction, matchParameter, uniqueArguments } from './templates';
import { identical, qualified, unqualified, type CType } from './types';

/** What each constructor that can take these arguments makes of the template's parameters. */
function fromConstructors(template: Declared, given: readonly Argument[], location: Location): CType[] {
  const definition = declarationsOf(template).find(({ chunk }) => chunk.members);
  if (!definition?.chunk.members) return [];
  const head = declarationOf(definition).heads.at(-1) ?? [];
  const members = childScope(uniqueArguments(head, definition.scope));
  declarePieces(members, splitMembers(definition.chunk.members, template.name), template.builtin);
  return (members.names.get(CONSTRUCTOR) ?? []).flatMap((entity) => {
    const parameters = entity.kind === 'function' ? entity.syntax().parameters : [];
    const next = parameters[given.length];
    if (given.length > parameters.length || (next && !next.fallback)) return [];
    const d = deduction(head, definition.scope);
    const deduce = () => {
      const matches = given.every((each, i) => {
        const pattern = parameters[i]?.type;
        // A class's own parameter makes no forwarding reference.
        return (
          !pattern ||
          each.kind === 'list' ||
          matchParameter(pattern, each.type, isLvalue(each) && !('rvalue' in pattern && pattern.rvalue), d)
        );
      });
      if (!matches) return undefined;
      const bound = bindArguments(head, definition.scope, [], location, d.found);
      const takes = (each: Argument, i: number) =>
        unlessInvalid(() => parameters[i] && conversionCost(each, resolveType(parameters[i].type, bound.scope)));
      return given.every(takes) ? instantiateClass(template, bound.arguments, location) : undefined;
    };
    return unlessInvalid(deduce) ?? [];
  });
}

/** The class that `syntax` stands for, if it names a class template without arguments. */
export function deduceClass(syntax: TypeSyntax, all: readonly Argument[], scope: Scope): CType | undefined {
  if (syntax.kind === 'qualified') {
    const type = deduceClass(syntax.type, all, scope);
    return type && qualified(type, syntax);
  }
  const [entity] = syntax.kind === 'named' && !syntax.name.last.arguments ? findName(syntax.name, scope) : [];
  if (entity?.kind !== 'declared' || entity.category !== 'class' || entity.chunk.template === 'none') return undefined;
  const template = primaryTemplate(entity);
  const { location } = syntax;
  const given = all.length === 1 && all[0]?.kind === 'list' ? all[0].items : all;
  const [first] = given;
  if (
    given.length === 1 &&
    first?.kind === 'object' &&
    first.type.kind === 'class' &&
    first.type.info.instanceOf?.template === template
  )
    return unqualified(first.type);
  const guides = { entities: lookupIn(template.home, guideKey(template.name)), arguments: given };
  const guided = chooseOverload(guides, template.name, location);
  if (guided?.instance?.result && guided.costs.every(({ rank }) => rank <= 1)) return guided.instance.result;
  const [type, ...others] = [
    ...fromConstructors(template, given, location),
    ...(guided?.instance?.result ? [guided.instance.result] : []),
  ];
  if (!type || others.some((other) => !identical(other, type)))
    refuse(
      location,
      `cannot tell which arguments of the class template '${template.name}' are meant`,
      'Write them out.',
    );
  return type;
}
