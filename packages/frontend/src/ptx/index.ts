// Inline PTX becomes the operations that its instructions stand for.
import {
  BOOL,
  FENCE,
  at,
  invalid,
  isBool,
  isInteger,
  refuse,
  sizeOf,
  unsignedOf,
  zeroOf,
  type Operand,
} from '@kerngrad/ir';
import { constantValue } from '../lower/constants';
import type { Context } from '../lower/context';
import { operandValue } from '../lower/conversions';
import { NOTHING, type Expr } from '../lower/values';
import { irType } from '../semantics/layout';
import type { Expression } from '../syntax/ast';
import { ARITHMETIC } from './arithmetic';
import { callHelper } from './helpers';
import { MEMORY } from './memory';
import { parseAssembly, unquote, type Instruction } from './parse';
import { createRegisters, type Lowering, type Registers } from './registers';
import { WARPS } from './warps';

/** These compute one register from others, and do nothing else. */
const PURE =
  /^(abs|add|and|bfe|bfi|bfind|bmsk|brev|clz|cnot|cos|cvt|div|dp[24]a|ex2|fma|fns|lg2|lop3|mad|mad24|max|min|mul|mul24|neg|not|or|popc|prmt|rcp|rem|rsqrt|sad|set|shf|shl|shr|sin|slct|sqrt|sub|szext|tanh|v(add|sub|absdiff|min|max|shl|shr|mad|set|avrg)[24]?|xor)$/;

/** Runs an instruction on the bits of its registers, which no derivative can pass through. */
const passThrough: Lowering = ({ name, opcode, modifiers, operands }, { b, read, write, typeOf, integerOf }) => {
  // What is left of `mov` reads a clock or the like.
  const isSpecial = opcode === 'mov' && /^%[a-z]/.test(operands[1] ?? '');
  const isPlain = (text: string) => !/[[{|!]/.test(text) && !isBool(typeOf(text) ?? unsignedOf(4));
  const result = typeOf(operands[0] ?? '');
  if (!(PURE.test(opcode) || isSpecial) || modifiers.includes('cc') || !result || !operands.every(isPlain))
    return false;
  const inputs: Operand[] = [];
  const texts = operands.slice(1).map((text) => {
    const [, register = '', selector = ''] = /^([^.]*)(\.[bh]\d+)?$/.exec(text) ?? [];
    const type = typeOf(register);
    if (integerOf(text) !== undefined || !type) return integerOf(text) ?? text.replace('%', '%%');
    return `%${inputs.push(read(register, unsignedOf(sizeOf(type))))}${selector}`;
  });
  const helper = { text: `${name} ${['%0', ...texts].join(', ')}`, effect: isSpecial ? 'unknown' : 'none' } as const;
  write(at(operands, 0), callHelper(b, helper, inputs, unsignedOf(sizeOf(result))));
  return true;
};

const LOWERINGS: readonly Lowering[] = [...ARITHMETIC, ...MEMORY, ...WARPS, passThrough];

/** They change only how fast the kernel runs. */
const HINTS = /^(prefetchu?|nanosleep|griddepcontrol\.launch_dependents|applypriority|createpolicy)\b/;

function lowerInstruction(cx: Context, instruction: Instruction, registers: Registers): void {
  const { b, frame } = cx;
  const { name } = instruction;
  if (name.startsWith('createpolicy')) registers.write(at(instruction.operands, 0), zeroOf(unsignedOf(8)));
  if (HINTS.test(name)) return;
  if (name === 'griddepcontrol.wait') {
    frame.awaitsEarlierGrids = true;
  } else if (name === 'trap') {
    b.add({ kind: 'trap' });
  } else if (/^(membar|fence(\.sc|\.acq_rel)?)\.(cta|gl|gpu|sys)$/.test(name)) {
    const fence = name.endsWith('sys') ? '__threadfence_system' : '__threadfence';
    b.add({ kind: 'primitive', name: FENCE, spelling: fence, effect: 'report' });
  } else if (!LOWERINGS.some((lower) => lower(instruction, registers))) {
    refuse(
      b.location,
      `the PTX instruction '${name}' is not supported in this form`,
      'Write this step in CUDA C++. To keep the PTX for your own builds, put the two under #ifdef, and give kerngrad the macro with -D.',
    );
  }
}

const textOf = (expression: Expression | undefined, cx: Context): string =>
  expression?.kind === 'literal' && expression.form === 'string'
    ? unquote(expression.text)
    : invalid(cx.b.location, "an 'asm' statement needs a string here");

/** `given` has the text, and then a constraint and an expression for each operand. */
export function lowerAssembly(cx: Context, [text, ...given]: readonly Expression[]): Expr {
  const { b } = cx;
  if (cx.scope.program.warps && textOf(text, cx).trim() !== '')
    refuse(b.location, 'inline assembly is not supported for HIP', 'Write this step in C++.');
  const registers = createRegisters(b);
  const outputs: (() => unknown)[] = [];
  for (let i = 0; i < given.length / 2; i++) {
    const name = `%${i}`;
    const constraint = textOf(given[2 * i], cx);
    const expression = given[2 * i + 1] ?? invalid(b.location, `the operand ${name} has no value`);
    if (/^[=+]/.test(constraint)) {
      const place = cx.lower.expression(cx, expression);
      const type = irType(place.type);
      if (place.kind !== 'object' || !(type.kind === 'scalar' || type.kind === 'pointer'))
        invalid(
          expression.location,
          'an output of an asm statement must be a variable that holds a number or a pointer',
        );
      // An instruction under a predicate may leave an output alone, and sources count on what it held.
      const keeps = constraint.startsWith('+') || textOf(text, cx).includes('@');
      registers.declare(name, type, keeps ? b.load(place.address) : undefined);
      outputs.push(() => b.store(place.address, registers.read(name, type)));
    } else {
      const operand =
        constraint === 'n'
          ? constantValue(expression, cx.scope).value
          : operandValue(cx, cx.lower.expression(cx, expression)).operand;
      const isNarrow =
        constraint === 'r' && (isBool(operand.type) || (isInteger(operand.type) && sizeOf(operand.type) < 4));
      registers.declare(name, isNarrow ? unsignedOf(4) : operand.type, operand);
      if (!new RegExp(`[\\w.]\\s+\\{?\\s*${name}\\s*,`).test(textOf(text, cx))) registers.fix(name, operand);
    }
  }
  for (const statement of parseAssembly(textOf(text, cx))) {
    if ('registers' in statement) {
      for (const name of statement.registers) {
        if (registers.typeOf(name))
          refuse(b.location, `the register '${name}' is declared twice in one statement`, 'Give each its own name.');
        registers.declare(name, statement.type);
      }
    } else if (statement.guard) {
      b.when(registers.read(statement.guard, BOOL), () => lowerInstruction(cx, statement, registers));
    } else {
      lowerInstruction(cx, statement, registers);
    }
  }
  for (const store of outputs) store();
  return NOTHING;
}
