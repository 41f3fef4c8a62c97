// Classes: their declarations, their bases and the scope of their members.
import { refuse, invalid } from '@kerngrad/ir';
import type { ClassSyntax } from '../syntax/ast';
import type { Piece } from '../syntax/split';
import { declarePieces, splitMembers } from './declare';
import { deeper, memoize } from './lazily';
import { bind, childScope, qualifiedName, type Declared, type Scope } from './scope';
import { classType, type CType, type ClassInfo } from './types';

export const PRELUDE_FILE = '<cuda>';

/** The prelude's classes that behave as the real ones do but have other fields, so that one cannot stand for the other. */
export const MODELLED =
  /^(cooperative_groups::|cub::|Eigen::(?!Matrix<|Array<|Quaternion<)|nvcuda::wmma::fragment|cuda::(atomic_ref|pipeline)|at::TensorAccessor|std::(tuple|__ignored|initializer_list))/;

export interface ClassBody {
  /** None for an incomplete class. */
  readonly syntax: ClassSyntax | undefined;
  readonly scope: Scope;
  readonly bases: readonly ClassInfo[];
  readonly members: readonly Piece[];
}

export const classBody = memoize((info: ClassInfo): ClassBody =>
  deeper(info.home.program, info.location, () => {
    const { syntax, scope: outer = info.home } = info.define() ?? {};
    const bases = (syntax?.bases ?? []).map(({ name, modifiers }) => {
      const { location } = name;
      if (modifiers.has('virtual')) refuse(location, 'virtual base classes are not supported', 'Inherit plainly.');
      const base = outer.program.resolver.resolveType({ kind: 'named', name, location }, outer);
      return base.kind === 'class' ? base.info : invalid(location, `'${name.text}' is not a class`);
    });
    const scope = childScope(outer, { kind: 'class', path: info.spellable ? [info.name] : undefined, owner: info });
    const own = syntax?.name?.last.identifier;
    const members = syntax ? splitMembers(syntax.body, own) : [];
    if (own !== undefined) bind(scope, own, { kind: 'type', type: classType(info) });
    declarePieces(scope, members, info.location.file === PRELUDE_FILE, syntax?.key === 'class');
    return { syntax, scope, bases, members };
  }),
);

/** Its name without qualifiers or template arguments. */
export const ownNameOf = (info: ClassInfo): string => classBody(info).syntax?.name?.last.identifier ?? info.name;

/** Its bases, theirs, and so on. */
export const ancestors = memoize((info: ClassInfo): readonly ClassInfo[] =>
  deeper(info.home.program, info.location, () => classBody(info).bases.flatMap((base) => [base, ...ancestors(base)])),
);

export const declaresVirtual = (info: ClassInfo): boolean =>
  classBody(info).members.some((member) => member.kind === 'declaration' && member.modifiers.has('virtual'));

export const isPolymorphic = memoize((info: ClassInfo): boolean => [info, ...ancestors(info)].some(declaresVirtual));

/** The first field of such a class, which tells an object's own class. */
export const CLASS_NUMBER = 'class_number';

export const derivesFrom = (derived: CType, base: CType): boolean =>
  derived.kind === 'class' &&
  base.kind === 'class' &&
  derived.info !== base.info &&
  ancestors(derived.info).includes(base.info);

export function defineClass(syntax: ClassSyntax, scope: Scope): CType {
  const own = syntax.name?.last.identifier ?? syntax.typedefName;
  const spellable = own !== undefined && scope.path !== undefined && !MODELLED.test(qualifiedName(scope, own));
  const name = spellable ? qualifiedName(scope, own) : `${own ?? 'unnamed'}_${++scope.program.serial}`;
  return classType({ name, spellable, home: scope, location: syntax.location, define: () => ({ syntax, scope }) });
}

/** Every declaration of the class that `declared` declares: forward ones, the definition and specializations. */
export const declarationsOf = memoize(({ home, name, builtin }: Declared): Declared[] =>
  (home.names.get(name) ?? []).flatMap((each) =>
    each.kind === 'declared' && each.category === 'class' && each.builtin === builtin ? [each] : [],
  ),
);

export const primaryTemplate = (declared: Declared): Declared => declarationsOf(declared)[0] ?? declared;
