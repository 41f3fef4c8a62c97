// From the syntax of a type to the type.
import { CompileError, at, constant, isScalarName, refuse, invalid, scalar, type Location } from '@kerngrad/ir';
import { simpleName, type EnumSyntax, type NamePart, type TypeSyntax } from '../syntax/ast';
import { declaredClass } from './class-templates';
import { defineClass } from './classes';
import { declaratorOf, variablesOf } from './declare';
import { cached, deeper, memoize } from './lazily';
import { lookupName } from './lookup';
import { bind, childScope, qualifiedName, type Declared, type Entity, type Scope } from './scope';
import { instantiation } from './templates';
import { VOID, arrayType, pointerType, qualified, referenceType, scalarType, type CType } from './types';

function builtinType(words: readonly string[], location: Location): CType {
  if (words.includes('void')) return VOID;
  if (words.includes('double') && words.includes('long'))
    refuse(location, "'long double' is not supported", "Use 'double'.");
  const size = words.filter((word) => !['signed', 'unsigned', 'int'].includes(word)).join(' ');
  const sign = words.includes('unsigned') ? 'unsigned' : words.includes('signed') && size === 'char' ? 'signed' : '';
  const name = `${sign} ${size}`.trim() || 'int';
  return isScalarName(name) ? scalarType(name) : invalid(location, `'${words.join(' ')}' is not a type`);
}

function defineEnum(syntax: EnumSyntax, scope: Scope): CType {
  const enumerators = childScope(scope);
  const fixed = syntax.underlying && resolveType(syntax.underlying, scope);
  let next = 0n;
  const values = syntax.enumerators.map(({ name, value: given }) => {
    const value = given ? scope.program.evaluator.constantInteger(given, enumerators) : next;
    const type = scalar(fixed?.kind === 'scalar' ? fixed.name : BigInt.asIntN(32, value) === value ? 'int' : 'long');
    bind(enumerators, name, { kind: 'constant', type, value: constant(type, value) });
    next = value + 1n;
    return value;
  });
  const fits = (narrow: (bits: number, value: bigint) => bigint) =>
    values.every((value) => narrow(32, value) === value);
  const underlying =
    fixed?.kind === 'scalar' ? fixed.name : fits(BigInt.asIntN) ? 'int' : fits(BigInt.asUintN) ? 'unsigned' : 'long';
  const own = syntax.name ?? syntax.typedefName;
  const name = own !== undefined && scope.path ? qualifiedName(scope, own) : undefined;
  const isNeverNegative = !fixed && !syntax.scoped && values.every((value) => value >= 0n);
  const type: CType = { kind: 'enum', info: { name, underlying, isNeverNegative, scoped: syntax.scoped, enumerators } };
  const irType = { ...scalar(underlying), ...(name !== undefined && { enumeration: name }) };
  syntax.enumerators.forEach((each, i) => {
    bind(enumerators, each.name, { kind: 'constant', type, value: constant(irType, at(values, i)) });
  });
  return type;
}

export function resolveType(syntax: TypeSyntax, scope: Scope): CType {
  const { location } = syntax;
  switch (syntax.kind) {
    case 'builtin':
      return builtinType(syntax.words, location);
    case 'named': {
      const { name } = syntax;
      const type = typeOfEntity(at(lookupName(name, scope), 0), name.last, scope, location);
      return type ?? invalid(location, `'${name.text}' is not a type`);
    }
    case 'decltype':
      return scope.program.evaluator.typeOfExpression(syntax.expression, scope);
    case 'qualified':
      return qualified(resolveType(syntax.type, scope), syntax);
    case 'pointer':
      return pointerType(resolveType(syntax.to, scope));
    case 'reference':
      return referenceType(resolveType(syntax.to, scope), syntax.rvalue);
    case 'array': {
      const length = syntax.length && Number(scope.program.evaluator.constantInteger(syntax.length, scope));
      if (length !== undefined && length < 0) invalid(location, 'an array has a negative length');
      return arrayType(resolveType(syntax.element, scope), length);
    }
    case 'function':
      return {
        kind: 'function',
        result: resolveType(syntax.result, scope),
        parameters: syntax.parameters.map((each) => resolveType(each, scope)),
        location,
      };
    case 'class':
      return cached(scope.defined, syntax, () => defineClass(syntax, scope));
    case 'enum':
      return cached(scope.defined, syntax, () => defineEnum(syntax, scope));
  }
}

/** A type of the prelude, by its name. */
export const globalType = (name: string, scope: Scope, location: Location): CType =>
  resolveType({ kind: 'named', name: { ...simpleName(name, location), rooted: true }, location }, scope);

export function refuseFunctionPointer(location: Location): never {
  refuse(
    location,
    'a function is not supported as a value here',
    'Store it in a pointer whose type is written out, and use or pass that.',
  );
}

const aliasedType = memoize((declared: Declared) => resolveType(declaratorOf(declared).type, declared.scope));

/** The type that `entity` is, given the template arguments in `part` as written in `scope`; none if it is no type. */
export function typeOfEntity(entity: Entity, part: NamePart, scope: Scope, location: Location): CType | undefined {
  if (entity.kind === 'type') {
    // Inside a class template its own name is the instance, or with arguments the template again.
    const template = entity.type.kind === 'class' ? entity.type.info.instanceOf?.template : undefined;
    return template && part.arguments ? typeOfEntity(template, part, scope, location) : entity.type;
  }
  if (entity.kind === 'broken') throw new CompileError('unsupported', []);
  if (entity.kind !== 'declared') return undefined;
  return deeper(scope.program, location, () => {
    switch (entity.category) {
      case 'class':
        return declaredClass(entity, part, scope, location);
      case 'enum':
        return resolveType(variablesOf(entity).base, entity.scope);
      case 'alias': {
        // `typedef struct A A;` means the struct, wherever that is defined.
        const struct = entity.home.names
          .get(entity.name)
          ?.find((each) => each.kind === 'declared' && each.category === 'class' && each.builtin === entity.builtin);
        if (struct) return typeOfEntity(struct, part, scope, location);
        if (entity.chunk.template === 'none') return aliasedType(entity);
        return resolveType(declaratorOf(entity).type, instantiation(entity, part, scope, location).scope);
      }
      case 'variable':
      case 'enumerator':
        return undefined;
    }
  });
}
