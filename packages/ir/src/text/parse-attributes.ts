import { invalid, type Location } from '../diagnostics';
import { arrayOf, isScalarName, scalar, type ScalarType, type Type } from '../types';
import type { Attributes } from './syntax';
import { unquoted, type Token, type Tokens } from './tokens';

const LITERALS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['undefined', undefined],
  ['inf', Infinity],
  ['-inf', -Infinity],
  ['nan', NaN],
]);

export const numberIn = (text: string): number => Number(LITERALS.get(text) ?? text);

interface Declaration {
  readonly firstUse: Token;
  /** Handed to each use, and filled in by the declaration. */
  readonly object: object;
  isDeclared: boolean;
}

/** Reads attributes, types and locations, and resolves the symbols that they refer to. */
export class AttributeParser {
  /** The file of a location that names none. */
  file: string;
  private areTypesClosed = false;
  private readonly declarations = new Map<string, Declaration>();
  private readonly locations = new Map<string, Location>();

  constructor(readonly tokens: Tokens) {
    this.file = tokens.peek().location.file;
  }

  private declarationOf(symbol: Token): Declaration {
    const found = this.declarations.get(symbol.text) ?? { firstUse: symbol, object: {}, isDeclared: false };
    this.declarations.set(symbol.text, found);
    return found;
  }

  declare<Declared extends object>(symbol: Token, fields: Declared): Declared {
    const declaration = this.declarationOf(symbol);
    if (declaration.isDeclared) invalid(symbol.location, `${symbol.text} is declared twice`);
    declaration.isDeclared = true;
    return Object.assign(declaration.object, fields);
  }

  /** Stops on the first symbol with this prefix that has been used and not declared. */
  requireDeclared(prefix = ''): void {
    for (const [text, { firstUse, isDeclared }] of this.declarations)
      if (!isDeclared && text.startsWith(prefix)) invalid(firstUse.location, `${text} is not declared`);
  }

  /** Types may refer to one another in any order. Everything after them needs them whole. */
  closeTypes(): void {
    this.requireDeclared('!');
    this.areTypesClosed = true;
  }

  private namedType(symbol: Token): Type {
    const { object, isDeclared } = this.declarationOf(symbol);
    if (this.areTypesClosed && !isDeclared)
      invalid(symbol.location, `${symbol.text} is not declared`, 'declare types before all functions and globals');
    return object as Type;
  }

  scalar(): ScalarType {
    const { tokens } = this;
    if (!isScalarName(tokens.peek().text) && !tokens.sees('signed')) tokens.fail('a type');
    let name = tokens.next().text;
    while (isScalarName(`${name} ${tokens.peek().text}`)) name += ` ${tokens.next().text}`;
    return isScalarName(name) ? scalar(name) : tokens.fail("'char'");
  }

  type(): Type {
    const { tokens } = this;
    let type = tokens.seesSymbol('!') ? this.namedType(tokens.next()) : this.scalar();
    for (;;) {
      if (tokens.accept('[')) {
        type = arrayOf(type, tokens.count('a length'));
        tokens.expect(']');
      } else if (tokens.sees('const') || tokens.sees('volatile') || tokens.sees('*')) {
        const readOnly = tokens.accept('const');
        const volatile = tokens.accept('volatile');
        tokens.expect('*');
        type = { kind: 'pointer', to: type, ...(readOnly && { readOnly }), ...(volatile && { volatile }) };
      } else return type;
    }
  }

  /** `at "file":line:column#number`, if it comes next. */
  location(): Location | undefined {
    const { tokens } = this;
    if (!tokens.accept('at')) return undefined;
    const hasFile = tokens.peek().kind === 'string';
    const file = hasFile ? unquoted(tokens.next().text) : this.file;
    if (hasFile) tokens.expect(':');
    const line = tokens.count('a line number');
    tokens.expect(':');
    const column = tokens.count('a column number');
    const key = `${file}:${line}:${column}#${tokens.accept('#') ? tokens.count('a number') : 0}`;
    const location = this.locations.get(key) ?? { file, line, column };
    this.locations.set(key, location);
    return location;
  }

  value(): unknown {
    const { tokens } = this;
    const { kind, text } = tokens.peek();
    if (LITERALS.has(text)) return LITERALS.get(tokens.next().text);
    if (text === '[') return tokens.list('[', ']', () => this.value());
    if (text === '{') return this.record('{', '}');
    if (text === 'at') return this.location();
    if (tokens.accept('type')) return this.type();
    if (kind === 'symbol' && !tokens.seesSymbol('%')) return this.declarationOf(tokens.next()).object;
    if (/^-?\d+n$/.test(text)) return BigInt(tokens.next().text.slice(0, -1));
    if (kind === 'number' && !Number.isNaN(Number(text))) return Number(tokens.next().text);
    return tokens.name("an attribute's value");
  }

  /** Reads `name=value`, or a name alone for `true`, into `fields`. It must not have that name yet. */
  entry(fields: Record<string, unknown>): void {
    const { location } = this.tokens.peek();
    const name = this.tokens.name("an attribute's name");
    if (name in fields) invalid(location, `'${name}' is already given`);
    fields[name] = this.tokens.accept('=') ? this.value() : true;
  }

  /** The attributes between these brackets, if they come next. */
  record(open = '<', close = '>'): Attributes {
    const fields: Record<string, unknown> = {};
    if (this.tokens.sees(open)) this.tokens.list(open, close, () => this.entry(fields));
    return fields;
  }
}
