// From parse trees to the syntax of names, types and declarations.
import { at, invalid, type Location } from '@kerngrad/ir';
import type { TerminalNode } from 'antlr4ng';
import * as Tree from '../generated/CudaParser';
import {
  CONVERSION,
  simpleName,
  type Declaration,
  type Declarator,
  type FunctionSyntax,
  type Initializer,
  type Name,
  type NamePart,
  type ParameterSyntax,
  type TemplateArgumentSyntax,
  type TemplateHead,
  type TemplateParameter,
  type TypeSyntax,
  type Variables,
} from './ast';
import { mentionsIn } from './mentions';
import { readArguments, readClause, readComma, readExpression, readList } from './read-expressions';
import { joinTokens } from './tokens';
import { locate, optional, present, taggedOf, textOf, tokensOf } from './tree';

export const textsOf = (nodes: readonly TerminalNode[]): Set<string> => new Set(nodes.map((node) => node.getText()));

export const autoType = (location: Location, identifier = 'auto'): TypeSyntax => ({
  kind: 'named',
  name: simpleName(identifier, location),
  location,
});

function readTemplateArgument(tree: Tree.TemplateArgumentContext): TemplateArgumentSyntax {
  const type = optional(tree.typeId(), readTypeId);
  if (type) return { kind: 'type', type, expands: optional(tree._pack, () => mentionsIn(type)) };
  const value = readExpression(present(tree.expression()));
  return { kind: 'value', value, expands: optional(tree._pack, () => mentionsIn(value)) };
}

function readNamePart(tree: Tree.NamePartContext): NamePart {
  const operator = tree.operatorName();
  if (operator?.specifier().length) {
    const convertsTo = withPointers(present(readSpecifiers(operator.specifier()).type), operator.pointerOperator());
    return { identifier: CONVERSION, convertsTo };
  }
  const identifier = (operator ?? present(tree.Identifier())).getText();
  return { identifier, arguments: tree.templateArguments()?.templateArgument().map(readTemplateArgument) };
}

export function readName(tree: Tree.NameContext): Name {
  const typeOf = optional(tree.commaExpression(), readComma);
  const parts = [...(typeOf ? [{ identifier: 'decltype', typeOf }] : []), ...tree.namePart().map(readNamePart)];
  const qualifiers = parts.slice(0, -1);
  const last = at(parts, -1);
  return { rooted: Boolean(tree._root), qualifiers, last, text: textOf(tree), location: locate(tree) };
}

export function readSimpleTypes(trees: readonly Tree.SimpleTypeContext[], auto?: string): TypeSyntax {
  const first = at(trees, 0);
  const location = locate(first);
  const words = trees.flatMap((tree) => tree.BuiltinType()?.getText() ?? []);
  if (trees.length > 1 && words.length < trees.length) invalid(location, 'a declaration names two types');
  if (words.includes('auto')) return autoType(location, auto);
  if (words.length > 0) return { kind: 'builtin', words, location };
  const name = optional(first.name(), readName);
  if (name) return { kind: 'named', name, location };
  return { kind: 'decltype', expression: readComma(present(first.commaExpression())), location };
}

function readAttribute(trees: readonly Tree.AttributeContext[], keyword: string) {
  return trees
    .find((tree) => tree._keyword?.text === keyword)
    ?.templateArgument()
    .map(readTemplateArgument);
}

const readAlignments = (trees: readonly Tree.AttributeContext[]) =>
  trees.flatMap((tree) => readAttribute([tree], 'alignas') ?? []);

function readDefinedType(tree: Tree.SpecifierContext, typedefName: string | undefined): TypeSyntax | undefined {
  const record = tree.classSpecifier();
  const enumeration = tree.enumSpecifier();
  if (record) {
    return {
      kind: 'class',
      key: present(record._key?.text),
      name: optional(record.name(), readName),
      typedefName,
      alignments: readAlignments(record.attribute()),
      isPacked: taggedOf(present(record._key)).token.isPacked ?? false,
      bases: record.baseClass().map((base) => ({ name: readName(base.name()), modifiers: textsOf(base.Modifier()) })),
      body: present(taggedOf(record.ClassBody().symbol).inner),
      location: locate(tree),
    };
  }
  if (!enumeration) return undefined;
  return {
    kind: 'enum',
    name: enumeration.Identifier()?.getText(),
    typedefName,
    scoped: Boolean(enumeration._scoped),
    underlying: enumeration.simpleType().length > 0 ? readSimpleTypes(enumeration.simpleType()) : undefined,
    enumerators: enumeration
      .enumerator()
      .map((each) => ({ name: each.Identifier().getText(), value: optional(each.expression(), readExpression) })),
    location: locate(tree),
  };
}

function qualify(type: TypeSyntax, modifiers: ReadonlySet<string>): TypeSyntax {
  const isConst = modifiers.has('const');
  const isVolatile = modifiers.has('volatile');
  return isConst || isVolatile ? { kind: 'qualified', type, isConst, isVolatile, location: type.location } : type;
}

