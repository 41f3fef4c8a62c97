import { unreachable } from './diagnostics';
import { STATUS, STREAM } from './host';
import { INTRINSICS } from './intrinsics';
import { termsOf } from './linear';
import { functionById, type Func, type Module } from './module';
import type { Intrinsic, Op, Region } from './ops';
import { illegalIn, isBefore, type Stage } from './stages';
import { calleeOf, equationOf, operandOf, regionOf, resultOf, walk } from './traverse';
import { UNSIGNED, derivativeType, isAggregate, isBool, isFloat, isInteger, sameType, type Type } from './types';
import { pointee, type Operand, type Value } from './values';

type Typed = readonly { readonly type: Type }[];

const sameTypes = (a: Typed, b: Typed) =>
  a.length === b.length && a.every((each, i) => b[i] !== undefined && sameType(each.type, b[i].type));
const pointsAt = (pointer: Operand, { type }: Operand) =>
  pointer.type.kind === 'pointer' && sameType(pointer.type.to, type);
const yieldsBool = ({ yields }: Region) => yields.length === 1 && yields.every(({ type }) => isBool(type));

const LAUNCH_CONFIGURATION: Typed = [...Array<Type>(7).fill(UNSIGNED), STREAM].map((type) => ({ type }));

const THREAD_OPERATIONS: readonly Op['kind'][] = [
  'builtin',
  'accumulate',
  'take',
  'atomic',
  'barrier',
  'shuffle',
  'vote',
  'trap',
];

/** Whether an operation can run where its function does: on the host, or in a thread of the device. */
function isOnItsSide(op: Op, func: Func, module: Module): boolean {
  const isHost = func.kind === 'host';
  if (op.kind === 'launch') return isHost && functionById(module, op.callee).kind === 'kernel';
  if (op.kind === 'call') return (functionById(module, op.callee).kind === 'host') === isHost;
  if (op.kind === 'intrinsic') return (INTRINSICS[op.name].onHost === true) === isHost;
  return !isHost || !(THREAD_OPERATIONS.includes(op.kind) || (op.kind === 'alloc' && op.space !== 'private'));
}

function isWellTyped(op: Op, module: Module): boolean {
  const { operands, results, params } = op;
  switch (op.kind) {
    case 'unary':
      return sameTypes(operands, results) && isBool(operandOf(op).type) === (op.operator === 'not');
    case 'binary':
      return op.operator === 'shl' || op.operator === 'shr' || sameType(operandOf(op).type, operandOf(op, 1).type);
    case 'select':
      return isBool(operandOf(op).type) && sameTypes(operands.slice(1), [resultOf(op), resultOf(op)]);
    case 'offset':
    case 'element':
      return operandOf(op).type.kind === 'pointer' && isInteger(operandOf(op, 1).type);
    case 'load':
    case 'take':
      return pointsAt(operandOf(op), resultOf(op));
    case 'store':
      return pointsAt(operandOf(op), operandOf(op, 1));
    case 'accumulate':
      return sameType(derivativeType(pointee(operandOf(op))), derivativeType(operandOf(op, 1).type));
    case 'call': {
      const callee = functionById(module, op.callee);
      return (
        sameTypes(
          operands,
          callee.params.map(({ value }) => value),
        ) && sameTypes(results, callee.body.yields)
      );
    }
    case 'launch': {
      const given = functionById(module, op.callee).params.map(({ value }) => value);
      return sameTypes(operands, [...LAUNCH_CONFIGURATION, ...given]) && sameType(resultOf(op).type, STATUS);
    }
    case 'if':
      return (
        isBool(operandOf(op).type) && op.regions.length === 2 && op.regions.every((r) => sameTypes(r.yields, results))
      );
    case 'loop':
      return (
        yieldsBool(regionOf(op)) && [operands, results, regionOf(op, 1).yields].every((list) => sameTypes(list, params))
      );
    case 'implicit': {
      const { scale, guesses, residuals, roots } = equationOf(op);
      return (
        isFloat(scale.type) &&
        [guesses, residuals.yields, roots].every((list) => sameTypes(list, params)) &&
        results.slice(roots.length).every(({ type }, i) => i === 0 && isBool(type))
      );
    }
    case 'sweep':
      return (
        yieldsBool(regionOf(op)) &&
        sameTypes(operands.slice(1), params) &&
        sameTypes([...regionOf(op, 1).yields, ...regionOf(op, 2).yields], params) &&
        sameTypes(results, regionOf(op, 2).yields)
      );
    case 'linear':
      return termsOf(op).every(
        (term) => isBool(term.guard.type) && sameType(term.partial.type, derivativeType(resultOf(op).type)),
      );
    case 'convert':
    case 'primitive':
    case 'intrinsic':
    case 'text':
    case 'builtin':
    case 'alloc':
    case 'global':
    case 'member':
    case 'atomic':
    case 'barrier':
    case 'shuffle':
    case 'vote':
    case 'scope':
    case 'leave':
    case 'trap':
    case 'input':
    case 'output':
    case 'saved':
    case 'restore':
      return true;
    default:
      return unreachable(op);
  }
}

