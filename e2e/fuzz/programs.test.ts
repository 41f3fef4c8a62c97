import { afterAll, expect, it } from 'vitest';
import { createExecutor } from './executor';
import { expectationOf } from './expectation';
import type { Kernel } from './generate/kernel';
import { parametersFor, place } from './generate/parameters';
import { INPUT_LENGTH } from './generate/scope';
import { inputsFor } from './inputs';
import { TRIALS } from './jobs';
import { oracleUnit } from './launches';
import { isFault, runTrials, trialFor, type Setting, type Trial } from './trial';
import type { Variant } from './variant';

const setting: Setting = { executor: createExecutor(), device: 'cpu' };
afterAll(setting.executor.close);

const PLAIN: Omit<Variant, 'modes'> = {
  loopStrategy: 'auto',
  verifyIr: false,
  simplifies: true,
  choosesAccumulation: true,
};

const trials = (count: number) => Array.from({ length: count }, (_, i) => trialFor(i + 1));

it('random programs of every kind have the derivatives that dual numbers and differences give', () => {
  const verdicts = runTrials(trials(60), setting);
  const faults = verdicts.flatMap(({ finding }, i) =>
    finding && isFault(finding.symptom) ? [{ program: i + 1, ...finding }] : [],
  );
  expect(faults).toEqual([]);
  const compared = verdicts.filter(({ compared, finding }) => compared && !finding);
  expect(compared.length).toBeGreaterThan(50);
  const kinds = compared.flatMap(({ features }) => features.filter((feature) => feature.startsWith('kind: ')));
  for (const kind of ['tie', 'zeros', 'memory', 'shuffles', '1e20', '1000 operations', 'elementwise'])
    expect(kinds).toContainEqual(expect.stringContaining(kind));
});

it('pullbacks match the oracle and the adjoint, on both paths', () => {
  const numbers = (count: number) => Array.from({ length: count }, (_, i) => i + 1);
  const verdicts = runTrials(
    [...numbers(4).map(TRIALS.pullbacks), ...numbers(10).map(TRIALS.operators), ...numbers(2).map(TRIALS.recurrences)],
    setting,
  );
  expect(verdicts.flatMap(({ finding }) => (finding && isFault(finding.symptom) ? finding : []))).toEqual([]);
  const features = verdicts.flatMap(({ compared, features }) => (compared ? features : []));
  expect(features).toEqual(expect.arrayContaining(['path: raised', 'path: per-thread']));
});

it('one thread at a time puts back a shared cell that several write', () => {
  const recurrences = [11, 17].map(TRIALS.recurrences);
  expect(recurrences.flatMap(({ kernel }) => kernel.traits)).toEqual(
    expect.arrayContaining(['staged by, mirrored', 'staged by, one thread']),
  );
  for (const { finding, features } of runTrials(recurrences, setting)) {
    expect(finding).toBeUndefined();
    expect(features).toContain('memory: cells');
  }
});

it('bits, PTX and indirect calls have the derivatives of the plain C++ that they stand for', () => {
  const verdicts = runTrials([1, 2, 3, 4].map(TRIALS.libraries), setting);
  expect(verdicts.flatMap(({ finding }) => finding ?? [])).toEqual([]);
  const features = verdicts.flatMap(({ compared, features }) => (compared ? features : []));
  expect(features).toContainEqual(expect.stringContaining('libraries: '));
});

it.each(['forward', 'reverse'] as const)('both references catch a slightly wrong rule in %s mode', (mode) => {
  const plugins = [{ name: 'planted', rules: [{ name: 'cos', partials: { x: '-1.0001 * sin(x)' } }] }];
  const inOneMode = trials(6).map(({ kernel }) => ({ kernel, variant: { ...PLAIN, modes: [mode] } }));
  const details = runTrials(inOneMode, { ...setting, plugins }).map(({ finding }) => finding?.detail);
  expect(details).toContainEqual(expect.stringMatching(/by dual numbers.*by differences/));
});

/** An expression in `p`, its derivative worked out by hand, and whether differences can tell it at 0. */
const BY_HAND: readonly [string, (p: number) => number, boolean][] = [
  ['fmax(p, 0.0)', (p) => (p === 0 ? 0.5 : Number(p > 0)), true],
  ['fmax(fmax(p, 0.0), 0.0)', (p) => (p === 0 ? 0.25 : Number(p > 0)), false],
  ['p + exp(log(0.0 * p))', () => 1, true],
  ['1e200 * (1.0 / (1e200 * (p + 2.0)))', (p) => -1 / (p + 2) ** 2, true],
  ['1e8 * expm1(p - 19.0)', (p) => 1e8 * Math.exp(p - 19), true],
];

it('the oracle gives derivatives that were worked out by hand', () => {
  const { kernel: first } = trialFor(1);
  const used = parametersFor(32).filter(({ name }) => name === 'x' || name === 'out');
  const runs = BY_HAND.map(([expression, slope, isTold], i) => {
    const kernel: Kernel = {
      ...first,
      source: `void kernel(const real* x, real* out) { real p = x[threadIdx.x]; out[threadIdx.x] = ${expression}; }`,
      ...{ real: 'double', isTemplate: false, isDeviceFunction: false, hasRoundInputs: true, hasSparseShadows: false },
      ...{ grid: [1, 1, 1], block: [32, 1, 1], integers: [], reals: place(used, {}), wrt: ['x'], of: ['out'] },
    };
    const trial: Trial = { kernel, variant: { ...PLAIN, modes: ['forward'] } };
    const inputs = inputsFor(kernel, trial.variant);
    return { slope, isTold, trial, inputs, unit: oracleUnit(`oracle${i}`, trial, inputs, 'cpu') };
  });
  const results = setting.executor.run(
    runs.map(({ unit }) => unit),
    'cpu',
  );
  for (const { slope, isTold, trial, inputs, unit } of runs) {
    const { references, unfairness, features } = expectationOf(trial, results.get(unit)?.[0] as Float64Array);
    expect(unfairness).toBeUndefined();
    expect(features.some((feature) => feature.includes('by differences'))).toBe(isTold);
    const wanted = [...inputs.values.subarray(0, 32)].map((p, i) => slope(p) * (inputs.tangents[0][i] ?? NaN));
    for (const { along } of references)
      expect([...along[0].subarray(INPUT_LENGTH, INPUT_LENGTH + 32)]).toEqual(
        wanted.map((each) => expect.closeTo(each, 10)),
      );
  }
});

it('a build that fails without naming a program is blamed on that program alone', () => {
  const unit = (code: string, statement: string) => ({
    code,
    launches: [{ statement, memory: new Float64Array(1), order: 'ascending' as const }],
  });
  const units = [unit('void absent();', 'absent();'), unit('', 'memory[0] = 7;')];
  const [broken, sound] = [...setting.executor.run(units, 'cpu').values()].flat();
  expect([broken, sound]).toMatchObject([{ failure: 'does not compile' }, Float64Array.of(7)]);
});
