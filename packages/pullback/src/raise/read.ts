// Runs a kernel symbolically, and gives what it writes as expressions of its axes and its inputs.
import {
  asksIfActive,
  at,
  callEffectOf,
  fieldOffsets,
  functionById,
  leavesOf,
  operandOf,
  pointee,
  BOOL,
  isBool,
  isConstant,
  regionOf,
  resultOf,
  sizeOf,
  unreachable,
} from '@kerngrad/ir';
import type { Alloc, Op, Operand, Parameter, Region, Target, Value } from '@kerngrad/ir';
import { equal, not, require } from '../expressions/conditions';
import { giveUp, type Expr } from '../expressions/graph';
import { input, integer, isLiteral, literal, plus, times, truth } from '../expressions/nodes';
import { asIndex, calculationOf } from '../expressions/operations';
import { meet, requireMet } from './barriers';
import { branch, choose, communicates } from './branches';
import { cellsAt, loadCells, shuffle, storeCells } from './exchange';
import { rescaling } from './exponentials';
import { readLoop } from './loops';
import { loadAt, storeAt } from './memory';
import {
  datumOf,
  exprOf,
  heldBy,
  inEachLane,
  isActive,
  lost,
  openConditions,
  operandAsExpr,
  pointerOf,
  pointerTo,
  sharedArrayOf,
  within,
  type Datum,
  type Pointer,
  type State,
} from './state';
import { LaunchOfWarps, valueInLane } from './warps';

const MAX_ZEROED_LEAVES = 64;

function allocate(state: State, op: Alloc): Pointer {
  const name = resultOf(op).name ?? 'an array';
  const pointer: Pointer =
    op.space === 'private'
      ? { kind: 'pointer', memory: { space: 'private', name }, bytes: integer(state.graph, 0) }
      : sharedArrayOf(state, op);
  state.tiles?.declare(pointer.memory, op.space === 'dynamic-shared' ? Infinity : sizeOf(pointee(resultOf(op))));
  const leaves = op.zeroed ? leavesOf(pointee(resultOf(op))) : [];
  for (const { type, offset } of state.tiles ? leaves : leaves.slice(0, MAX_ZEROED_LEAVES)) {
    const leaf = { ...pointer, bytes: integer(state.graph, offset) };
    if (type.kind === 'scalar') storeAt(state, leaf, literal(state.graph, type, 0), type, false, op.location);
  }
  return pointer;
}

function address(state: State, op: Op): Datum {
  const base = operandOf(op);
  const pointer = datumOf(state, base, op.location);
  if (pointer.kind !== 'pointer')
    return lost(state, resultOf(op).type, 'a pointer that it loads or chooses', op.location);
  const whole = pointee(base);
  if (op.kind === 'member') {
    const fields = whole.kind === 'struct' ? whole.fields : [];
    const offset =
      whole.kind === 'struct'
        ? at(
            fieldOffsets(whole),
            fields.findIndex(({ name }) => name === op.field),
          )
        : 0;
    return { ...pointer, bytes: plus(pointer.bytes, offset) };
  }
  const { type } = operandOf(op, 1);
  const count = operandAsExpr(state, operandOf(op, 1), op.location);
  // Addresses wrap as 64-bit integers do.
  const exact = sizeOf(type) === 8 ? count : asIndex(count, type);
  return { ...pointer, bytes: plus(pointer.bytes, times(exact, sizeOf(pointee(resultOf(op))))) };
}

/** The parameter that a pointer is, if it points at the start of its array. */
function parameterOf(datum: Datum): Parameter | undefined {
  const source =
    datum.kind === 'pointer' && isLiteral(datum.bytes, 0) && datum.memory.space === 'device'
      ? datum.memory.source
      : undefined;
  return source?.kind === 'argument' ? source.parameter : undefined;
}

