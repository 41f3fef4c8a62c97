import { invalid, type Location } from '../diagnostics';
import type { Func, GlobalVariable, Module } from '../module';
import type { Op } from '../ops';
import type { Field, Type } from '../types';
import type { Value } from '../values';
import { checkParsed } from './check-parsed';
import { AttributeParser } from './parse-attributes';
import { FunctionParser } from './parse-function';
import { MODULE_DEFAULTS } from './syntax';
import { Tokens, nameIn, type IrSource, type Token } from './tokens';

export type { IrSource };

const nameOf = (symbol: Token): string => nameIn(symbol) ?? invalid(symbol.location, `${symbol.text} needs a name`);

function parseField(attributes: AttributeParser): Field {
  const name = attributes.tokens.name("a field's name");
  attributes.tokens.expect(':');
  const type = attributes.type();
  return { ...attributes.record(), name, type };
}

const holds = (type: Type, struct: Type): boolean =>
  type === struct ||
  (type.kind === 'array' && holds(type.element, struct)) ||
  (type.kind === 'struct' && type.fields.some((field) => holds(field.type, struct)));

function parseTypeDeclaration(attributes: AttributeParser): void {
  const { tokens } = attributes;
  const symbol = tokens.symbol('!', 'a name such as !Pair');
  const name = nameOf(symbol);
  tokens.expect('=');
  if (tokens.accept('enum')) {
    attributes.declare(symbol, { ...attributes.scalar(), enumeration: name });
  } else if (tokens.accept('opaque')) {
    const fields = attributes.record();
    if (typeof fields.bytes !== 'number')
      invalid(symbol.location, 'an opaque type needs a size', 'write opaque<bytes=8>');
    attributes.declare(symbol, { kind: 'opaque', name, ...fields });
  } else if (tokens.accept('struct')) {
    const rest = attributes.record();
    const fields = tokens.list('{', '}', () => parseField(attributes));
    const struct = attributes.declare<Type>(symbol, { kind: 'struct', name, fields, ...rest });
    if (fields.some(({ type }) => holds(type, struct))) invalid(symbol.location, `${symbol.text} holds itself`);
  } else tokens.fail("'struct', 'enum' or 'opaque'");
}

function parseGlobal(attributes: AttributeParser): GlobalVariable {
  const { tokens } = attributes;
  const start = tokens.peek().location;
  const name = tokens.name("a variable's name");
  tokens.expect(':');
  const type = attributes.type();
  const location = attributes.location() ?? start;
  return { space: 'device', ...attributes.record(), name, type, location };
}

function parseSupport(attributes: AttributeParser): void {
  const { tokens } = attributes;
  const symbol = tokens.symbol('$', 'a name such as $helper');
  const fields = attributes.record();
  const lines: string[] = [];
  while (tokens.peek().kind === 'code') lines.push(tokens.next().text.replace(/^\| ?/, ''));
  attributes.declare(symbol, { ...fields, name: nameOf(symbol), code: lines.join('\n') });
}

/**
 * Reads the text that `printModule` writes, and verifies it. What has no location gets its own place in the text.
 * Throws a `CompileError` that points at the first fault.
 */
export function parseModule(source: IrSource): Module {
  const tokens = new Tokens(source);
  const attributes = new AttributeParser(tokens);
  const start = tokens.peek().location;
  const places = new Map<Op | Func, Location>();
  const scopes = new Map<string, { readonly file: string; readonly parameters: ReadonlyMap<string, Value> }>();
  const functions: Func[] = [];
  const globals: GlobalVariable[] = [];

  function parseFunction(): Func {
    const kind = (['kernel', 'device', 'host'] as const).find((word) => tokens.accept(word));
    if (!kind) return tokens.fail("'kernel', 'device', 'host', 'global', 'region' or 'support'");
    const symbol = tokens.symbol('@', 'a name such as @f');
    const parser = new FunctionParser(attributes, places);
    const func = parser.function(kind, symbol);
    scopes.set(symbol.text, { file: func.location.file, parameters: parser.parameters });
    return func;
  }

  function parseRegion(): void {
    const symbol = tokens.symbol('^', 'a name such as ^0');
    const owner = tokens.accept('of') ? tokens.symbol('@', 'a function') : undefined;
    const scope = owner && (scopes.get(owner.text) ?? invalid(owner.location, `${owner.text} is not declared above`));
    attributes.file = scope?.file ?? source.path;
    attributes.declare(symbol, new FunctionParser(attributes, places, scope?.parameters).region());
  }

  const header = tokens.accept('module') ? attributes.record() : {};
  while (tokens.accept('type')) parseTypeDeclaration(attributes);
  attributes.closeTypes();
  while (tokens.peek().kind !== 'end') {
    if (tokens.accept('global')) globals.push(parseGlobal(attributes));
    else if (tokens.accept('support')) parseSupport(attributes);
    else if (tokens.accept('region')) parseRegion();
    else if (tokens.accept('detached')) parseFunction();
    else functions.push(parseFunction());
  }
  attributes.requireDeclared();
  const module = { ...MODULE_DEFAULTS, ...header, functions, globals };
  checkParsed(module, places, start);
  return module;
}
