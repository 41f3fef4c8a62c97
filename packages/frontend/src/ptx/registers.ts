// The registers of one `asm` statement. Each is a variable, whose bits an instruction may take for any type.
import {
  BOOL,
  INT,
  LONG_LONG,
  UNSIGNED,
  at,
  constant,
  fromBits,
  intrinsic,
  invalid,
  isBool,
  isFloat,
  isInteger,
  pointee,
  pointerTo,
  reinterpret,
  scalar,
  sizeOf,
  unsignedOf,
  wordOf,
} from '@kerngrad/ir';
import type { Axis, Builder, Builtin, Operand, Type } from '@kerngrad/ir';
import { numbersIn, type Instruction } from './parse';

/** Lowers one instruction, or gives false and adds nothing if it does not know this form. */
export type Lowering = (instruction: Instruction, registers: Registers) => boolean;

const INDICES: Readonly<Record<string, Builtin['variable']>> = {
  tid: 'threadIdx',
  ntid: 'blockDim',
  ctaid: 'blockIdx',
  nctaid: 'gridDim',
};

export function createRegisters(b: Builder) {
  const variables = new Map<string, Operand>();
  const constants = new Map<string, Operand>();
  const lane = () => b.convert(b.value(intrinsic('lane_id', []), INT, 'lane'), INT);

  function special(text: string): Operand | undefined {
    const [, word = '', axis] = /^%(\w+)\.([xyz])$/.exec(text) ?? [];
    const variable = INDICES[word];
    if (variable) return b.builtin(variable, axis as Axis);
    if (text === 'WARP_SZ') return constant(UNSIGNED, 32);
    if (text === '%laneid') return lane();
    const [, order] = /^%lanemask_(eq|lt|le|gt|ge)$/.exec(text) ?? [];
    if (!order) return undefined;
    const one = constant(UNSIGNED, 1);
    const bit = b.binary('shl', constant(UNSIGNED, order === 'le' || order === 'gt' ? 2 : 1), lane());
    if (order === 'eq') return bit;
    return order.startsWith('l') ? b.binary('sub', bit, one) : b.unary('bitnot', b.binary('sub', bit, one));
  }

  /** The integer that an operand is, if that is known here. */
  function integerOf(text: string): bigint | undefined {
    const known = constants.get(text);
    if (known?.kind === 'constant' && typeof known.value !== 'number') return BigInt(known.value);
    const [, sign, digits] = /^(-?)(0[xX][\da-fA-F]+|0[bB][01]+|\d+)U?$/.exec(text) ?? [];
    if (digits === undefined) return undefined;
    return BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign ? -1n : 1n);
  }

  function literal(text: string, type: Type): Operand | undefined {
    const [, hex] = /^0(?:[fF](?=.{8}$)|[dD](?=.{16}$))([\da-fA-F]+)$/.exec(text) ?? [];
    if (hex) {
      const real = scalar(hex.length === 8 ? 'float' : 'double');
      const bits = constant(wordOf(sizeOf(real)), BigInt(`0x${hex}`));
      return isFloat(type) ? b.convert(fromBits(b, bits, real), type) : bits;
    }
    const number = integerOf(text) ?? (/^-?[\d.]+(e[-+]?\d+)?$/i.test(text) ? Number(text) : undefined);
    return number === undefined ? undefined : constant(type, number);
  }

  function cast(operand: Operand, type: Type): Operand {
    const isPlain = (each: Type) => isInteger(each) || isBool(each) || each.kind === 'pointer';
    if (isPlain(operand.type) && isPlain(type))
      return b.convert(
        operand.type.kind === 'pointer' && type.kind !== 'pointer' ? b.convert(operand, unsignedOf(8)) : operand,
        type,
      );
    return reinterpret(b, [{ offset: 0, operand }], type);
  }

  const variableOf = (name: string) =>
    variables.get(name) ?? invalid(b.location, `the register '${name}' is not declared`);
  const isReadable = (text: string) =>
    variables.has(text) || !text.startsWith('%') || /^%(n?(tid|ctaid)\.|lane)/.test(text);

  function read(text: string, type: Type): Operand {
    if (text.startsWith('!')) return b.not(read(text.slice(1), BOOL));
    const known = constants.get(text) ?? (variables.has(text) ? undefined : (literal(text, type) ?? special(text)));
    return cast(known ?? b.load(variableOf(text)), type);
  }

  function write(text: string, operand: Operand): void {
    if (text !== '_') b.store(variableOf(text), cast(operand, pointee(variableOf(text))));
  }

  return {
    b,
    lane,
    read,
    write,
    integerOf,
    isReadable,
    typeOf: (text: string): Type | undefined => (variables.has(text) ? pointee(variableOf(text)) : undefined),

    declare(name: string, type: Type, first?: Operand): void {
      variables.set(name, b.alloc(type, /^[a-z]\w*$/i.test(name) ? name : undefined));
      if (first) write(name, first);
    },
    /** For an operand that no instruction writes. */
    fix: (name: string, operand: Operand): void => void (operand.kind === 'constant' && constants.set(name, operand)),

    /** The one or two numbers in a register of the type `word`, from the low half on. */
    readNumbers(text: string, word: string): Operand[] {
      const { type, count } = numbersIn(word);
      if (count === 1) return [read(text, type)];
      const operand = read(text, UNSIGNED);
      return [0, -2].map((offset) => reinterpret(b, [{ offset, operand }], type));
    },

    writeNumbers(text: string, numbers: readonly Operand[]): void {
      const size = sizeOf(at(numbers, 0).type);
      const parts = numbers.map((operand, i) => ({ offset: i * size, operand }));
      write(text, numbers.length === 1 ? at(numbers, 0) : reinterpret(b, parts, unsignedOf(size * numbers.length)));
    },

    /** What `[register+offset]` points at. */
    address(text: string, to: Type, isVolatile = false): Operand {
      const [base = '', ...steps] = text.slice(1, -1).split('+');
      const start = b.convert(b.load(variableOf(base)), pointerTo(steps.length > 0 ? scalar('char') : to));
      const moved = steps.reduce((pointer, step) => b.offset(pointer, read(step, LONG_LONG)), start);
      const operands = [b.convert(moved, pointerTo(to))];
      return isVolatile
        ? b.value({ kind: 'convert', operands }, { ...pointerTo(to), volatile: true })
        : at(operands, 0);
    },
  };
}

export type Registers = ReturnType<typeof createRegisters>;
