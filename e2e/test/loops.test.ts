/** Which strategy each loop gets. That the strategies give right derivatives is shown by the cases. */
import { differentiate, type DifferentiateOptions } from '@kerngrad/cli';
import { decisionsFrom, type Decision } from '@kerngrad/ir';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { E2E_FOLDER, readIfThere } from '../src/cases';

function plan(file: string, kernel: string, options: DifferentiateOptions = {}, edit = (text: string) => text) {
  const path = join(E2E_FOLDER, file);
  const source = { path, text: edit(readFileSync(path, 'utf8')) };
  const result = differentiate(source, { kernels: [kernel], modes: ['reverse'], readFile: readIfThere, ...options });
  const adjoint = result.module.functions.find(({ companion }) => companion?.public && companion.mode === 'reverse');
  const decisions = adjoint ? decisionsFrom(result.module, adjoint) : [];
  const about = (subject: Decision['subject']) => decisions.filter((each) => each.subject === subject);
  return {
    ...result,
    tapeBytes: adjoint?.companion?.tapeBytes,
    loops: about('loop'),
    strategies: about('loop').map(({ choice }) => choice),
    values: about('value').map(({ name, choice }) => `${name}: ${choice}`),
    memory: about('memory').map(({ choice }) => choice),
  };
}

const asian = (options?: DifferentiateOptions, edit?: (text: string) => string) =>
  plan('kernels/asian.cu', 'asian', { wrt: ['spot', 'vol'], ...options }, edit);
const ASIAN_LOOP = 25;

describe('the choice of a strategy', () => {
  it.for([
    ['auto', 'forward'],
    ['forward', 'forward'],
    ['store', 'store'],
    ['checkpoint', 'checkpoint'],
    ['invert', 'invert'],
  ] as const)('%s reverses the Asian by %s', ([loopStrategy, choice]) => {
    expect(asian({ loopStrategy }).strategies).toEqual([choice]);
  });

  it('counts the inputs of each member of a batch apart', () => {
    expect(asian({ batch: { spot: 4 } }).strategies).toEqual(['forward']);
  });

  it.for(['auto', 'invert'] as const)('gives bessel no tape under %s', (loopStrategy) => {
    const { tapeBytes, code } = plan('kernels/bessel.cu', 'bessel', { loopStrategy });
    expect(tapeBytes).toBe(0);
    expect(code).not.toMatch(/_tape|_checkpoint/);
  });

  it('fits the oscillator in the default budget, with one replay at 1000 steps', () => {
    const { tapeBytes, loops } = plan('kernels/oscillator.cu', 'oscillator');
    expect(tapeBytes).toBeLessThanOrEqual(8192);
    expect(loops.map(({ replays }) => replays)).toEqual(['2 if at most 32 iterations, 3 if at most 1024, else more']);
  });

  it('declares no arrays beyond that budget, for the careful path either', () => {
    const { code } = plan('kernels/oscillator.cu', 'oscillator', { wrt: ['stiffness', 'start'] });
    const declarations = code.slice(code.indexOf('__global__')).match(/^ +double \w+\[\d+\].*/gm) ?? [];
    const lengths = [...declarations.join().matchAll(/\[(\d+)\]/g)].map(([, length]) => Number(length));
    const bytes = lengths.reduce((sum, length) => sum + 8 * length, 0);
    expect(bytes).toBeGreaterThan(4096);
    expect(bytes).toBeLessThanOrEqual(8192);
  });

  it('prefers the options for a loop to its pragma, and its pragma to the global strategy', () => {
    const marked = (text: string) => text.replace('  for (int k', '_Pragma("kerngrad checkpoint") $&');
    expect(asian({ loopStrategy: 'store' }, marked).strategies).toEqual(['checkpoint']);
    expect(asian({ loops: { [`asian.cu:${ASIAN_LOOP}`]: 'invert' } }, marked).strategies).toEqual(['invert']);
  });

  it('warns of a mark that names no loop, and refuses one that names no line', () => {
    const { strategies, diagnostics } = asian({ loops: { [`sian.cu:${ASIAN_LOOP}`]: 'store' } });
    expect(strategies).toEqual(['forward']);
    expect(diagnostics.map(({ message }) => message).join()).toMatch(/no loop .* sian.cu:25/);
    expect(() => asian({ loops: { asian: 'store' } })).toThrow(/does not name a loop/);
  });

  it.for([
    ['forward', /marked 'forward', but it reads or writes active memory/],
    ['invert', /marked 'invert', but the updates of 'v' cannot/],
  ] as const)('warns where a loop cannot be reversed by %s', ([mark, warning]) => {
    const marked = (text: string) => text.replace('for (int j = 0; j < count', `_Pragma("kerngrad ${mark}") $&`);
    const { diagnostics, strategies } = plan('cases/strategies.cu', 'bounded_by_min', {}, marked);
    expect(diagnostics.map(({ message }) => message).join()).toMatch(warning);
    expect(strategies).toContain('store');
  });

  it('refuses a budget that holds no iteration, or that no thread can have', () => {
    expect(() => asian({ tapeBytes: 512 * 1024 })).toThrow(/512 KiB of local memory/);
    expect(() => asian({ loopStrategy: 'store', tapeBytes: 4 })).toThrow(/needs \d+ bytes of tape/);
  });
});