/** What the verifier throws about a function. `op` is where it stopped. */
export class InvalidIr extends Error {
  constructor(
    readonly problem: string,
    readonly func: Func,
    readonly op?: Op,
  ) {
    super(`invalid IR in ${func.id}, ${op ? `${op.kind} at line ${op.location.line}` : 'entry'}: ${problem}`);
  }
}

function verifyFunction(func: Func, module: Module): void {
  const defined = new Set<Value>();
  const visible = new Set<Value>();
  const labels: number[] = [];
  let current: Op | undefined;

  function check(condition: boolean, problem: string, value?: Value): void {
    if (!condition) throw new InvalidIr(`${value ? `%${value.name ?? ''} ` : ''}${problem}`, func, current);
  }
  function define(value: Value): void {
    check(!defined.has(value), 'is defined twice', value);
    check(!isAggregate(value.type), 'is an aggregate', value);
    defined.add(value);
    visible.add(value);
  }
  function use(operand: Operand): void {
    if (operand.kind === 'value') check(visible.has(operand), 'is used out of scope', operand);
  }
  function checkIntrinsic({ name, operands: { length } }: Intrinsic): void {
    check(Object.hasOwn(INTRINSICS, name), `there is no intrinsic '${name}'`);
    const count = INTRINSICS[name].operands;
    const [min, max] = typeof count === 'number' ? [count, count] : count;
    check(length >= min && length <= max, `'${name}' cannot take ${length} operand(s)`);
  }
  function verifyRegion(region: Region): void {
    for (const op of region.ops) {
      current = op;
      if (op.kind !== 'saved') op.operands.forEach(use);
      if (op.kind === 'intrinsic') checkIntrinsic(op);
      check(isWellTyped(op, module), 'types do not match');
      check(isOnItsSide(op, func, module), `this cannot run in a ${func.kind} function`);
      if (op.kind === 'leave') check(labels.includes(op.label), 'no such scope');
      if (op.kind === 'scope') labels.push(op.label);
      op.params.forEach(define);
      op.regions.forEach(verifyRegion);
      for (const param of op.params) visible.delete(param);
      if (op.kind === 'scope') labels.pop();
      op.results.forEach(define);
    }
    region.yields.forEach(use);
    for (const op of region.ops) for (const result of op.results) visible.delete(result);
  }

  for (const { value } of func.params) define(value);
  verifyRegion(func.body);
}

function verifyStage(func: Func, stage: Stage): void {
  walk(func.body, (op) => {
    const what = illegalIn(stage, op);
    if (what) throw new InvalidIr(`${what} is not legal in stage '${stage}'`, func, op);
  });
}

/** The public companions, the host functions, and all that they run. Passes after `activity` leave the others behind. */
function generatedFunctions(module: Module): Set<Func> {
  const reached = new Set(module.functions.filter(({ kind, companion }) => companion?.public ?? kind === 'host'));
  for (const func of reached) {
    walk(func.body, (op) => {
      const id = calleeOf(op);
      const callee = id === undefined ? undefined : functionById(module, id);
      // The source's own kernels are launched as they were written.
      if (callee && (op.kind === 'call' || callee.spelling === undefined)) reached.add(callee);
    });
  }
  return reached;
}

/**
 * Throws if a value is defined twice or used out of scope, if an operation's types do not fit, or if the module's stage
 * does not allow an operation.
 */
export function verifyModule(module: Module): void {
  if (new Set(module.functions.map(({ id }) => id)).size !== module.functions.length) {
    throw new Error('invalid IR: two functions have one id');
  }
  for (const func of module.functions) verifyFunction(func, module);
  const { stage } = module;
  if (stage === undefined) return;
  for (const func of isBefore('active', stage) ? generatedFunctions(module) : module.functions)
    verifyStage(func, stage);
}
