import { INT, isSigned, sizeOf, type ScalarName, type Type } from '@kerngrad/ir';
import { atom, cast, infix, prefix } from '../expressions';
import type { Expr } from '../syntax';

export type Suffixes = Readonly<Partial<Record<ScalarName, string>>>;

/** A type that has no suffix gets a cast. */
export function integerLiteral(value: bigint, type: Type, suffixes: Suffixes): Expr {
  const suffix = type.kind === 'scalar' ? suffixes[type.name] : undefined;
  if (suffix === undefined) return cast(integerLiteral(value, INT, suffixes), type);
  // The most negative value has no literal: its magnitude does not fit the type.
  if (value === -(1n << BigInt(8 * sizeOf(type) - 1))) {
    return infix('-', integerLiteral(value + 1n, type, suffixes), integerLiteral(1n, type, suffixes), type);
  }
  if (value < 0n) return prefix('-', integerLiteral(-value, type, suffixes));
  const looksLikeBits = !isSigned(type) && value >= 0xffffn && value % 1000n !== 0n;
  return atom((looksLikeBits ? `0x${value.toString(16)}` : String(value)) + suffix, type);
}

/** The shortest decimal that a compiler reads back as this float. */
export function shortestFloat(value: number): number {
  // A compiler rounds the decimal once, and JavaScript twice; a margin on both sides makes them agree.
  const readsBack = (decimal: number) => [1 - 2 ** -50, 1 + 2 ** -50].every((k) => Math.fround(decimal * k) === value);
  for (let digits = 1; digits < 9; digits++) {
    const decimal = Number(value.toPrecision(digits));
    if (readsBack(decimal)) return decimal;
  }
  return Number(value.toPrecision(9));
}

export function decimalText(value: number): string {
  const plain = String(value);
  const scientific = value.toExponential().replace('e+', 'e');
  if (plain.includes('e') || scientific.length + (value < 1 ? 1 : 3) < plain.length) return scientific;
  return plain.includes('.') ? plain : `${plain}.0`;
}

/** A C string literal that holds `text`. */
export function stringLiteral(text: string): string {
  const escape = (character: string) =>
    character === '\n'
      ? '\\n'
      : character < ' '
        ? `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`
        : character;
  return `"${Array.from(text.replace(/["\\]|\?(?=\?)/g, '\\$&').replace(/\?\?/g, '?\\?'), escape).join('')}"`;
}