/** `firstName` is that of the first declarator, and `auto` what to call the type that `auto` stands for. */
function readSpecifiers(
  trees: readonly Tree.SpecifierContext[],
  { firstName, auto }: { firstName?: string | undefined; auto?: string | undefined } = {},
) {
  const modifiers = textsOf(trees.flatMap((tree) => tree.Modifier() ?? []));
  const simple = trees.flatMap((tree) => tree.simpleType() ?? []);
  const typedefName = modifiers.has('typedef') ? firstName : undefined;
  const base =
    simple.length > 0
      ? readSimpleTypes(simple, auto)
      : trees.flatMap((tree) => readDefinedType(tree, typedefName) ?? [])[0];
  const attributes = trees.flatMap((tree) => tree.attribute() ?? []);
  return { modifiers, attributes, base, type: base && qualify(base, modifiers) };
}

const required = (type: TypeSyntax | undefined, location: Location): TypeSyntax =>
  type ?? invalid(location, 'this declaration has no type');

function withPointers(base: TypeSyntax, operators: readonly Tree.PointerOperatorContext[]): TypeSyntax {
  return operators.reduce<TypeSyntax>((to, tree) => {
    const operator = tree._operator?.text;
    const location = base.location;
    if (operator !== '*') return { kind: 'reference', to, rvalue: operator === '&&', location };
    return qualify({ kind: 'pointer', to, location }, textsOf(tree.Modifier()));
  }, base);
}

function withSuffixes(base: TypeSyntax, tree: Tree.DeclaratorContext | Tree.AbstractDeclaratorContext): TypeSyntax {
  const { location } = base;
  if (tree.parameters()) {
    const parameters = readParameters(tree.parameters()).parameters.map(({ type }) => type);
    return { kind: 'function', result: base, parameters, location };
  }
  return tree
    .arrayBound()
    .reduceRight<TypeSyntax>(
      (element, bound) => ({ kind: 'array', element, length: optional(bound.expression(), readExpression), location }),
      base,
    );
}

function declaredType(base: TypeSyntax, tree: Tree.DeclaratorContext): TypeSyntax {
  const type = withSuffixes(withPointers(base, tree.pointerOperator()), tree);
  return tree._nested ? declaredType(type, tree._nested) : type;
}

const nameIn = (tree: Tree.DeclaratorContext): Tree.NameContext =>
  tree._nested ? nameIn(tree._nested) : present(tree.name());
const declaredName = (tree: Tree.DeclaratorContext): string => readName(nameIn(tree)).last.identifier;

function abstractType(base: TypeSyntax, tree: Tree.AbstractDeclaratorContext): TypeSyntax {
  const outer = tree.pointerOperator().filter((operator) => !tree._inner.includes(operator));
  return withPointers(withSuffixes(withPointers(base, outer), tree), tree._inner);
}

export const readTypeId = (tree: Tree.TypeIdContext): TypeSyntax =>
  abstractType(required(readSpecifiers(tree.specifier()).type, locate(tree)), tree.abstractDeclarator());

/** `const T v[N]` gives `const T*`, `T m[][N]` gives `T (*)[N]`, and so does `T (*const m)[N]`. */
function parameterTypeText(tree: Tree.ParameterContext): string {
  const named = tree.declarator();
  const declarator = present(named ?? tree.abstractDeclarator());
  const bounds = declarator.arrayBound().map(textOf);
  const outer = declarator.pointerOperator();
  const inner = named ? named._nested?.pointerOperator() : present(tree.abstractDeclarator())._inner;
  const base = joinTokens([...tree.specifier(), ...outer.filter((each) => !inner?.includes(each))].flatMap(tokensOf));
  if (inner?.length) return `${base} (${inner.map((each) => each._operator?.text).join('')})${bounds.join('')}`;
  return bounds.length > 1 ? `${base} (*)${bounds.slice(1).join('')}` : bounds.length > 0 ? `${base}*` : base;
}

function readParameter(tree: Tree.ParameterContext, auto?: string): ParameterSyntax {
  const base = required(readSpecifiers(tree.specifier(), { auto }).type, locate(tree));
  const declarator = tree.declarator();
  return {
    name: optional(declarator, declaredName) ?? tree.Identifier()?.getText(),
    expands: optional(tree._pack, () => mentionsIn(base)),
    type: declarator ? declaredType(base, declarator) : abstractType(base, present(tree.abstractDeclarator())),
    typeText: parameterTypeText(tree),
    restrict: declarator?.getText().includes('__restrict') ?? false,
    fallback: optional(tree.clause(), (clause) => ({ value: readClause(clause), text: textOf(clause) })),
    location: locate(declarator?.name() ?? tree),
  };
}

/** Each `auto` among the parameters becomes a template parameter, listed in `invented`. */
export function readParameters(tree: Tree.ParametersContext | null) {
  const trees = tree?.getText() === '(void)' ? [] : (tree?.parameter() ?? []);
  const invented: TemplateParameter[] = [];
  const parameters = trees.map((parameter, i) => {
    const name = `auto:${i}`;
    if (parameter.specifier().some((each) => each.getText() === 'auto'))
      invented.push({ name, text: name, isPack: Boolean(parameter._pack) });
    return readParameter(parameter, name);
  });
  return { parameters, invented };
}

