/**
 * Follows in a variable what the writes to an array do to an element that is read afterwards, through the same array or
 * through one that may be the same. The read then no longer depends on the memory that was written:
 *
 *     y[i] = f(a[i]); z[i] = g(x[i]);     =>     y[i] = w = f(a[i]); z[i] = g(y == x ? w : x[i]);
 */
import type { ReadElement } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  appendTo,
  asFollower,
  at,
  createBuilder,
  mapOps,
  newValue,
  operandOf,
  pointerTo,
  regionOf,
  resultOf,
  undefinedOf,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Type } from '@kerngrad/ir';

export interface Followed {
  /** The array that is read. Several that are written may be that one at once. */
  readonly array: number;
  /** Computes whether the array that is read is the one that is written. */
  readonly areOne: (b: Builder) => Operand;
  readonly elements: readonly ReadElement[];
}

interface Variables {
  readonly contents: Operand;
  readonly isKnown: Operand;
}

export function followWrites(func: Func, followed: readonly Followed[]): Func {
  const b = createBuilder(func.location);
  const before = new Map<Op, (() => void)[]>();
  const after = new Map<Op, (() => void)[]>();
  const variables = new Map<string, Variables>();
  const choices = new Map<Op, Variables>();

  function follower(type: Type, name: string | undefined): Operand {
    const object = asFollower(newValue(pointerTo(type), name));
    b.add({ kind: 'alloc', space: 'private', results: [object] });
    return object;
  }

  const current = (loaded: Operand, { contents, isKnown }: Variables) =>
    b.select(b.load(isKnown), b.load(contents), loaded);

  function follow(
    array: number,
    areOne: Operand,
    { key, loop, firsts, writes, rereads, hoistTo, addressAt }: ReadElement,
  ): void {
    const { type, name } = resultOf(at(rereads, 0));
    const own = variables.get(`${array} ${key}`) ?? {
      contents: follower(type, name),
      isKnown: follower(BOOL, 'written'),
    };
    variables.set(`${array} ${key}`, own);
    const { contents, isKnown } = own;
    function set(value: Operand, known: Operand): void {
      b.store(contents, value);
      b.store(isKnown, known);
    }
    function apply(write: Op): void {
      const operand = operandOf(write, 1);
      const value = write.kind === 'store' ? operand : b.binary('add', b.load(contents), operand);
      set(b.select(areOne, value, b.load(contents)), b.or(areOne, b.load(isKnown)));
    }
    function fetch(write: Op): void {
      b.when(b.and(areOne, b.not(b.load(isKnown))), () => b.store(contents, b.load(addressAt(b, write))));
    }

    appendTo(before, at((loop ? regionOf(loop, 1) : func.body).ops, 0), () => set(undefinedOf(type), FALSE));
    if (hoistTo) appendTo(before, hoistTo, () => set(current(b.load(addressAt(b, hoistTo)), own), TRUE));
    for (const first of firsts) appendTo(after, first, () => set(resultOf(first), TRUE));
    for (const write of writes) {
      if (write.kind === 'accumulate') appendTo(before, write, () => fetch(write));
      appendTo(after, write, () => apply(write));
    }
    for (const load of rereads) choices.set(load, own);
  }

  function rewrite(op: Op, original: Op): void {
    const own = choices.get(original);
    for (const step of before.get(original) ?? []) step();
    if (own) {
      const value = current(b.load(operandOf(op)), own);
      b.add({ kind: 'convert', operands: [value], results: op.results });
    } else b.keep(op);
    for (const step of after.get(original) ?? []) step();
  }

  const start = b.block(() => {
    for (const { array, areOne, elements } of followed) {
      const condition = areOne(b);
      for (const element of elements) follow(array, condition, element);
    }
  });
  const body = mapOps(func.body, (op, original) => {
    b.location = op.location;
    return [before, after, choices].some((each) => each.has(original)) ? b.block(() => rewrite(op, original)).ops : op;
  });
  return { ...func, body: { ...body, ops: [...start.ops, ...body.ops] } };
}
