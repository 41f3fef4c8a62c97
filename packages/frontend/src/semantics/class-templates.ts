// Which definition of a class a name and its template arguments pick.
import { at, refuse, type Location } from '@kerngrad/ir';
import { LIMITS } from '../limits';
import type { ClassSyntax, NamePart, TemplateHead } from '../syntax/ast';
import { MODELLED, declarationsOf, primaryTemplate } from './classes';
import { declarationOf, variablesOf } from './declare';
import { checkEigenType } from './eigen';
import { cached, memoize, unlessInvalid } from './lazily';
import { qualifiedName, typesIn, type Declared, type Scope, type TemplateArgument } from './scope';
import {
  bindArguments,
  deduction,
  matchArguments,
  resolveArguments,
  sameArguments,
  uniqueArguments,
} from './templates';
import { classType, isSpellable, spellArguments, type CType } from './types';

interface Pattern {
  readonly declared: Declared;
  readonly head: TemplateHead;
  readonly syntax: ClassSyntax | undefined;
  /** Has arguments if this is a specialization. */
  readonly part: NamePart | undefined;
}

function patternOf(declared: Declared): Pattern {
  const { base } = variablesOf(declared);
  const part = base.kind === 'class' || base.kind === 'named' ? base.name?.last : undefined;
  return {
    declared,
    head: declarationOf(declared).heads.at(-1) ?? [],
    syntax: base.kind === 'class' ? base : undefined,
    part,
  };
}

/** The template's parameters, with the defaults from whichever of its declarations gave them. */
const headOf = memoize((template: Declared): TemplateHead => {
  const heads = declarationsOf(template)
    .map(patternOf)
    .flatMap(({ part, head }) => (part?.arguments ? [] : [head]));
  return heads.find((head) => head.some(({ fallback }) => fallback)) ?? at(heads, 0);
});

function patternArguments({ declared, part }: Pattern, scope: Scope): readonly TemplateArgument[] {
  const template = primaryTemplate(declared);
  return bindArguments(
    headOf(template),
    template.scope,
    (part && resolveArguments(part, scope)) ?? [],
    declared.location,
  ).arguments;
}

/** The scope in which a specialization's parameters make it equal `actual`, if they can. */
function matchPattern(pattern: Pattern, actual: readonly TemplateArgument[]): Scope | undefined {
  const { declared, head, part } = pattern;
  const d = deduction(head, declared.scope);
  return unlessInvalid(() => {
    if (!matchArguments(part?.arguments ?? [], actual, d)) return undefined;
    const { scope } = bindArguments(head, declared.scope, [], declared.location, d.found);
    return sameArguments(patternArguments(pattern, scope), actual) ? scope : undefined;
  });
}

function isAsNarrow(a: Pattern, b: Pattern): boolean {
  const sample = unlessInvalid(() => patternArguments(a, uniqueArguments(a.head, a.declared.scope)));
  return a === b || (sample !== undefined && matchPattern(b, sample) !== undefined);
}

function chooseDefinition(template: Declared, actual: readonly TemplateArgument[], location: Location) {
  const patterns = declarationsOf(template)
    .map(patternOf)
    .filter(({ syntax }) => syntax);
  const matches = patterns.flatMap((pattern) => {
    const scope = pattern.part?.arguments && matchPattern(pattern, actual);
    return scope ? [{ pattern, scope }] : [];
  });
  const best = matches.find((a) => matches.every((b) => isAsNarrow(a.pattern, b.pattern)));
  if (best?.pattern.syntax) return { syntax: best.pattern.syntax, scope: best.scope };
  if (matches.length > 0) {
    refuse(
      location,
      `cannot tell which specialization of '${template.name}' is meant`,
      'Specialize it for these arguments.',
    );
  }
  const primary = patterns.find(({ part }) => !part?.arguments);
  return (
    primary?.syntax && {
      syntax: primary.syntax,
      scope: bindArguments(primary.head, primary.declared.scope, actual, location).scope,
    }
  );
}

const instancesOf = memoize<Declared, [], Map<string, CType>>(() => new Map());

export function instantiateClass(template: Declared, written: readonly TemplateArgument[], location: Location): CType {
  const actual = bindArguments(headOf(template), template.scope, written, location).arguments;
  const name = qualifiedName(template.home, template.name) + spellArguments(actual);
  if (name.length > LIMITS.typeName) {
    refuse(
      location,
      `the name of an instance of '${template.name}' is longer than ${LIMITS.typeName} characters`,
      'Nest fewer templates.',
    );
  }
  if (template.builtin) checkEigenType(name, template.home.program, location);
  return cached(instancesOf(template), name, () =>
    classType({
      name,
      spellable: template.scope.path !== undefined && !MODELLED.test(name) && typesIn(actual).every(isSpellable),
      home: template.home,
      location: template.location,
      instanceOf: { template, arguments: actual },
      define: () => chooseDefinition(template, actual, location),
    }),
  );
}

/** The class that `declared` names, with the template arguments in `part` as written in `scope`. */
export function declaredClass(declared: Declared, part: NamePart, scope: Scope, location: Location): CType {
  const template = primaryTemplate(declared);
  if (template.chunk.template !== 'none') {
    const written = resolveArguments(part, scope);
    if (!written)
      refuse(location, `the arguments of the class template '${declared.name}' are not deduced`, 'Write them out.');
    return instantiateClass(template, written, location);
  }
  const definition = declarationsOf(declared).find(({ chunk }) => chunk.members);
  if (definition) return scope.program.resolver.resolveType(variablesOf(definition).base, definition.scope);
  const name = qualifiedName(template.home, template.name);
  return cached(instancesOf(template), name, () =>
    classType({ name, spellable: true, home: template.home, location: template.location, define: () => undefined }),
  );
}