function readTemplateParameter(tree: Tree.TemplateParameterContext, index: number): TemplateParameter {
  const text = textOf(tree);
  const unnamed = `unnamed:${index}`;
  const parameter = optional(tree.parameter(), readParameter);
  if (parameter) {
    const fallback = optional(parameter.fallback, ({ value }) => ({ kind: 'value', value }) as const);
    return {
      name: parameter.name ?? unnamed,
      type: parameter.type,
      fallback,
      isPack: Boolean(parameter.expands),
      text,
    };
  }
  const fallback = optional(tree.typeId(), (type) => ({ kind: 'type', type: readTypeId(type) }) as const);
  return { name: tree.Identifier()?.getText() ?? unnamed, fallback, isPack: Boolean(tree._pack), text };
}

export const readTemplateHeads = (trees: readonly Tree.TemplateHeadContext[]): TemplateHead[] =>
  trees.map((tree) => tree.templateParameter().map(readTemplateParameter));

function readInitializer(tree: Tree.InitializerContext | Tree.MemberInitializerContext): Initializer {
  const clause = tree instanceof Tree.InitializerContext ? tree.clause() : null;
  if (clause) return { style: 'copy', arguments: [readClause(clause)] };
  return {
    style: 'direct',
    arguments: optional(tree.argumentList(), readArguments) ?? [readList(present(tree.bracedList()))],
  };
}

function readDeclarator(base: TypeSyntax, tree: Tree.InitDeclaratorContext): Declarator {
  const declarator = tree.declarator();
  const bindings = declarator ? undefined : tree.Identifier().map((node) => node.getText());
  return {
    name: optional(declarator, declaredName) ?? present(bindings).join('_'),
    bindings,
    type: declarator ? declaredType(base, declarator) : withPointers(base, tree.pointerOperator()),
    width: optional(tree._width, readExpression),
    initializer: optional(tree.initializer(), readInitializer),
    location: locate(declarator?.name() ?? tree),
  };
}

export function readVariables(
  specifiers: readonly Tree.SpecifierContext[],
  declarators: readonly Tree.InitDeclaratorContext[],
): Variables {
  const location = locate(at(specifiers, 0));
  const firstName = optional(declarators[0]?.declarator(), declaredName);
  const { modifiers, attributes, base, type } = readSpecifiers(specifiers, { firstName });
  return {
    kind: 'variables',
    modifiers,
    alignments: readAlignments(attributes),
    base: required(base, location),
    declarators: declarators.map((tree) => readDeclarator(required(type, location), tree)),
    location,
  };
}

export function readDeclaration(tree: Tree.DeclarationContext): Declaration {
  const location = locate(tree);
  if (tree instanceof Tree.SimpleDeclarationContext) return readVariables(tree.specifier(), tree.initDeclarator());
  if (tree instanceof Tree.AliasDeclarationContext) {
    const type = readTypeId(tree.typeId());
    const declarator = { name: tree.Identifier().getText(), type, location };
    return { kind: 'variables', modifiers: new Set(['typedef']), base: type, declarators: [declarator], location };
  }
  if (tree instanceof Tree.NamespaceAliasContext) {
    return { kind: 'using', name: readName(tree.name()), alias: tree.Identifier().getText(), location };
  }
  if (tree instanceof Tree.UsingDeclarationContext) {
    const name = readName(tree.name());
    if (tree._directive) return { kind: 'using-namespace', name, location };
    return { kind: 'using', name, alias: name.last.identifier, location };
  }
  const assertion = present(tree instanceof Tree.StaticAssertionContext ? tree : undefined);
  const message = [...textsOf(assertion.String())].join(' ');
  return { kind: 'static-assert', condition: readExpression(assertion.expression()), message, location };
}

const isOfType = (tree: Tree.SpecifierContext) =>
  tree.simpleType() !== null || /^(const|volatile)$/.test(tree.getText());

export function readFunction(tree: Tree.FunctionUnitContext): FunctionSyntax {
  const { modifiers, attributes, type } = readSpecifiers(tree.specifier());
  const name = readName(tree.name());
  const { parameters, invented } = readParameters(tree.parameters());
  const heads = readTemplateHeads(tree.templateHead());
  return {
    heads: invented.length > 0 ? [[...(heads[0] ?? []), ...invented]] : heads,
    modifiers,
    launchBounds: readAttribute(attributes, '__launch_bounds__'),
    name,
    result:
      optional(tree.typeId(), readTypeId) ??
      name.last.convertsTo ??
      (type && withPointers(type, tree.pointerOperator())),
    resultText: joinTokens([...tree.specifier().filter(isOfType), ...tree.pointerOperator()].flatMap(tokensOf)),
    parameters,
    isConst: textsOf(tree.Modifier()).has('const'),
    memberInitializers: tree
      .memberInitializer()
      .map((each) => ({ name: readName(each.name()), initializer: readInitializer(each) })),
    special: tree._special?.text,
  };
}
