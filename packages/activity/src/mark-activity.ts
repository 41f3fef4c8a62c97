import { inside, memoryOf, parameterAccesses } from '@kerngrad/analysis';
import {
  allOps,
  at,
  functionById,
  isFloat,
  makeOp,
  newValue,
  operandOf,
  reachesNarrow,
  refuse,
  resultOf,
  valueParameter,
  withActivity,
} from '@kerngrad/ir';
import type {
  Builder,
  Call,
  Companion,
  Func,
  Mode,
  Module,
  Parameter,
  Shadow,
  Substitution,
  Value,
} from '@kerngrad/ir';
import type { PassContext } from '@kerngrad/pipeline';
import { annotate, type Specialization } from './annotate';
import { createFlows } from './flow';
import { checkLegality } from './legality';
import { guardPartialStores } from './partial-stores';
import { RESULT, resultParameter } from './roles';
import { shadowPointerType } from './shadow-address';
import { layoutsIn, type GivenLayout, type Layouts } from './shadow-layout';
import { SUFFIXES } from './signature';
import { fieldsOf, solve, type Activity, type Boundary } from './solve';

const isInnerTangent = ({ companion }: Func, { shadow }: Parameter) =>
  companion?.order === 2 && shadow?.kind === 'tangent';

/**
 * What a public companion's shadow parameter belongs to: a parameter, a global's address or the struct result. A second
 * derivative is the adjoint of a tangent, in which `x_b` belongs to `x_d`, and `x_b_d` to `x`.
 */
function primalOf(func: Func, { pack }: Parameter, { kind, of, isGlobal }: Shadow): Value | undefined {
  const peers = func.params.filter((each) => each.pack?.[0]?.index === pack?.[0]?.index);
  if (func.companion?.order === 2 && kind === 'adjoint')
    return peers.find(({ shadow }) => shadow?.kind === 'tangent' && shadow.of === of)?.value;
  if (isGlobal) return allOps(func.body).find((op) => op.kind === 'global' && op.name === of)?.results[0];
  return (of === RESULT ? resultParameter(func) : peers.find(({ name, shadow }) => name === of && !shadow))?.value;
}

