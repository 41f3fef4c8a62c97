import { afterAll, expect, it } from 'vitest';
import { createExecutor } from './executor';
import { programFor } from './generate/arbitrary';
import { writeKernel } from './generate/kernel';
import { VARIANTS, isFault, tryKernels, type Setting } from './trial';

const setting: Setting = { executor: createExecutor(), device: 'cpu', variants: VARIANTS };
afterAll(setting.executor.close);

const kernels = (count: number) => Array.from({ length: count }, (_, i) => writeKernel(programFor(i + 1)));

it('random programs have the derivatives that dual numbers give', () => {
  const verdicts = tryKernels(kernels(30), setting);
  const findings = verdicts.flatMap((verdict, i) =>
    verdict.findings.map((finding) => ({ program: i + 1, ...finding })),
  );
  expect(findings.filter(({ symptom }) => isFault(symptom))).toEqual([]);
  expect(verdicts.filter((verdict) => verdict.compared && verdict.findings.length === 0).length).toBeGreaterThan(25);
});

it.each(['forward', 'reverse'] as const)('the comparison catches a slightly wrong rule in %s mode', (mode) => {
  const plugins = [{ name: 'planted', rules: [{ name: 'cos', partials: { x: '-1.0001 * sin(x)' } }] }];
  const verdicts = tryKernels(kernels(6), { ...setting, variants: [{ modes: [mode], loopStrategy: 'auto' }], plugins });
  expect(verdicts.flatMap(({ findings }) => findings.map(({ symptom }) => symptom))).toContain('wrong');
});