/** Whether a pointer differs from another, or without one from null. The host tests that two arrays do. */
function differs({ graph }: State, parameter: Parameter, other: Parameter | undefined): Expr {
  if (!other) return input(graph, { kind: 'present', parameter }, BOOL);
  const addressOf = (each: Parameter) => input(graph, { kind: 'address', of: { kind: 'argument', parameter: each } });
  if (other !== parameter)
    require(not(equal(addressOf(parameter), addressOf(other))), `it compares '${parameter.name}' with '${other.name}'`);
  return truth(graph, other !== parameter);
}

/** A cast of a pointer, or a comparison of whole arrays. */
function onPointers(state: State, op: Op, data: readonly Datum[]): Datum {
  const { type } = resultOf(op);
  if (op.kind === 'convert' && type.kind === 'pointer') return at(data, 0);
  const operator = op.kind === 'binary' ? op.operator : isBool(type) && op.kind === 'convert' ? 'ne' : undefined;
  const compared = data.filter((_, i) => !isConstant(operandOf(op, i), 0)).map(parameterOf);
  const [parameter, other] = compared;
  if (!parameter || !compared.every(Boolean) || (operator !== 'eq' && operator !== 'ne'))
    return lost(state, type, 'arithmetic on an address', op.location);
  return operator === 'ne' ? differs(state, parameter, other) : not(differs(state, parameter, other));
}

function calculate(state: State, op: Op): Datum {
  const data = op.operands.map((operand) => datumOf(state, operand, op.location));
  const calculation = calculationOf(op);
  if (op.kind === 'select') return choose(state, at(data, 0), at(data, 1), at(data, 2), calculation.type, op.location);
  if (data.some((datum) => datum.kind === 'pointer')) return onPointers(state, op, data);
  if (data.every((datum) => datum.kind !== 'lanes')) return rescaling(calculation, data as Expr[]);
  return inEachLane(state, (thread) =>
    state.lanes?.apply(
      calculation,
      data.map((datum) => heldBy(datum, thread)),
    ),
  );
}

function write(state: State, op: Op, adds: boolean): void {
  const { location } = op;
  const pointer = pointerOf(state, operandOf(op), location);
  if (pointer.memory.space === 'shared') requireMet(state, location);
  const { type } = operandOf(op, 1);
  const value = datumOf(state, operandOf(op, 1), location);
  const addition = { spec: { kind: 'binary', operator: 'add' }, type, operandTypes: [type, type], location } as const;
  const cells = cellsAt(state, pointer, location);
  if (state.tiles && op.kind === 'accumulate' && op.sharing === 'plain' && pointer.memory.space !== 'device') {
    const operands = [loadAt(state, pointer, type, location), exprOf(state, value, type, location)];
    return storeAt(state, pointer, rescaling(addition, operands), type, false, location);
  }
  if (!cells) return storeAt(state, pointer, exprOf(state, value, type, location), type, adds, location);
  storeCells(
    state,
    pointer,
    cells,
    type,
    (thread, current) =>
      adds ? state.lanes?.apply(addition, [current(), heldBy(value, thread)]) : heldBy(value, thread),
    location,
  );
}

const unknownResults = (state: State, op: Op, what: string): Datum[] =>
  op.results.map(({ type }) => lost(state, type, what, op.location));

