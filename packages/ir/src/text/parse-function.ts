import { invalid, type Location } from '../diagnostics';
import { STATUS } from '../host';
import type { Func, Parameter } from '../module';
import type { Op, Region } from '../ops';
import { EMPTY_REGION } from '../traverse';
import { DOUBLE, FLOAT, INT, UNSIGNED, isFloat, sameType, typeName, type Type } from '../types';
import { FALSE, TRUE, constant, newValue, undefinedOf, type Operand, type Value } from '../values';
import { numberIn, type AttributeParser } from './parse-attributes';
import { MNEMONICS, OP_SYNTAX, functionDefaults, opDefaults, parameterDefaults } from './syntax';
import type { Attributes, OpSyntax, Positional } from './syntax';
import { nameIn, type Token, type Tokens } from './tokens';

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

function checkCounts(word: Token, syntax: OpSyntax, operands: number, results: number): void {
  const [min, max] = syntax.operands;
  if (operands < min || operands > max) {
    const range = min === max ? '' : max === Infinity ? 'at least ' : `${min} or `;
    const expected = range + counted(max === Infinity ? min : max, 'operand');
    invalid(word.location, `'${word.text}' takes ${expected}, not ${operands}`);
  }
  if (syntax.results !== undefined && results !== syntax.results)
    invalid(word.location, `'${word.text}' gives ${counted(syntax.results, 'result')}, not ${results}`);
}

function literalType(text: string): Type {
  if (/^-?\d+u?$/.test(text)) return text.endsWith('u') ? UNSIGNED : INT;
  return /\df$/.test(text) ? FLOAT : DOUBLE;
}

/** Reads one function, or one region that stands alone. */
export class FunctionParser {
  private readonly tokens: Tokens;
  /** Every value so far, by symbol. The verifier checks that each use is in scope. */
  private readonly values: Map<string, Value>;
  readonly parameters = new Map<string, Value>();

  /** `places` receives where each operation and function stands in the text. */
  constructor(
    private readonly attributes: AttributeParser,
    private readonly places: Map<Op | Func, Location>,
    visible: ReadonlyMap<string, Value> = new Map(),
  ) {
    this.tokens = attributes.tokens;
    this.values = new Map(visible);
  }

  private definition(): Value {
    const { tokens, attributes } = this;
    const symbol = tokens.symbol('%', 'a value, such as %x');
    if (this.values.has(symbol.text))
      invalid(symbol.location, `${symbol.text} is defined twice`, 'number the values of one name: %x, %x.1, %x.2');
    const active = tokens.accept("'") || undefined;
    tokens.expect(':');
    const plain = newValue(attributes.type(), nameIn(symbol));
    const value = Object.assign(plain, attributes.record(), { active });
    this.values.set(symbol.text, value);
    return value;
  }

  private number(): Operand {
    const { text, location } = this.tokens.next();
    const type = this.tokens.accept(':') ? this.attributes.type() : literalType(text);
    const digits = text.replace(/(?<=\d)[fu]$/, '');
    if (isFloat(type) && !digits.match(/\dn$/)) return constant(type, numberIn(digits));
    const holdsIntegers = type.kind === 'scalar' || type.kind === 'pointer' || sameType(type, STATUS);
    const result = holdsIntegers && /^-?\d+$/.test(digits) ? constant(type, BigInt(digits)) : undefined;
    if (result?.value.toString() !== digits) invalid(location, `${text} is not a constant of type ${typeName(type)}`);
    return result;
  }

  private operand(): Operand {
    const { tokens } = this;
    const { kind, text, location } = tokens.peek();
    if (tokens.seesSymbol('%'))
      return this.values.get(tokens.next().text) ?? invalid(location, `${text} is not defined`);
    if (kind === 'number' || text === 'inf' || text === 'nan') return this.number();
    if (tokens.accept('true')) return TRUE;
    if (tokens.accept('false')) return FALSE;
    if (!tokens.accept('undefined')) tokens.fail('an operand');
    tokens.expect(':');
    return undefinedOf(this.attributes.type());
  }

  private positional(name: string, allowed: Positional): unknown {
    const { tokens } = this;
    if (allowed === 'string') return tokens.name(`the ${name}`);
    if (allowed === 'count') return tokens.count(`the ${name}`);
    if (allowed === 'positive')
      return Number(tokens.peek().text) > 0 ? Number(tokens.next().text) : tokens.fail(`the ${name}`);
    return allowed.includes(tokens.peek().text) ? tokens.next().text : tokens.fail(`one of ${allowed.join(', ')}`);
  }

  private opAttributes(syntax: OpSyntax): Attributes {
    const { tokens } = this;
    const positional = Object.entries(syntax.positional ?? {});
    if (positional.length === 0) return this.attributes.record();
    const fields: Record<string, unknown> = {};
    positional.forEach(([name, allowed], i) => {
      tokens.expect(i === 0 ? '<' : ',');
      fields[name] = this.positional(name, allowed);
    });
    while (tokens.accept(',')) this.attributes.entry(fields);
    tokens.expect('>');
    return fields;
  }

  private op(): Op {
    const { tokens } = this;
    const start = tokens.peek().location;
    const results = tokens.seesSymbol('%') ? tokens.separated(() => this.definition()) : [];
    if (results.length > 0) tokens.expect('=');
    const mnemonic = MNEMONICS.get(tokens.peek().text) ?? tokens.fail('an operation');
    const word = tokens.next();
    const syntax = OP_SYNTAX[mnemonic.kind];
    const fields = this.opAttributes(syntax);
    const operands = tokens.list('(', ')', () => this.operand());
    checkCounts(word, syntax, operands.length, results.length);
    const params = syntax.regions && tokens.accept('as') ? tokens.list('(', ')', () => this.definition()) : [];
    const location = this.attributes.location() ?? start;
    const regions = (syntax.regions ?? []).map((keyword) => {
      if (keyword === 'else' && !tokens.sees(keyword)) return EMPTY_REGION;
      if (keyword) tokens.expect(keyword);
      return this.region();
    });
    const parts = { operands, results, params, regions, location };
    const op = { ...opDefaults(mnemonic.kind), ...fields, ...mnemonic, ...parts } as Op;
    this.places.set(op, start);
    return op;
  }

  region(): Region {
    const { tokens } = this;
    tokens.expect('{');
    const ops: Op[] = [];
    while (!tokens.sees('}') && !tokens.sees('yield') && !tokens.sees('')) ops.push(this.op());
    const yields = tokens.accept('yield') ? tokens.separated(() => this.operand()) : [];
    tokens.expect('}');
    return { ops, yields };
  }

  private parameter(): Parameter {
    const symbol = this.tokens.peek().text;
    const value = this.definition();
    this.parameters.set(symbol, value);
    return { ...parameterDefaults(value.name), ...this.attributes.record('{', '}'), value };
  }

  /** What follows a function's kind and symbol. */
  function(kind: Func['kind'], symbol: Token): Func {
    const { tokens, attributes } = this;
    const id = nameIn(symbol) ?? invalid(symbol.location, 'a function needs a name');
    const params = tokens.list('(', ')', () => this.parameter());
    attributes.file = symbol.location.file;
    const location = attributes.location() ?? symbol.location;
    attributes.file = location.file;
    const fields = { ...functionDefaults(id), ...attributes.record() };
    const func = attributes.declare(symbol, { ...fields, id, kind, params, body: this.region(), location });
    this.places.set(func, symbol.location);
    return func;
  }
}