/** Marks what is active in every public companion, and in a copy of each callee for each pattern of activity. */
export function markActivity(source: Module, { rules, warn, options }: PassContext): Module {
  const flowOf = createFlows(source, rules);
  const specializations = new Map<string, Specialization>();
  const added: Func[] = [];

  function analyse(
    func: Func,
    boundary: Boundary,
    mode: Mode,
    shadows: ReadonlyMap<Value, Value>,
    given: ReadonlyMap<Value, GivenLayout>,
    enter: (b: Builder, activity: Activity) => Substitution,
  ) {
    const activity = solve(flowOf(func), boundary);
    checkLegality(source, func, activity);
    const layouts = layoutsIn(source, func, mode, given);
    const specialize = (call: Call) => specializeCall(func, call, activity, mode, layouts);
    return {
      activity,
      ...annotate(func, {
        module: source,
        mode,
        activity,
        shadows,
        layouts,
        specialize,
        enter(b) {
          guardPartialStores(b, source, func, activity);
          return enter(b, activity);
        },
      }),
    };
  }

  /** The fields that have shadows among those that the callee reads through one argument. */
  function pickedThrough(caller: Func, call: Call, index: number, { coverage }: Activity): string[][] {
    const places = memoryOf(source, caller).placesOf(operandOf(call, index));
    const paths = parameterAccesses(source, functionById(source, call.callee)).filter(
      (access) => access.index === index,
    );
    return paths.flatMap(({ path }) => {
      const covered = places.map((place) => coverage(inside(place, path)));
      if (covered.every((each) => each === 'none')) return [];
      if (covered.every((each) => each === 'whole')) return [fieldsOf(path)];
      const names = places.map(({ root }) => `'${root.name}'`).join(' and ');
      return refuse(
        call.location,
        `only part of what this argument can point at has a shadow`,
        `Name the whole of ${names} in --wrt.`,
      );
    });
  }

  function specializeCall(caller: Func, call: Call, outer: Activity, mode: Mode, layouts: Layouts): Specialization {
    const callee = functionById(source, call.callee);
    const values = callee.params.map(({ value }) => value);
    const picks = values.map((_, i) => pickedThrough(caller, call, i, outer));
    const varies = call.operands.map((operand) => outer.varied.has(operand) && outer.useful.has(operand));
    const serves = call.results.map((result) => outer.useful.has(result));
    const given = new Map(
      values.flatMap((value, i) =>
        at(picks, i).length ? [[value, layouts.at(operandOf(call, i), call.location)] as const] : [],
      ),
    );
    const laidOut = [...given].map(([value, layout]) => (layout === 'flat' || reachesNarrow(value.type) ? layout : ''));
    const pattern = [
      varies.map(Number).join(''),
      serves.map(Number).join(''),
      ...(picks.some((list) => list.length) ? [JSON.stringify(picks)] : []),
      ...(laidOut.some(Boolean) ? [laidOut.join()] : []),
    ];
    const id = `${callee.id}.${mode}[${pattern.join(' ')}]`;
    const known = specializations.get(id);
    if (known) return known;

    const picked = new Map(values.flatMap((value, i) => (at(picks, i).length ? [[value, at(picks, i)] as const] : [])));
    const shadows = new Map(
      [...given].map(([value, layout]) => [
        value,
        newValue(shadowPointerType(value, mode, layout), value.name + SUFFIXES[mode]),
      ]),
    );
    const boundary = {
      inputs: values.filter((_, i) => varies[i]),
      outputs: callee.body.yields.filter((_, i) => serves[i]),
      picked,
    };
    const marked: Substitution = new Map();
    const { body, usedShadows } = analyse(callee, boundary, mode, shadows, given, (_, { isActive }) => {
      for (const value of values.filter(isActive)) marked.set(value, withActivity(value, true));
      return marked;
    });
    const params = [
      ...callee.params.map((param) => ({ ...param, value: (marked.get(param.value) ?? param.value) as Value })),
      ...usedShadows.flatMap((value) => shadows.get(value) ?? []).map(valueParameter),
    ];
    added.push({
      ...callee,
      id,
      params,
      body,
      spelling: undefined,
      template: undefined,
      companion: { mode, primal: callee.id, public: false },
    });
    const made = { id, shadowed: usedShadows.map((value) => values.indexOf(value)) };
    specializations.set(id, made);
    return made;
  }

  function warnOfConstants(func: Func, activity: Activity, pairs: readonly Pair[]): void {
    const writes = flowOf(func).accesses.filter((access) => access.writes);
    for (const { primal, param } of pairs) {
      const own = primal ? writes.filter(({ place }) => place.root.value === primal) : func.body.yields;
      if (own.length === 0 || own.some((node) => activity.varied.has(node))) continue;
      const name = param.shadow?.of;
      // What is kept of an independent depends on it.
      if (options.wrt?.some((text) => text.split('.')[0] === name)) continue;
      const owner = functionById(source, func.companion?.primal ?? '').name;
      const message =
        name === RESULT
          ? `the result of '${owner}' does not depend on any independent, so its derivative is zero`
          : `what '${owner}' writes to '${name}' does not depend on any independent`;
      warn({
        severity: 'warning',
        message,
        location: func.location,
        remedy: 'Check the names in --wrt; a kernel’s by-value parameters and globals are passive unless named.',
      });
    }
  }

  interface Pair {
    readonly primal: Value | undefined;
    readonly param: Parameter;
  }

  function markPublic(func: Func, { mode, order }: Companion): Func {
    const pairs = func.params.flatMap((param): Pair[] =>
      param.shadow && !isInnerTangent(func, param) ? [{ primal: primalOf(func, param, param.shadow), param }] : [],
    );
    const returned = pairs.find(({ primal, param }) => !primal && !param.shadow?.isGlobal);
    const bound = pairs.flatMap(({ primal, param }) => (primal ? [{ primal, param }] : []));
    const scalars = bound.filter(({ primal }) => isFloat(primal.type));
    const arrays = bound.filter(({ primal }) => !isFloat(primal.type));
    const boundary = {
      inputs: scalars.map(({ primal }) => primal),
      outputs: returned ? func.body.yields : [],
      picked: new Map(arrays.map(({ primal, param }) => [primal, param.shadow?.fields ?? []])),
    };
    // An adjoint returns nothing, so a struct result becomes a local, and so does the result's tangent.
    const isResult = (param: Parameter) =>
      param.passing === 'result' || (isInnerTangent(func, param) && param.shadow?.of === RESULT);
    const dropped = mode === 'reverse' ? func.params.filter(isResult) : [];
    const { activity, body } = analyse(
      func,
      boundary,
      mode,
      new Map(arrays.map(({ primal, param }) => [primal, param.value])),
      new Map(arrays.map(({ primal, param }) => [primal, param.shadow?.isWidened ? 'declared' : 'primal'])),
      (b, { isActive }) => {
        for (const { value } of dropped) b.add({ kind: 'alloc', space: 'private', results: [value] });
        const inputs = scalars.filter(({ primal }) => isActive(primal));
        return new Map(
          inputs.map(({ primal, param }) => [
            primal,
            resultOf(b.add({ kind: 'input', operands: [primal, param.value], results: [{ ...primal, active: true }] })),
          ]),
        );
      },
    );
    if (mode === (options.modes[0] === 'forward' ? 'forward' : 'reverse') && order === undefined)
      warnOfConstants(func, activity, returned ? [...arrays, returned] : arrays);
    const outputs = returned
      ? [makeOp({ kind: 'output', operands: [at(body.yields, 0), returned.param.value] }, func.location)]
      : [];
    return {
      ...func,
      params: func.params.filter((param) => !dropped.includes(param)),
      body: { ops: [...body.ops, ...outputs], yields: mode === 'forward' ? body.yields : [] },
    };
  }

  const functions = source.functions.map((func) => (func.companion?.public ? markPublic(func, func.companion) : func));
  return { ...source, functions: [...functions, ...added] };
}
