// The elements of arrays that a value is a copy of, directly or through a tile in shared memory.
import {
  Polynomial,
  accessesByRoot,
  areExclusive,
  conjuncts,
  cooperates,
  definerIn,
  enclosing,
  inductionsOf,
  isShared,
  isVolatile,
  loopsAround,
  memoryOf,
  operationOf,
  overlaps,
  positionsIn,
  uniformityOf,
  usersIn,
} from '@kerngrad/analysis';
import { INT, UNSIGNED, allOps, at, int, isFloat, lookup, operandOf } from '@kerngrad/ir';
import type { Module, Op, Operand, Value } from '@kerngrad/ir';
import {
  addressOf,
  areComparable,
  compare,
  formsOf,
  gapsBetween,
  guardsAround,
  hasNoRoot,
  isStride,
} from './addresses';
import type { Address, Guard } from './addresses';
import type { Scratch } from './scratch';
import { isThreadIndex, viewAddress, viewFrom, type View } from './views';

/** Where all the conditions hold, the value is what was at the address when `access` ran. */
export interface Element {
  readonly address: Address;
  readonly conditions: readonly Operand[];
  readonly access: Op;
}

/** How many conversions and choices a value is followed through. */
const MAX_DEPTH = 4;

export function findElements(module: Module, scratch: Scratch) {
  const { func, write, formOf, definerOf } = scratch;
  const memory = memoryOf(module, func);
  const isUniform = uniformityOf(module, func, ['x'], () => func.kind === 'kernel');
  const positionOf = (op: Op) => lookup(positionsIn(func), op);
  const addressIn = (access: Op) => addressOf(func, operandOf(access));
  const loopsApart = (op: Op, other: Op) => loopsAround(func, op).filter((l) => !loopsAround(func, other).includes(l));
  const isInTile = (access: Op) => memory.placesOf(operandOf(access)).some(isShared);

  const writesLike = (access: Op): Op[] =>
    memory
      .placesOf(operandOf(access))
      .flatMap((place) => (accessesByRoot(module, func).get(place.root) ?? []).filter((a) => overlaps(a.place, place)))
      .flatMap(({ op, writes }) => (writes ? op : []));

  function isBlockWidth(operand: Operand): boolean {
    const op = definerOf(operand);
    return op?.kind === 'builtin' && op.variable === 'blockDim' && op.axis === 'x';
  }

  /** With no barrier between them, another thread's store to the same cell would be a race. So only its own can hide it. */
  function cannotHide(store: Op, other: Op): boolean {
    const [from = 0, to = 0] = [store, other].map((op) => positionOf(op).start).sort((a, b) => a - b);
    const between = allOps(func.body).slice(from, to);
    if (store.kind !== 'store' || other.kind !== 'store' || loopsApart(other, store).length > 0) return false;
    if (between.some((op) => op.regions.length === 0 && cooperates(op))) return false;
    if (!areComparable(addressIn(store), addressIn(other))) return false;
    const gaps = gapsBetween(scratch, addressIn(store), addressIn(other));
    if (gaps.every(({ isZero }) => isZero)) return areExclusive(func, store, other);
    const [loop] = loopsAround(func, store);
    if (!loop || cooperates(loop))
      return gaps.some((gap) => hasNoRoot(gap) || (gap.constantTerm === 0n && isStride(gap, isBlockWidth)));
    // They may be on different iterations, so the two subscripts share no variable.
    const renamed = formsOf(scratch, addressIn(other)).map((form) =>
      form.mapVariables((each) => Polynomial.variable({ ...each, id: -1 - each.id })),
    );
    return formsOf(scratch, addressIn(store)).some((form, i) => hasNoRoot(form.minus(at(renamed, i))));
  }

  /** Whether nothing changes an element between two accesses to it. */
  function isUnchanged(one: Op, other: Op): boolean {
    const spans = [one, other, ...loopsApart(one, other), ...loopsApart(other, one)].map(positionOf);
    const from = Math.min(...spans.map(({ start }) => start));
    const to = Math.max(...spans.map(({ end }) => end));
    const first = positionOf(one).start < positionOf(other).start ? one : other;
    return writesLike(first).every((op) => {
      const { start } = positionOf(op);
      return op === first || start < from || start > to || cannotHide(first, op);
    });
  }

  function under(view: View, guards: readonly Omit<Guard, 'op'>[], elements: readonly Element[]): Element[] {
    if (elements.length === 0) return [];
    const tests = guards.map(({ condition, holds }) => {
      const seen = view(condition);
      return seen && (holds ? seen : write((b) => b.not(seen)));
    });
    if (!tests.every((test) => test !== undefined)) return [];
    return elements.map((element) => ({ ...element, conditions: [...tests, ...element.conditions] }));
  }

  function accessed(view: View, access: Op): Element[] {
    const address = isVolatile(operandOf(access)) ? undefined : viewAddress(view, addressIn(access));
    return address ? [{ address, conditions: [], access }] : [];
  }

  function loadedAs(view: View, operand: Operand, depth = MAX_DEPTH): Element[] {
    const op = depth > 0 && isFloat(operand.type) ? definerIn(func, operand) : undefined;
    if (op?.kind === 'load') return accessed(view, op);
    if (op?.kind === 'convert') return loadedAs(view, operandOf(op), depth - 1);
    if (op?.kind !== 'if' && op?.kind !== 'select') return [];
    const index = op.results.findIndex((result) => result === operand);
    const choices = op.kind === 'if' ? op.regions.map(({ yields }) => at(yields, index)) : op.operands.slice(1);
    return choices.flatMap((choice, i) =>
      under(view, [{ condition: operandOf(op), holds: i === 0 }], loadedAs(view, choice, depth - 1)),
    );
  }

  const encloses = (outer: Op, op: Op, region?: number) =>
    enclosing(func, op).some((each) => each.op === outer && (region === undefined || each.region === region));

  /** The guards of a store, less those that are known to hold at `site` for the threads of which `isKnown` speaks. */
  const guardsOf = (store: Op, site: Op, isKnown: (condition: Operand) => boolean) =>
    guardsAround(func, store).filter(
      ({ op, condition, holds }) => !isKnown(condition) || !encloses(op, site, op.kind === 'if' && holds ? 0 : 1),
    );

  /** The cells of tiles to which this thread has stored the value. */
  const storedAs = (view: View, operand: Operand, site: Op): Element[] =>
    usersIn(func)(operand)
      .filter((op) => op.kind === 'store' && isInTile(op) && loopsApart(op, site).length === 0)
      .filter((store) => positionOf(store).start < positionOf(site).start)
      .flatMap((store) =>
        under(
          view,
          guardsOf(store, site, () => true),
          accessed(view, store),
        ),
      );

  /** The counter and the step of `for (k = threadIdx.x; k < limit; k += step)`, by which a block fills a tile. */
  function fillingOf(loop: Op): { counter: Value; step: Operand } | undefined {
    const induction = inductionsOf(loop).find(({ init }) => {
      const start = formOf(init).asVariable;
      return start && isThreadIndex(definerOf(start.value));
    });
    const counter = induction && formOf(induction.param).asVariable;
    if (!induction || !counter || induction.down || cooperates(loop)) return undefined;
    const step = formOf(induction.step.value);
    const isForward = step.asVariable ? isBlockWidth(step.asVariable.value) : (step.asConstant ?? 0n) > 0n;
    const isLimit = (test: Op | undefined) =>
      test !== undefined &&
      ['lt', 'le'].includes(operationOf(test) ?? '') &&
      formOf(operandOf(test)).coefficientOf(counter).asConstant === 1n &&
      isUniform(operandOf(test, 1));
    const isCounted = isForward && conjuncts(loop).map(definerOf).every(isLimit);
    return isCounted ? { counter: induction.param, step: induction.step.value } : undefined;
  }

  /** Guesses which thread ran `store` for a cell. The conditions test the guess. */
  function copiedBy(store: Op, cell: Element, site: Op): Element[] {
    const target = addressIn(store);
    const [loop, outer] = loopsApart(store, cell.access);
    const filling = loop && fillingOf(loop);
    if (outer || (loop && !filling) || !areComparable(target, cell.address) || !isUniform(target.base)) return [];
    const forms = formsOf(scratch, target);
    const variable = forms
      .flatMap(({ variables }) => variables)
      .find(({ value }) => (filling ? value === filling.counter : isThreadIndex(definerOf(value))));
    const level = forms.findIndex((form) => variable && form.degreeIn(variable) > 0);
    const stride = variable && at(forms, level).coefficientOf(variable).asConstant;
    const step = filling && viewFrom(scratch, site)(filling.step);
    if (!stride || (filling && !step) || gapsBetween(scratch, target, cell.address).some(hasNoRoot)) return [];

    function writerAt(turn: Operand) {
      const thread = write((b) => {
        const whole = b.convert(turn, UNSIGNED);
        return step ? b.binary('rem', whole, b.convert(step, UNSIGNED)) : whole;
      });
      const counter = filling && ([filling.counter, write((b) => b.convert(turn, filling.counter.type))] as const);
      return { thread, view: viewFrom(scratch, site, { thread, counter, isShared: isUniform }) };
    }
    const first = viewAddress(writerAt(int(0)).view, target);
    if (!first) return [];
    const turn = write((b) => {
      const total = ({ subscripts }: Address) => b.sum(at(subscripts, level).map((t) => b.convert(t, INT))) ?? int(0);
      const distance = at(formsOf(scratch, first), level).isZero
        ? total(cell.address)
        : b.binary('sub', total(cell.address), total(first));
      return stride === 1n ? distance : b.binary('div', distance, int(stride));
    });
    const { thread, view } = writerAt(turn);
    const sources = loadedAs(view, operandOf(store, 1)).filter(({ address }) => isUniform(address.base));
    const [written] = accessed(view, store);
    if (!written || sources.length === 0 || !isUnchanged(store, cell.access)) return [];
    const exists = write((b) => {
      const isInBlock = b.binary('lt', thread, b.builtin('blockDim', 'x'));
      return filling ? b.and(isInBlock, b.binary('ge', turn, int(0))) : isInBlock;
    });
    const conditions = [...cell.conditions, exists, compare(scratch, written.address, cell.address)];
    return under(view, guardsOf(store, site, isUniform), sources).map((source) => ({
      ...source,
      conditions: [...conditions, ...source.conditions],
    }));
  }

  const behind = (cell: Element, site: Op): Element[] =>
    (isInTile(cell.access) ? writesLike(cell.access) : [])
      .filter((op) => op.kind === 'store' && positionOf(op).start < positionOf(cell.access).start)
      .flatMap((store) => copiedBy(store, cell, site));

  /** The pairs of elements of one array that the two operands of `site` may be copies of, by the shortest way. */
  function pairsAt(site: Op): [Element, Element][] {
    const view = viewFrom(scratch, site);
    const loaded = site.operands.map((operand) => loadedAs(view, operand));
    const pairsWith = (more: (side: number) => Element[]) => {
      const [left = [], right = []] = loaded.map((elements, side) => [...elements, ...more(side)]);
      return left.flatMap((a) =>
        right.flatMap((b): [Element, Element][] => (areComparable(a.address, b.address) ? [[a, b]] : [])),
      );
    };
    const ways = [
      () => [],
      (side: number) => at(loaded, side).flatMap((cell) => behind(cell, site)),
      (side: number) => storedAs(view, operandOf(site, side), site),
    ];
    for (const way of ways) {
      const pairs = pairsWith(way);
      if (pairs.length > 0) return pairs;
    }
    return [];
  }

  return { pairsAt, isUnchanged };
}
