// A private object that is accessed as several types, such as a union, becomes variables and shifts.
import { pointerOpsIn } from '@kerngrad/analysis';
import {
  appendTo,
  at,
  createBuilder,
  forEachUse,
  isBool,
  leavesOf,
  lookup,
  mapOps,
  operandOf,
  pointee,
  reinterpret,
  resultOf,
  sameType,
  sizeOf,
  unsignedOf,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Type, Value } from '@kerngrad/ir';
import { constantOffset, isAddressStep, objectsOf } from '../cells';

const LARGEST_OBJECT = 4096;

interface Span {
  readonly offset: number;
  readonly type: Type;
}

const endOf = ({ offset, type }: Span) => offset + sizeOf(type);
const overlap = (a: Span, b: Span) => a.offset < endOf(b) && b.offset < endOf(a);

/** Cells of which each access covers whole ones. None if a pointer or an opaque value would have to be taken apart. */
function cellsFor(spans: readonly Span[]): Span[] | undefined {
  const cuts = [...new Set(spans.flatMap((span) => [span.offset, endOf(span)]))].sort((a, b) => a - b);
  const cells = cuts.slice(1).flatMap((end, i): (Span | undefined)[] => {
    const offset = at(cuts, i);
    const size = end - offset;
    const over = spans.filter((span) => span.offset <= offset && endOf(span) >= end);
    const [first] = over;
    if (!first) return [];
    if (over.every(({ type }) => sameType(type, first.type) && sizeOf(type) === size)) return [first];
    if (over.some(({ type }) => type.kind !== 'scalar' || isBool(type))) return [undefined];
    if ((size & (size - 1)) === 0) return [{ offset, type: unsignedOf(size) }];
    return Array.from({ length: size }, (_, byte) => ({ offset: offset + byte, type: unsignedOf(1) }));
  });
  return cells.every((cell) => cell !== undefined) ? cells : undefined;
}

const isAccess = (op: Op) => op.kind === 'load' || op.kind === 'store';

export function splitPunnedObjects(func: Func): Func {
  const objects = objectsOf(func);
  const spanOf = (op: Op): Span => ({
    offset: constantOffset(func, operandOf(op)) ?? -1,
    type: pointee(operandOf(op)),
  });
  const spans = new Map<Value, Span[]>();
  for (const op of pointerOpsIn(func)) {
    const object = isAccess(op) ? objects.get(operandOf(op)) : undefined;
    if (object && sizeOf(pointee(object)) <= LARGEST_OBJECT) appendTo(spans, object, spanOf(op));
  }
  forEachUse(func.body, (operand, user) => {
    const object = objects.get(operand);
    if (object && !(user && (isAddressStep(user) || (isAccess(user) && user.operands.lastIndexOf(operand) === 0))))
      spans.delete(object);
  });

  const cells = new Map<Value, Span[]>();
  for (const [object, all] of spans) {
    const declared = new Map(leavesOf(pointee(object)).map(({ offset, type }) => [offset, type]));
    const isDeclared = ({ offset, type }: Span) => declared.has(offset) && sameType(lookup(declared, offset), type);
    const split = all.every(({ offset }) => offset >= 0) && !all.every(isDeclared) && cellsFor(all);
    if (split) cells.set(object, split);
  }
  if (cells.size === 0) return func;

  const b = createBuilder(func.location);
  const addresses = new Map<Span, Operand>();
  function replace(op: Op, own: readonly Span[]): void {
    if (op.kind === 'alloc') {
      b.keep(op);
      for (const cell of own) addresses.set(cell, b.alloc(cell.type, resultOf(op).name));
      return;
    }
    const span = spanOf(op);
    const covered = own.filter((cell) => overlap(cell, span));
    if (op.kind === 'load') {
      const parts = covered.map((cell) => ({
        offset: cell.offset - span.offset,
        operand: b.load(lookup(addresses, cell)),
      }));
      b.add({ kind: 'convert', operands: [reinterpret(b, parts, span.type)], results: op.results });
      return;
    }
    for (const cell of covered) {
      const whole = { offset: span.offset - cell.offset, operand: operandOf(op, 1) };
      b.store(lookup(addresses, cell), reinterpret(b, [whole], cell.type));
    }
  }
  const body = mapOps(func.body, (op) => {
    const object = op.kind === 'alloc' ? resultOf(op) : isAccess(op) ? objects.get(operandOf(op)) : undefined;
    const own = object && cells.get(object);
    b.location = op.location;
    return own ? b.block(() => replace(op, own)).ops : op;
  });
  return { ...func, body };
}
