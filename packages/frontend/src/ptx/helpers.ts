// The functions by which a companion runs one instruction, exactly as the source does.
import { isFloat, sizeOf, typeName, type Builder, type CallEffect, type Operand, type Type } from '@kerngrad/ir';

const CONSTRAINTS: Readonly<Record<number, string>> = { 2: 'hh', 4: 'rf', 8: 'ld' };
const constraintOf = (type: Type) => CONSTRAINTS[sizeOf(type)]?.[Number(isFloat(type))];

export interface Helper {
  /** The instruction, with `%0` for the result and `%1` on for the operands. */
  readonly text: string;
  /** By default, its function is named for the text. */
  readonly word?: string;
  /** The rule for its derivative. */
  readonly rule?: string;
  /** The same in plain C++, of `a`, `b` and `c`, for a compiler that has no PTX. */
  readonly portable?: string;
  readonly effect?: CallEffect;
}

export function callHelper(b: Builder, helper: Helper, operands: readonly Operand[], result: Type): Operand {
  const { text, word, rule, portable, effect = 'none' } = helper;
  const registers = [result, ...operands.map(({ type }) => type)].map(constraintOf);
  const words = word ?? text.replace(/%(\d)/g, (_, i: string) => (rule ? '' : (registers[Number(i)] ?? '')));
  const name = `ptx_${words.replace(/-/g, 'minus').replace(/\W+/g, '_').replace(/_$/, '')}`;
  const names = operands.map((_, i) => String.fromCharCode(97 + i));
  const inputs = names.map((each, i) => `"${registers[i + 1]}"(${each})`).join(', ');
  const statement = `asm${effect === 'none' ? '' : ' volatile'}("${text}${text.endsWith('}') ? '' : ';'}" : "=${registers[0]}"(result)${inputs && ` : ${inputs}`});`;
  const body = [`  ${typeName(result)} result;`, `  ${statement}`, '  return result;'];
  const code = [
    `__device__ inline ${typeName(result)} ${name}(${operands.map(({ type }, i) => `${typeName(type)} ${names[i]}`).join(', ')}) {`,
    ...(portable ? ['#ifdef __CUDA_ARCH__', ...body, '#else', `  return ${portable};`, '#endif'] : body),
    '}',
  ].join('\n');
  const spelling = `kerngrad::${name}`;
  return b.value(
    { kind: 'primitive', name: rule ?? `::${name}`, spelling, effect, support: { name, code }, operands },
    result,
  );
}
