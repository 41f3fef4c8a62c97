import { readFileSync } from 'node:fs';
import { DFA, ParserATNSimulator, PredictionContextCache } from 'antlr4ng';
import { afterEach, expect, test, vi } from 'vitest';
import { readModule } from '../src';
import { Predictor } from '../src/syntax/predictor';

const kernel = (name: string) => ({
  path: 'k.cu',
  text: readFileSync(new URL(`../../../e2e/kernels/${name}.cu`, import.meta.url), 'utf8'),
});
const KERNELS = ['bessel', 'layernorm', 'matmul', 'roe_flux', 'splat'].map(kernel);

const FORMS = `#include <cuda/std/array>
__device__ float f(float x, int n) {
  cuda::std::array<float, 2> pair = {x, (float)n};
  if (float y = x * x; y > 1) x = y;
  if ([&] { x *= 2; return n > 0; }()) x = -x;
  if constexpr (constexpr int size = sizeof(float); size == 4) x += 1;
  switch (int k = n % 2; k) { case 0: x = n ? x : 1; }
  for (float each : pair) x *= each;
  for (int i = n > 2 ? 1 : 0; i < n; i++) {
    x = (float(i) + x) * 0.5f;
#pragma nounroll
  }
  return x;
}`;

afterEach(() => vi.restoreAllMocks());

test('the tables give the answers of ANTLR itself', () => {
  const predict = Predictor.prototype.adaptivePredict;
  const answers = { tables: [], antlr: [] };
  let antlr;
  vi.spyOn(Predictor.prototype, 'adaptivePredict').mockImplementation(function (...question) {
    const automata = () => this.atn.decisionToState.map((state, i) => new DFA(state, i));
    antlr ??= new ParserATNSimulator(this.parser, this.atn, automata(), new PredictionContextCache());
    antlr.predictionMode = this.predictionMode;
    answers.antlr.push(antlr.adaptivePredict(...question));
    answers.tables.push(predict.apply(this, question));
    return answers.tables.at(-1);
  });
  for (const source of [...KERNELS, { path: 'k.cu', text: FORMS }]) readModule(source);
  expect(answers.tables.length).toBeGreaterThan(1000);
  expect(answers.tables).toEqual(answers.antlr);
});

test('ordinary kernels need only the tables', () => {
  const simulated = vi.spyOn(ParserATNSimulator.prototype, 'adaptivePredict');
  for (const source of KERNELS) readModule(source);
  expect(simulated).not.toHaveBeenCalled();
});
