import { afterAll, expect, it } from 'vitest';
import { createExecutor } from './executor';
import { isFault, runTrials, trialFor, type Setting } from './trial';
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

it('random programs have the derivatives that dual numbers give', () => {
  const verdicts = runTrials(trials(60), setting);
  const faults = verdicts.flatMap(({ finding }, i) =>
    finding && isFault(finding.symptom) ? [{ program: i + 1, ...finding }] : [],
  );
  expect(faults).toEqual([]);
  expect(verdicts.filter(({ compared, finding }) => compared && !finding).length).toBeGreaterThan(55);
});

it.each(['forward', 'reverse'] as const)('the comparison catches a slightly wrong rule in %s mode', (mode) => {
  const plugins = [{ name: 'planted', rules: [{ name: 'cos', partials: { x: '-1.0001 * sin(x)' } }] }];
  const inOneMode = trials(6).map(({ kernel }) => ({ kernel, variant: { ...PLAIN, modes: [mode] } }));
  const verdicts = runTrials(inOneMode, { ...setting, plugins });
  expect(verdicts.map(({ finding }) => finding?.symptom)).toContain('wrong');
});
