import type { Func, Parameter } from '../module';
import type { Op, Region } from '../ops';
import type { Constant, Operand, Value } from '../values';
import { oneLine, prefixed, wrapped, type Text } from './layout';
import { Symbols } from './names';
import { numberText, withAttributes, type AttributePrinter } from './print-attributes';
import { OP_SYNTAX, functionDefaults, opDefaults, parameterDefaults, type Attributes } from './syntax';

/** The fewest digits that read back as this float. */
function shortestFloat(value: number): number {
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Object.is(Math.fround(short), value)) return short;
  }
  return value;
}

const withPoint = (value: number): string => numberText(value).replace(/^-?\d+$/, '$&.0');

/** As in C++ where that has a short literal, and otherwise with the type after a colon. */
function constantText({ value }: Constant, type: string): string {
  if (typeof value !== 'number') {
    if (type === 'bool' || type === 'int') return String(value);
    return type === 'unsigned' ? `${value}u` : `${value}: ${type}`;
  }
  if (!Number.isFinite(value)) return `${numberText(value)}: ${type}`;
  if (type === 'double') return withPoint(value);
  return `${withPoint(shortestFloat(value))}${type === 'float' ? 'f' : `: ${type}`}`;
}

/** In alphabetical order, so that the text does not depend on which pass set a field first. */
const sorted = (fields: object): Attributes =>
  Object.fromEntries(Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1)));

/** Prints one function, or one region that stands alone. Its values get symbols of their own. */
export class FunctionPrinter {
  private readonly values = new Symbols<Value>('%');

  constructor(private readonly attributes: AttributePrinter) {}

  private use(operand: Operand): string {
    switch (operand.kind) {
      case 'value':
        return this.values.of(operand, operand.name);
      case 'constant':
        return constantText(operand, this.attributes.type(operand.type));
      case 'undefined':
        return `undefined: ${this.attributes.type(operand.type)}`;
    }
  }

  private uses(operands: readonly Operand[]): string {
    return operands.map((operand) => this.use(operand)).join(', ');
  }

  private define(value: Value): string {
    const { kind, type, name, active, ...rest } = value;
    const head = `${this.use(value)}${active ? "'" : ''}: ${this.attributes.type(type)}`;
    return oneLine(withAttributes(head, this.attributes.entries(rest)));
  }

  private definitions(values: readonly Value[]): string {
    return values.map((value) => this.define(value)).join(', ');
  }

  /** The operation's word and its attributes. */
  private mnemonic(op: Op): string {
    const { kind, operands, results, params, regions, location, ...rest } = op;
    const fields: Attributes = rest;
    const isArithmetic = op.kind === 'unary' || op.kind === 'binary';
    const positional = Object.keys(OP_SYNTAX[kind].positional ?? {});
    const named = Object.entries(sorted(fields)).filter(
      ([name]) => !positional.includes(name) && !(isArithmetic && name === 'operator'),
    );
    const items = [
      ...positional.map((name) => this.attributes.value(fields[name])),
      ...this.attributes.entries(Object.fromEntries(named), opDefaults(kind)),
    ];
    return oneLine(withAttributes(isArithmetic ? op.operator : kind, items));
  }

  private op(op: Op, indent: string, lines: string[]): void {
    const results = op.results.length > 0 ? `${this.definitions(op.results)} = ` : '';
    const call = `${this.mnemonic(op)}(${this.uses(op.operands)})`;
    const params = op.params.length > 0 ? ` as (${this.definitions(op.params)})` : '';
    const head = `${indent}${results}${call}${params}${this.attributes.suffix(op.location)}`;
    op.regions.forEach((region, i) => {
      const isEmptyElse = op.kind === 'if' && i === 1 && region.ops.length + region.yields.length === 0;
      if (isEmptyElse) return;
      lines.push(i === 0 ? `${head} {` : `${indent}} ${OP_SYNTAX[op.kind].regions?.[i]} {`);
      this.region(region, `${indent}  `, lines);
    });
    lines.push(op.regions.length > 0 ? `${indent}}` : head);
  }

  private region({ ops, yields }: Region, indent: string, lines: string[]): void {
    for (const op of ops) this.op(op, indent, lines);
    if (yields.length > 0) lines.push(`${indent}yield ${this.uses(yields)}`);
  }

  private body(head: string, region: Region): string {
    const lines = [`${head} {`];
    this.region(region, '  ', lines);
    return `${lines.join('\n')}\n}`;
  }

  private parameter({ value, ...rest }: Parameter): Text {
    const head = this.define(value);
    const items = this.attributes.entries(sorted(rest), parameterDefaults(value.name));
    return items.length > 0 ? prefixed(`${head} `, { open: '{', items, close: '}' }) : head;
  }

  /** `prefix` goes before the function's kind. */
  function(func: Func, prefix = ''): string {
    const { id, kind, params, body, location, ...rest } = func;
    const { attributes } = this;
    attributes.file = undefined;
    const place = attributes.suffix(location);
    attributes.file = location.file;
    const open = `${prefix}${kind} ${attributes.functions.of(func, id)}(`;
    const signature = wrapped({ open, items: params.map((param) => this.parameter(param)), close: `)${place}` });
    const items = attributes.entries(sorted(rest), functionDefaults(id));
    const lines = signature.split('\n');
    lines.push(wrapped(withAttributes(`${lines.pop()} `, items)));
    return this.body(lines.join('\n'), body);
  }

  /** A region that an attribute holds, which may use the parameters of `owner`. */
  standalone(symbol: string, region: Region, owner: Func | undefined): string {
    for (const { value } of owner?.params ?? []) this.use(value);
    this.attributes.file = owner?.location.file;
    return this.body(`region ${symbol}${owner ? ` of ${this.attributes.functions.of(owner, owner.id)}` : ''}`, region);
  }
}