function readOp(state: State, op: Op, target: Target): readonly Datum[] {
  const { location } = op;
  const read = (inner: State, region: Region) => readRegion(inner, region, target);
  switch (op.kind) {
    case 'unary':
    case 'binary':
    case 'select':
    case 'convert':
      return [calculate(state, op)];
    case 'primitive':
    case 'intrinsic': {
      const effect = callEffectOf(op);
      if (asksIfActive(op)) giveUp('a loop in it has the derivative of its root', location);
      if (effect === 'unknown') giveUp(`it calls '${op.name}'`, location);
      const isFunction = effect === 'none' && op.results.length === 1 && op.operands.length > 0;
      const isNumeric = [...op.operands, ...op.results].every(({ type }) => type.kind === 'scalar');
      return isFunction && isNumeric ? [calculate(state, op)] : unknownResults(state, op, `the result of '${op.name}'`);
    }
    case 'builtin':
      return [state.launch.builtin(op)];
    case 'alloc':
      return [allocate(state, op)];
    case 'global': {
      const source = { kind: 'global', name: op.name, type: resultOf(op).type } as const;
      return [pointerTo(state, op.name, { space: 'device', name: op.name, source })];
    }
    case 'offset':
    case 'element':
    case 'member':
      return [address(state, op)];
    case 'load': {
      const pointer = pointerOf(state, operandOf(op), location);
      if (pointer.memory.space === 'shared') requireMet(state, location);
      const cells = cellsAt(state, pointer, location);
      const { type } = resultOf(op);
      return [cells ? loadCells(state, pointer, cells, type) : loadAt(state, pointer, type, location)];
    }
    case 'store':
    case 'accumulate':
      write(state, op, op.kind === 'accumulate');
      return [];
    case 'shuffle':
      return [
        state.launch instanceof LaunchOfWarps
          ? valueInLane(state, state.launch, op)
          : shuffle(state, op, target.warpSize),
      ];
    case 'barrier':
      if (op.scope === 'grid') return giveUp('its blocks communicate', location);
      if (op.scope === 'block') meet(state, location);
      return unknownResults(state, op, 'the result of a vote');
    case 'vote':
    case 'text':
    case 'trap':
      return unknownResults(state, op, 'the result of a vote');
    case 'call': {
      const callee = functionById(state.module, op.callee);
      const given = op.operands.map((operand) => datumOf(state, operand, location));
      callee.params.forEach(({ value }, i) => state.values.set(value, at(given, i)));
      return within(state, { runsOnce: false }, () => read(state, callee.body));
    }
    case 'if':
      return branch(state, {
        condition: datumOf(state, operandOf(op), location),
        then: () => read(state, regionOf(op, 0)),
        otherwise: () => read(state, regionOf(op, 1)),
        types: op.results.map(({ type }) => type),
        communicates: communicates(state, op),
        location,
      });
    case 'loop':
      return readLoop(state, op, read);
    case 'atomic':
      return giveUp('it has an atomic operation other than a sum', location);
    case 'implicit':
    case 'linear':
    case 'launch':
    case 'scope':
    case 'leave':
    case 'take':
    case 'input':
    case 'output':
    case 'sweep':
    case 'saved':
    case 'restore':
      return giveUp(`it has a '${op.kind}' operation`, location);
    default:
      return unreachable(op);
  }
}

/** Records that the forward could save this value, if it is a reduction's that the first lane of each group has. */
function noteWitness(state: State, value: Value, datum: Datum): void {
  const { lanes, launch, path } = state;
  if (!path.runsOnce || datum.kind === 'pointer' || (datum.kind !== 'lanes' && !datum.hasReduction)) return;
  const isFirst = (thread: number) => thread % (lanes?.block.groupSize ?? 1) === 0;
  const expr = datum.kind === 'lanes' ? lanes?.agreed(datum, isFirst) : datum;
  if (!expr?.hasReduction || (launch.lane && expr.axes.has(launch.lane))) return;
  const conditions = openConditions(state);
  if (conditions.some(({ axes }) => launch.lane && axes.has(launch.lane))) return;
  if (path.active?.some((_, thread) => isFirst(thread) && !isActive(state, thread))) return;
  state.witnesses.set(value, { expr, conditions, axes: path.axes });
}

/** Each of these costs time in every reading, and a kernel with more is not bound by memory. */
const MAX_EXPRESSIONS = 50_000;

export function readRegion(state: State, { ops, yields }: Region, target: Target): readonly Datum[] {
  for (const op of ops) {
    if (state.graph.size > MAX_EXPRESSIONS) giveUp('it is too long', op.location);
    const data = readOp(state, op, target);
    op.results.forEach((result, i) => {
      const datum = at(data, i);
      if (datum.kind !== 'pointer' && datum.kind !== 'lanes' && datum.kind !== 'literal') datum.name ??= result.name;
      state.values.set(result, datum);
      noteWitness(state, result, datum);
    });
  }
  return yields.map((operand: Operand) => datumOf(state, operand, ops.at(-1)?.location ?? state.kernel.location));
}