describe('what goes on a tape', () => {
  it('has the costly draw but not the cheap exponential', () => {
    expect(asian({ loopStrategy: 'store' }).values).toEqual(['s: store', 'normal_draw: store']);
  });

  it('has only the state where room is short', () => {
    expect(asian({ loopStrategy: 'store', tapeBytes: 512 }).values).toEqual(['s: store']);
  });

  it('has no integer that can be run backwards', () => {
    const { values } = plan('cases/strategies.cu', 'integers_and_flags');
    expect(values).toEqual(expect.arrayContaining(['hash: invert', 'place: invert']));
  });

  it('has every iteration of a loop that min bounds, filled by the forward loop', () => {
    const inner = plan('kernels/splat.cu', 'splat').loops.find(({ location }) => location.line === 30);
    expect(inner).toMatchObject({ choice: 'store', bytes: 256 * 4, replays: 2 });
  });

  it('has copies of a shared array that is written at changing addresses', () => {
    expect(plan('cases/long_loops.cu', 'double_buffer').memory).toContain('block snapshot');
  });
});

describe('segments', () => {
  it('cut long code by default, and leave a fraction of it waiting', () => {
    const { module } = plan('kernels/asian_unrolled.cu', 'asian_unrolled', { wrt: ['spot', 'vol'] });
    const cut = module.functions.flatMap(({ companion }) => companion?.decisions ?? []).find(({ replays }) => replays);
    expect(cut?.choice).toMatch(/balanced segments/);
    expect(cut?.bytes).toBeLessThan(400);
  });

  it('leave short code alone', () => {
    expect(plan('kernels/roe_flux.cu', 'roe_flux').code).not.toContain('opaque');
  });
});

describe('a global tape', () => {
  it('comes last in the signature, even where nothing needs it', () => {
    const { manifest, code } = plan('cases/long_loops.cu', 'double_buffer', { tape: 'global' });
    const roles = manifest.companions[0]?.parameters.map(({ role }) => role);
    expect(roles?.slice(-3)).toEqual(['shared-bytes', 'tape', 'tape-bytes']);
    expect(code).toContain('double_buffer_b_tape_bytes(');
    expect(asian({ tape: 'global' }).code).toMatch(/void\* tape,\s+unsigned long long tape_bytes\)/);
  });

  it('is sized by the bytes of one record', () => {
    expect(asian({ tape: 'global', loopStrategy: 'store' }).code).toContain('* entries * 8;');
  });
});
