import { cachedInModule, iterationBound } from '@kerngrad/analysis';
import { INTRINSICS, functionById, isFloat, sizeOf, unreachable } from '@kerngrad/ir';
import type { Func, Module, Op, Region } from '@kerngrad/ir';

// Costs are rough counts of issue slots, where one float operation takes one.

/** Writing a byte of tape and reading it back. A full device's tapes outgrow its caches, so memory sets this. */
export const TAPE_BYTE_COST = 8;

const LOAD_COST = 2;
const DIVISION_COST = 8;
const PRIMITIVE_COST = 20;
const DOUBLE_FACTOR = 2;
const GUESSED_ITERATIONS = 16;
const ONE_INSTRUCTION = new Set(['fabs', 'fmin', 'fmax', 'fma', 'copysign', 'floor', 'ceil', 'trunc', 'rint']);
const FEW_INSTRUCTIONS = new Set(['exp', 'exp2', 'sqrt', 'rsqrt']);

const regionCost = (module: Module, { ops }: Region) => ops.reduce((total, op) => total + costOf(module, op), 0);
const functionCost = cachedInModule((module: Module, func: Func): number => regionCost(module, func.body));

/** What running an operation once costs. */
export function costOf(module: Module, op: Op): number {
  const floats = op.results.filter(({ type }) => isFloat(type));
  const width = floats.some(({ type }) => sizeOf(type) === 8) ? DOUBLE_FACTOR : 1;
  const inner = op.regions.reduce((total, region) => total + regionCost(module, region), 0);
  switch (op.kind) {
    case 'if':
      return 1 + Math.ceil(inner / 2);
    case 'loop':
      return inner * (iterationBound(op) ?? GUESSED_ITERATIONS);
    case 'implicit':
      return inner;
    case 'call':
      return functionCost(module, functionById(module, op.callee));
    case 'load':
      return LOAD_COST;
    case 'offset':
    case 'element':
    case 'member':
      return 0;
    case 'binary':
      return width * (op.operator === 'div' || op.operator === 'rem' ? DIVISION_COST : 1);
    case 'primitive':
      if (floats.length === 0 || ONE_INSTRUCTION.has(op.name)) return width;
      return width * width * (FEW_INSTRUCTIONS.has(op.name) ? DIVISION_COST : PRIMITIVE_COST);
    case 'intrinsic':
      return floats.length === 0 || INTRINSICS[op.name].isCheap ? width : width * width * PRIMITIVE_COST;
    case 'unary':
    case 'select':
    case 'convert':
    case 'text':
    case 'builtin':
    case 'alloc':
    case 'global':
    case 'store':
    case 'accumulate':
    case 'take':
    case 'atomic':
    case 'barrier':
    case 'shuffle':
    case 'vote':
    case 'scope':
    case 'leave':
    case 'trap':
    case 'input':
    case 'output':
    case 'linear':
    case 'sweep':
    case 'saved':
    case 'restore':
    case 'launch':
      return 1;
    default:
      return unreachable(op);
  }
}
