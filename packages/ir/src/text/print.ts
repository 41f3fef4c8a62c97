import type { Func, GlobalVariable, Module } from '../module';
import type { Region, Support } from '../ops';
import { freeValues } from '../traverse';
import { wrapped } from './layout';
import { quoted } from './names';
import { AttributePrinter, withAttributes, type NamedType } from './print-attributes';
import { FunctionPrinter } from './print-function';
import { MODULE_DEFAULTS } from './syntax';

export interface PrintOptions {
  /** For reading and for tests: no locations, reserved names or C++ of helpers. It still parses. */
  readonly brief?: boolean | undefined;
}

function declareType(attributes: AttributePrinter, type: NamedType, symbol: string): string {
  const head = `type ${symbol} = `;
  switch (type.kind) {
    case 'scalar':
      return `${head}enum ${type.name}`;
    case 'opaque': {
      const { kind, name, ...rest } = type;
      return wrapped(withAttributes(`${head}opaque`, attributes.entries(rest)));
    }
    case 'struct': {
      const { kind, name, fields, ...rest } = type;
      const open = `${wrapped(withAttributes(`${head}struct`, attributes.entries(rest)))} {`;
      const items = fields.map(({ name: field, type: fieldType, ...more }) =>
        withAttributes(`${quoted(field)}: ${attributes.type(fieldType)}`, attributes.entries(more)),
      );
      return wrapped({ open, items, close: '}' });
    }
  }
}

function declareSupport(attributes: AttributePrinter, { name, code, ...rest }: Support, symbol: string): string {
  if (attributes.isBrief) return `support ${symbol}`;
  const lines = code === '' ? [] : code.split('\n').map((line) => `  |${line && ` ${line}`}`);
  return [wrapped(withAttributes(`support ${symbol} `, attributes.entries(rest))), ...lines].join('\n');
}

function declareGlobal(attributes: AttributePrinter, { name, type, location, ...rest }: GlobalVariable): string {
  const head = `global ${quoted(name)}: ${attributes.type(type)}${attributes.suffix(location)} `;
  return wrapped(withAttributes(head, attributes.entries(rest)));
}

/** The function whose parameters a region uses. A derivative may share them with its primal, which comes first. */
function ownerOf(region: Region, functions: Iterable<Func>): Func | undefined {
  const free = [...freeValues(region)];
  if (free.length === 0) return undefined;
  return [...functions].find(({ params }) => free.every((value) => params.some((param) => param.value === value)));
}

/** The text form of a module, from which `parseModule` makes an equal one. */
export function printModule(module: Module, { brief = false }: PrintOptions = {}): string {
  const { functions, globals, reservedNames, ...rest } = module;
  const attributes = new AttributePrinter(brief);
  for (const func of functions) attributes.functions.of(func, func.id);
  const items = attributes.entries(brief ? rest : { ...rest, reservedNames }, MODULE_DEFAULTS);
  const header = items.length > 0 ? wrapped(withAttributes('module ', items)) : '';
  const variables = globals.map((global) => declareGlobal(attributes, global));

  // Each of these tables can grow while it is printed.
  const listed = new Set(functions);
  const bodies: string[] = [];
  for (const func of attributes.functions.assigned.keys())
    bodies.push(new FunctionPrinter(attributes).function(func, listed.has(func) ? '' : 'detached '));
  for (const [region, symbol] of attributes.regions.assigned) {
    const owner = ownerOf(region, attributes.functions.assigned.keys());
    bodies.push(new FunctionPrinter(attributes).standalone(symbol, region, owner));
  }
  attributes.file = undefined;
  const supports: string[] = [];
  for (const [support, symbol] of attributes.supports.assigned)
    supports.push(declareSupport(attributes, support, symbol));
  const types: string[] = [];
  for (const [type, symbol] of attributes.types.assigned) types.push(declareType(attributes, type, symbol));

  const parts = [header, [...types, ...variables].join('\n'), ...bodies, supports.join(brief ? '\n' : '\n\n')];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** One function in brief, without the declarations that it refers to. */
export const printFunction = (func: Func): string =>
  `${new FunctionPrinter(new AttributePrinter(true)).function(func)}\n`;
