import { CompileError, INT, at, makeOp, newValue, type Func, type Module } from '@kerngrad/ir';
import { describe, expect, test } from 'vitest';
import {
  checkSteps,
  configurePass,
  guardPass,
  insertAfter,
  insertBefore,
  insertInStage,
  mergeRules,
  removePass,
  replacePass,
  resolvePasses,
  runPasses,
  runPipeline,
  withRequired,
} from '../src';
import type { Pass, PassContext, Plugin } from '../src';

const func: Func = {
  id: 'f',
  name: 'f',
  namespace: [],
  kind: 'device',
  params: [],
  body: { ops: [], yields: [] },
  location: { file: 'f.cu', line: 1, column: 1 },
};
const fresh = (): Module => ({ functions: [{ ...func }], entries: ['f'], globals: [], reservedNames: [] });
const context: PassContext = {
  options: { modes: ['forward'], tapeBytes: 8, loopStrategy: 'auto' },
  rules: new Map(),
  warn: () => undefined,
};

/** A pass that leaves its name and its tape budget in the module. */
const pass = (name: string, rest: Partial<Pass> = {}): Pass => ({
  name,
  description: '',
  run: (module, { options }) => ({
    ...module,
    reservedNames: [...module.reservedNames, `${name}${options.tapeBytes}`],
  }),
  ...rest,
});
const trace = (passes: readonly Pass[]) =>
  runPipeline(fresh(), passes, context, { verify: true }).reservedNames.join(' ');
const breaksScope: Pass['run'] = (module) => ({
  ...module,
  functions: [{ ...func, body: { ops: [], yields: [newValue(INT, 'x')] } }],
});

describe('the driver', () => {
  test('names the pass to put first when the order is wrong', () => {
    const early = pass('early', { provides: ['ready'] });
    const late = pass('late', { needs: ['ready'] });
    expect(trace([early, late])).toBe('early8 late8');
    expect(() => trace([early, late, early])).toThrow('a second time');
    expect(() => trace([late, early])).toThrow(
      expect.objectContaining({
        failure: 'usage',
        diagnostics: [expect.objectContaining({ remedy: "put 'early' before it" })],
      }),
    );
  });

  test('names a pass that breaks or mutates the IR', () => {
    expect(() => trace([pass('bad', { run: breaksScope })])).toThrow(/after pass 'bad'.*%x is used out of scope/);
    const mutate: Pass['run'] = (module) => (Object.assign(at(module.functions, 0), { name: 'g' }), module);
    expect(() => trace([pass('rude', { run: mutate })])).toThrow(/in pass 'rude'.*read only/);
  });

  test("blames a user's pass on its owner, without being asked to verify", () => {
    const run = () => runPipeline(fresh(), [guardPass(pass('bad', { run: breaksScope }), "plugin 'p'")], context);
    expect(run).toThrow(CompileError);
    expect(run).toThrow(/^plugin 'p' failed: invalid IR/);
  });
});

describe('stages', () => {
  const flatten = pass('flatten', { stage: 'source', provides: ['flat'] });
  const activity = pass('activity', { stage: 'primal', provides: ['activity'] });
  const names = (passes: readonly Pass[]) => passes.map(({ name }) => name).join(' ');
  const scope = makeOp({ kind: 'scope', label: 0, regions: [func.body] }, func.location);
  const addsScope: Pass['run'] = (module) => ({
    ...module,
    functions: [{ ...func, body: { ops: [scope], yields: [] } }],
  });

  test('refuse a pass that comes too late, or too early', () => {
    const source = pass('x', { stage: 'source' });
    const active = pass('x', { stage: 'active' });
    expect(() => trace([flatten, source])).toThrow(
      "pass 'x' is for stage 'source', but 'flatten' has begun stage 'primal'",
    );
    expect(() => trace([flatten, active, activity])).toThrow("but 'x' has begun stage 'active'");
    expect(() => runPasses({ ...fresh(), stage: 'taped' }, [active], context)).toThrow("the IR is at stage 'taped'");
  });

  test('hold a pass to their operations', () => {
    const jumps = pass('jumps', { run: addsScope });
    expect(trace([jumps])).toBe('');
    expect(() => trace([jumps, flatten])).toThrow(/after pass 'flatten'.*scope.*not legal in stage 'primal'/);
    expect(() => runPipeline(fresh(), [flatten, guardPass(jumps, "plugin 'p'")], context)).toThrow(
      /^plugin 'p' failed: .*not legal in stage 'primal'/,
    );
  });

  test('take a new pass at their start, after what it needs', () => {
    const roots = pass('roots', { stage: 'primal', provides: ['roots'] });
    const added = [
      pass('a', { stage: 'primal' }),
      pass('b', { stage: 'primal' }),
      pass('c', { stage: 'primal', needs: ['roots'] }),
      pass('d', { stage: 'source' }),
      pass('e', { stage: 'active' }),
    ];
    expect(names(insertInStage([flatten, roots, activity], ...added))).toBe('d flatten a b roots c activity e');
    expect(() => insertInStage([flatten], pass('x'))).toThrow("pass 'x' names no stage");
  });

  test('get back a required pass, unless another provides the same', () => {
    const guard = pass('guard', { stage: 'primal', required: true, provides: ['guarded'] });
    const steps = [flatten, guard, activity];
    expect(names(withRequired([flatten, activity], steps))).toBe('flatten guard activity');
    expect(names(withRequired([flatten, { ...activity, name: 'mine' }], steps))).toBe('flatten guard mine');
    expect(names(withRequired([flatten, { ...guard, name: 'mine' }], steps))).toBe('flatten mine');
  });
});

test('passes keep the order of their steps, unless they share one or have several', () => {
  const steps = [pass('a'), pass('tidy'), [pass('b'), pass('c')], pass('tidy')];
  const checking = (order: string) => () =>
    checkSteps(
      order.split(' ').map((name) => pass(name)),
      steps,
    );
  expect(checking('tidy a c tidy tidy other b')).not.toThrow();
  expect(checking('b a')).toThrow("pass 'a' cannot run after 'b'");
  expect(checking('a b b')).toThrow("pass 'b' can run only once");
});

test('a pipeline is edited by name, or by name and run', () => {
  const a = pass('a');
  const b = pass('b');
  const x = pass('x');
  expect(trace(insertAfter([a, b, a], 'a', x))).toBe('a8 x8 b8 a8 x8');
  expect(trace(insertBefore([a, b, a], 'a:2', x))).toBe('a8 b8 x8 a8');
  expect(trace(replacePass(removePass([a, b, a], 'a:1'), 'b', x))).toBe('x8 a8');
  expect(trace(configurePass([a, b], 'a', { tapeBytes: 1 }))).toBe('a1 b8');
  expect(trace(resolvePasses(['b', x, 'b'], [a, b]))).toBe('b8 x8 b8');
  expect(() => removePass([a], 'b')).toThrow("there is no pass 'b'");
  expect(() => removePass([a], 'a:2')).toThrow("there is no run 2 of pass 'a'");
});

test("a user's rule overrides a built-in one, but not another user's", () => {
  const plugin = (name: string): Plugin => ({ name, rules: [{ name: 'sin', partials: { x: name } }] });
  expect(mergeRules([plugin('own')], [plugin('one')]).get('sin')?.partials).toEqual({ x: 'one' });
  expect(() => mergeRules([], [plugin('one'), plugin('two')])).toThrow(
    "plugins 'one' and 'two' both define the rule 'sin'",
  );
});
