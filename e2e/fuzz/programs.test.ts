import { afterAll, expect, it } from 'vitest';
import { createExecutor } from './executor';
import { programFor } from './generate/arbitrary';
import { writeKernel } from './generate/kernel';
import { VARIANTS, isFault, tryKernels, type Setting } from './trial';

const setting: Setting = { executor: createExecutor(), device: 'cpu', variants: VARIANTS };
afterAll(setting.executor.close);

const kernels = (count: number) => Array.from({ length: count }, (_, i) => writeKernel(programFor(i + 1)));

it('random programs have the derivatives that dual numbers give', () => {
  const verdicts = tryKernels(kernels(40), setting);
  const findings = verdicts.flatMap((verdict, i) =>
    verdict.findings.map((finding) => ({ program: i + 1, ...finding })),
  );
  expect(findings.filter(({ symptom }) => isFault(symptom))).toEqual([]);
  expect(verdicts.filter((verdict) => verdict.compared && verdict.findings.length === 0).length).toBeGreaterThan(35);
});

it('the comparison catches a rule that is slightly wrong, in both modes', () => {
  const plugins = [{ name: 'planted', rules: [{ name: 'cos', partials: { x: '-1.0001 * sin(x)' } }] }];
  const verdicts = tryKernels(kernels(6), { ...setting, variants: VARIANTS.slice(0, 2), plugins });
  const wrong = verdicts.flatMap(({ findings }) => findings.filter(({ symptom }) => symptom === 'wrong'));
  expect(new Set(wrong.map(({ variant }) => variant.mode))).toEqual(new Set(['forward', 'reverse']));
});
