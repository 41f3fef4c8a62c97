import type { Func, Module } from './module';
import type { Op, Region } from './ops';
import { typeName } from './types';
import type { Operand, Value } from './values';

const STRUCTURE = new Set(['kind', 'operands', 'results', 'params', 'regions', 'location']);

function attributeText(key: string, value: unknown): string[] {
  if (value === undefined || value === false) return [];
  if (value === true) return [key];
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  if (key === 'support') return [];
  const text = JSON.stringify(value);
  return text === '{}' ? [] : [text];
}

function attributes(op: Op): string {
  const words = Object.entries(op).flatMap(([key, value]) => (STRUCTURE.has(key) ? [] : attributeText(key, value)));
  return words.length ? `<${[...new Set(words)].join(' ')}>` : '';
}

/** The text form of one function. An active value's definition is marked with `'`. */
export function printFunction(func: Func): string {
  const names = new Map<Value, string>();
  const versions = new Map<string, number>();
  const lines: string[] = [];

  function use(operand: Operand): string {
    if (operand.kind !== 'value') return operand.kind === 'constant' ? String(operand.value) : 'undefined';
    let name = names.get(operand);
    if (name === undefined) {
      const base = operand.name ?? '';
      const version = versions.get(base) ?? 0;
      versions.set(base, version + 1);
      name = base === '' ? `%${version}` : version === 0 ? `%${base}` : `%${base}.${version}`;
      names.set(operand, name);
    }
    return name;
  }
  const define = (value: Value) => `${use(value)}${value.active ? "'" : ''}: ${typeName(value.type)}`;

  function printRegion(region: Region, indent: string): void {
    for (const op of region.ops) {
      const results = op.results.length ? `${op.results.map(define).join(', ')} = ` : '';
      const params = op.params.length ? ` as (${op.params.map(define).join(', ')})` : '';
      const head = `${indent}${results}${op.kind}${attributes(op)}(${op.operands.map(use).join(', ')})${params}`;
      op.regions.forEach((inner, i) => {
        lines.push(i === 0 ? `${head} {` : `${indent}} {`);
        printRegion(inner, `${indent}  `);
      });
      lines.push(op.regions.length ? `${indent}}` : head);
    }
    if (region.yields.length) lines.push(`${indent}yield ${region.yields.map(use).join(', ')}`);
  }

  lines.push(`${func.kind} ${func.id}(${func.params.map(({ value }) => define(value)).join(', ')}) {`);
  printRegion(func.body, '  ');
  return `${lines.join('\n')}\n}\n`;
}

export const printModule = (module: Module): string => module.functions.map(printFunction).join('\n');
