import { calleesFirst } from '@kerngrad/analysis';
import {
  at,
  createBuilder,
  functionById,
  isFloat,
  mapOps,
  shownName,
  usageError,
  newValue,
  refuse,
  resultOf,
  typeName,
  valueParameter,
} from '@kerngrad/ir';
import type { Builder, Func, Location, Mode, Module, Op, Primitive } from '@kerngrad/ir';
import { ruleNameOf } from './apply-rules';
import { checkArguments, checkFunctions } from './companion-limits';
import { withPartials, withoutDerivative } from './custom-slopes';
import { inputCells, outputCells, partialsFrom, valueAt } from './jacobian';
import {
  callOnCopies,
  companionSlots,
  declaredParameters,
  describeSlots,
  loadLeaves,
  signatureOf,
  storeLeaves,
  takes,
} from './signatures';

/** A derivative that is written in CUDA. Either function is enough for both modes. All names are qualified. */
export interface CompanionRule {
  readonly name: string;
  readonly tangent?: string | undefined;
  readonly adjoint?: string | undefined;
}

/** A rule with the ids of the functions that its names may mean. */
interface Resolved extends CompanionRule {
  readonly tangents: readonly string[];
  readonly adjoints: readonly string[];
  readonly location?: Location | undefined;
}

type Companions = readonly { readonly mode: Mode; readonly func: Func }[];

function companionsFor(module: Module, primal: Func, rule: Resolved): Companions {
  const wanted = [
    ['forward', rule.tangent, rule.tangents],
    ['reverse', rule.adjoint, rule.adjoints],
  ] as const;
  return wanted.flatMap(([mode, name, ids]) => {
    if (name === undefined) return [];
    const slots = companionSlots(signatureOf(primal), mode);
    const candidates = ids.map((id) => functionById(module, id));
    const func =
      candidates.find((each) => takes(each, slots)) ??
      usageError(
        `'${name}' does not have the parameters of ${mode === 'forward' ? 'a tangent' : 'an adjoint'} of '${primal.id}'`,
        `Declare it as ${name}(${describeSlots(slots)}).`,
        candidates[0]?.location ?? rule.location,
      );
    return [{ mode, func }];
  });
}

/** A function that does what the operation does, for a primal that has no body. */
function functionFor(op: Primitive, id: string): Func {
  const operands = op.operands.map(({ type }, i) => newValue(type, `x${i}`));
  const results = op.results.map(({ type }) => newValue(type));
  const body = { ops: [{ ...op, operands, results }], yields: results };
  const name = op.name.replace(/.*:/, '');
  return { id, name, namespace: [], kind: 'device', params: operands.map(valueParameter), body, location: op.location };
}

/**
 * Before:  y = f(x)
 * After:   c = stop_gradient(x); v = f(c); s = the partial by f_d(c, 1); t = the partial by f_b(c, 1)
 *          y = v with partials [x, s, t]
 */
function expand(b: Builder, op: Op, primal: Func, companions: Companions): void {
  const signature = signatureOf(primal);
  const args = declaredParameters(primal).map(({ passing }, i) =>
    passing === 'value' ? [at(op.operands, i)] : loadLeaves(b, at(op.operands, i)),
  );
  const fixed = args.map((leaves) => leaves.map((each) => (isFloat(each.type) ? withoutDerivative(b, each) : each)));
  const after = callOnCopies(b, primal, fixed).map((leaves) => [...leaves]);
  const partials = companions.map(({ func, mode }) => partialsFrom(b, func, mode, signature, fixed));
  for (const output of outputCells(signature)) {
    const terms = inputCells(signature).map((input) => ({
      input: valueAt(args, input),
      forward: at(partials, 0)(output, input),
      reverse: at(partials, -1)(output, input),
    }));
    at(after, output.slot)[output.leaf] = withPartials(b, valueAt(after, output), terms);
  }
  primal.params.forEach(({ passing }, i) => {
    if (passing === 'result' || signature.slots[i]?.writable) storeLeaves(b, at(op.operands, i), at(after, i));
  });
  if (op.results.length > 0) b.add({ kind: 'convert', operands: at(after, -1), results: [resultOf(op)] });
}

/** Has every call of a function with a custom derivative take its partials from the user's companions. */
export function callCompanions(source: Module, rules: readonly Resolved[], order = 1): Module {
  if (rules.length === 0) return source;
  const ruleFor = (name: string) => rules.find((rule) => rule.name === name);
  for (const entry of source.entries.map((id) => functionById(source, id))) {
    if (ruleFor(ruleNameOf(entry)))
      usageError(`'${entry.id}' already has a custom derivative`, 'Name a function that calls it.', entry.location);
  }

  // A companion often calls its primal, so companions run on copies of the functions that stay as they were written.
  const originals = new Map<string, Func>();
  const originalId = (id: string) => `${id} as written`;
  function original(root: Func): Func {
    for (const func of calleesFirst(source, [root])) {
      const body = mapOps(func.body, (op) => (op.kind === 'call' ? { ...op, callee: originalId(op.callee) } : op));
      if (!originals.has(func.id)) originals.set(func.id, { ...func, id: originalId(func.id), body });
    }
    return originals.get(root.id) ?? root;
  }

  function rewrite(caller: Func, op: Op): Op | readonly Op[] {
    if (op.kind !== 'call' && op.kind !== 'primitive') return op;
    const rule = ruleFor(op.kind === 'call' ? ruleNameOf(functionById(source, op.callee)) : op.name);
    if (!rule) return op;
    if (order > 1) {
      const remedy = "Give it partial derivatives in a plugin's rule, or let its body be differentiated.";
      refuse(op.location, `the custom derivative of '${rule.name}' has no second derivative`, remedy);
    }
    const primal =
      op.kind === 'call'
        ? functionById(source, op.callee)
        : functionFor(op, `${shownName(op)}(${op.operands.map(({ type }) => typeName(type))})`);
    const companions = companionsFor(source, primal, rule);
    checkFunctions(
      source,
      primal,
      companions.map(({ func }) => func),
    );
    checkArguments(source, caller, op, primal);
    const b = createBuilder(op.location);
    const copies = companions.map(({ mode, func }) => ({ mode, func: original(func) }));
    return b.block(() => expand(b, op, original(primal), copies)).ops;
  }

  const reached = new Map<string, Func | undefined>(source.entries.map((id) => [id, undefined]));
  for (const id of reached.keys()) {
    const func = functionById(source, id);
    const body = mapOps(func.body, (op) => {
      const rewritten = rewrite(func, op);
      if (rewritten === op && op.kind === 'call' && !reached.has(op.callee)) reached.set(op.callee, undefined);
      return rewritten;
    });
    reached.set(id, { ...func, body });
  }
  return {
    ...source,
    functions: [...originals.values(), ...source.functions.flatMap(({ id }) => reached.get(id) ?? [])],
  };
}
