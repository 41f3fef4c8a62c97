// The forward that saves: the user's kernel, with a store after each value that the backward takes from it.
import {
  at,
  constant,
  createBuilder,
  mapOps,
  newValue,
  pointerTo,
  regionOf,
  cloneRegion,
  copyValue,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Parameter, Region, Value } from '@kerngrad/ir';
import { all, equal } from '../expressions/conditions';
import type { Axis, Expr, Source } from '../expressions/graph';
import { positionIn } from '../expressions/integers';
import { EXACT, extentOf, integer, originOf } from '../expressions/nodes';
import type { Program } from '../nests/normalize';
import type { Piece } from '../nests/piece';
import type { RaisedKernel } from '../raise/groupings';
import type { SavedValue } from '../transpose/saved';
import { valueOfInput } from './inputs';
import { Lowering } from './lowering';
import { takeName } from './names';

export const sourceOfSaved = (saved: readonly SavedValue[], position: number): Source => {
  const taken = new Set<string>();
  const names = saved.map(({ witness }) => takeName(taken, `saved_${witness.name ?? 'value'}`));
  return { kind: 'saved', name: at(names, position) };
};

/** A row's place in each array of saved values. */
export const placeOfRow = (rows: readonly Axis[], start: Expr, valueOf: (row: Axis) => Expr = (row) => row): Expr =>
  positionIn(
    start,
    rows.map((row) => ({ value: valueOf(row), extent: extentOf(row) })),
  );

function valueOfAxis(b: Builder, { launch }: RaisedKernel, { label }: Axis): Operand | undefined {
  const lanes = launch.grouping?.lanes;
  if (label === launch.lane?.label || label === launch.group?.label) {
    const thread = b.builtin('threadIdx', 'x');
    return typeof lanes === 'number'
      ? b.binary(label === launch.lane?.label ? 'rem' : 'div', thread, constant(thread.type, lanes))
      : thread;
  }
  const builtin = launch.builtinOf(label);
  return builtin && b.builtin(builtin.variable, builtin.axis);
}

/** The loop, which also counts its iterations. */
function counting(b: Builder, loop: Op, counter: Value): Op {
  const body = b.region(() => {
    regionOf(loop, 1).ops.forEach(b.keep);
    return [...regionOf(loop, 1).yields, b.binary('add', counter, constant(EXACT, 1))];
  });
  return {
    ...loop,
    operands: [...loop.operands, constant(EXACT, 0)],
    params: [...loop.params, counter],
    results: [...loop.results, copyValue(counter)],
    regions: [regionOf(loop, 0), body],
  };
}

/** It takes the kernel's parameters, and then an array for each saved value. */
export function savingForward(
  primal: Func,
  raised: RaisedKernel,
  { rows, hasRow = [] }: Program<Piece>,
  saved: readonly SavedValue[],
): Func {
  const { graph, lane } = raised.launch;
  const arrays = saved.map(({ witness }, i): Parameter => {
    const source = sourceOfSaved(saved, i);
    const name = 'name' in source ? source.name : '';
    return { name, value: newValue(pointerTo(witness.type), name), passing: 'value', restrict: true };
  });
  const holdsWitness = (op: Op): boolean =>
    op.results.some((result) => saved.some(({ witness }) => witness === result)) ||
    op.regions.some(({ ops }) => ops.some(holdsWitness));
  const counters = new Map(
    [...raised.loops.keys()]
      .filter((loop) => loop.regions.some(({ ops }) => ops.some(holdsWitness)))
      .map((loop) => [loop, newValue(EXACT, 'iteration')]),
  );
  const place = placeOfRow(rows, integer(graph, 0), originOf);
  const isSaver = all(graph, [...(lane ? [equal(lane, 0)] : []), ...hasRow]);
  const b = createBuilder(primal.location);

  function save(witness: Value, array: Operand, original: Op): void {
    const enclosing = [...counters].filter(([loop]) => loop !== original && encloses(loop, original));
    const counterOf = ({ label }: Axis) => enclosing.find(([loop]) => raised.loops.get(loop)?.label === label)?.[1];
    const lowering = new Lowering(b, {
      valueOf: (expr) =>
        expr.kind === 'axis'
          ? (counterOf(expr) ?? valueOfAxis(b, raised, expr))
          : expr.kind === 'input'
            ? valueOfInput(b, expr)
            : undefined,
      pointerTo: () => array,
    });
    lowering.when(lowering.value(isSaver), () => b.store(b.offset(array, lowering.value(place, EXACT)), witness));
  }

  const body = mapOps(primal.body, (op, original) => {
    b.location = op.location;
    const counter = counters.get(original);
    return b.block(() => {
      b.keep(counter ? counting(b, op, counter) : op);
      saved.forEach(({ witness }, i) => op.results.includes(witness) && save(witness, at(arrays, i).value, original));
    }).ops;
  });
  return savingKernel(primal, body, arrays);
}

/** The kernel with another body, which also uses `more` parameters. */
export function savingKernel(primal: Func, body: Region, more: readonly Parameter[]): Func {
  const params = [...primal.params, ...more];
  const copies = new Map<Value, Operand>(params.map(({ value }) => [value, copyValue(value)]));
  return {
    id: `${primal.id}.pullback.saving`,
    name: `${primal.name}_saving`,
    namespace: primal.namespace,
    kind: 'kernel',
    params: params.map(({ generic: _generic, defaultArgument: _default, ...param }) => ({
      ...param,
      value: copies.get(param.value) as Value,
    })),
    body: cloneRegion(body, copies),
    location: primal.location,
    launchBounds: primal.launchBounds,
    usesDynamicShared: primal.usesDynamicShared,
    awaitsEarlierGrids: primal.awaitsEarlierGrids,
    companion: { mode: 'forward', order: 0, primal: primal.id, public: false },
  };
}

const encloses = (outer: Op, inner: Op): boolean =>
  outer.regions.some(({ ops }) => ops.some((op) => op === inner || encloses(op, inner)));
