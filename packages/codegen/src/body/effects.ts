import {
  allOps,
  callEffectOf,
  functionById,
  unreachable,
  updatesOf,
  type Func,
  type Module,
  type Op,
} from '@kerngrad/ir';
import { isVolatile } from '../syntax';

/** What keeps an operation in its place. A `collective` touches no memory, but its lanes must all reach it. */
export type Effect = 'none' | 'reads' | 'collective' | 'writes';

const summaries = new WeakMap<Func, Effect>();

function effectOfCalling(func: Func, module: Module): Effect {
  let summary = summaries.get(func);
  if (summary === undefined) {
    // What a recursive call sees.
    summaries.set(func, 'writes');
    const effects = new Set(allOps(func.body).map((op) => effectOf(op, module)));
    summary = effects.has('writes') || effects.has('collective') ? 'writes' : effects.has('reads') ? 'reads' : 'none';
    summaries.set(func, summary);
  }
  return summary;
}

/** The effect of the operation itself, not counting its regions. */
export function effectOf(op: Op, module: Module): Effect {
  switch (op.kind) {
    case 'load':
      return op.operands.some(isVolatile) ? 'writes' : 'reads';
    case 'primitive':
    case 'intrinsic':
      if (callEffectOf(op) !== 'none' || updatesOf(op)?.length) return 'writes';
      return op.operands.some(({ type }) => type.kind === 'pointer') ? 'reads' : 'none';
    case 'call':
      return effectOfCalling(functionById(module, op.callee), module);
    case 'shuffle':
    case 'vote':
      return 'collective';
    case 'store':
    case 'accumulate':
    case 'atomic':
    case 'barrier':
    case 'trap':
    case 'launch':
      return 'writes';
    case 'unary':
    case 'binary':
    case 'select':
    case 'convert':
    case 'text':
    case 'builtin':
    case 'alloc':
    case 'global':
    case 'offset':
    case 'element':
    case 'member':
    case 'take':
    case 'if':
    case 'loop':
    case 'scope':
    case 'leave':
    case 'input':
    case 'output':
    case 'linear':
    case 'implicit':
    case 'sweep':
    case 'saved':
    case 'restore':
      return 'none';
    default:
      return unreachable(op);
  }
}

export const isObservable = (effect: Effect): boolean => effect === 'collective' || effect === 'writes';
