// The text of an `asm` statement, as declarations of registers and instructions.
import { scalar, type ScalarName, type Type } from '@kerngrad/ir';

export interface Instruction {
  /** As written: `ex2.approx.ftz.f32`. */
  readonly name: string;
  readonly opcode: string;
  /** What follows the opcode, apart from the types. */
  readonly modifiers: readonly string[];
  readonly types: readonly string[];
  /** Without spaces, and with their braces or brackets. */
  readonly operands: readonly string[];
  /** The predicate after `@`, with its `!`. */
  readonly guard: string | undefined;
}

const TYPES: Readonly<Record<string, ScalarName>> = {
  pred: 'bool',
  s8: 'signed char',
  s16: 'short',
  s32: 'int',
  s64: 'long long',
  f16: '__half',
  bf16: '__nv_bfloat16',
  f32: 'float',
  f64: 'double',
  // These lie in a register of bits.
  f16x2: 'unsigned',
  bf16x2: 'unsigned',
  tf32: 'unsigned',
  ...Object.fromEntries(
    Object.entries({
      8: 'unsigned char',
      16: 'unsigned short',
      32: 'unsigned',
      64: 'unsigned long long',
    } as const).flatMap(([bits, name]) => [
      [`b${bits}`, name],
      [`u${bits}`, name],
    ]),
  ),
};

export const typeNamed = (word: string): Type => scalar(TYPES[word] ?? 'unsigned');

/** The type of each number in a register of this type, and how many there are. */
export const numbersIn = (word: string): { type: Type; count: number } =>
  word.endsWith('x2') ? { type: typeNamed(word.slice(0, -2)), count: 2 } : { type: typeNamed(word), count: 1 };

/** The items of `{a,b}`, or the operand itself. */
export const itemsOf = (operand: string): string[] => operand.replace(/^\{|\}$/g, '').split(',');

/** The characters that adjacent string literals stand for, with white space for their escapes. */
export const unquote = (literals: string): string =>
  [...literals.matchAll(/R"(\w*)\(([^]*?)\)\1"|"((?:\\.|[^"\\])*)"/g)]
    .map(
      ([, , raw, plain = '']) => raw ?? plain.replace(/\\(.)/g, (_, letter: string) => (letter === 'n' ? '\n' : ' ')),
    )
    .join('');

export function parseAssembly(text: string): (Instruction | { readonly type: Type; readonly registers: string[] })[] {
  const statements = text
    .replace(/\/\/.*|\/\*[^]*?\*\//g, '')
    .replaceAll('%%', '%')
    .split(';')
    .map((statement) => statement.replace(/^[\s{}]+/, '').trim())
    .filter(Boolean);
  return statements.map((statement) => {
    const [, word, list] = /^\.reg\s*\.(\w+)\s+([^]*)/.exec(statement) ?? [];
    if (word && list && word in TYPES) {
      const registers = list.split(',').flatMap((item) => {
        const [, stem, count] = /^(.*)<(\d+)>$/.exec(item.trim()) ?? [];
        return stem ? Array.from({ length: Number(count) }, (_, i) => stem + i) : item.trim();
      });
      return { type: typeNamed(word), registers };
    }
    const [, guard, name = '', rest = ''] = /^(?:@\s*(!?%?\w+)\s+)?([\w.:$]*)([^]*)/.exec(statement) ?? [];
    const [opcode = '', ...words] = name.split('.');
    return {
      name,
      opcode,
      modifiers: words.filter((each) => !(each in TYPES)),
      types: words.filter((each) => each in TYPES),
      operands: rest.replace(/\s/g, '').match(/\{[^}]*\}|\[[^\]]*\]|[^,]+/g) ?? [],
      guard,
    };
  });
}
