/** Generated code builds under NVRTC, which has no host compiler and no standard headers, with no warning. */
import { TempFolder } from '@kerngrad/check';
import { SKIP_MACRO_CHECKS, at } from '@kerngrad/ir';
import { join } from 'node:path';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { E2E_FOLDER, readCases } from '../src/cases';
import { batch, codeKey, generate, unitOf } from '../src/units';

/** A cheap spread of the support code. `NVRTC_CASES=/` takes all the cases instead. */
const CASES = process.env['NVRTC_CASES']?.split(',') ?? ['modes/', 'benchmarks/biot_savart by', 'warps/', 'math/'];

/** Lends a source what it would get from a host's math header, and takes the macros back before the generated code. */
const withHostMath = (source: string) => `
#define ${SKIP_MACRO_CHECKS}
#define __builtin_huge_valf() __int_as_float(0x7f800000)
#define __builtin_nanf(text) __int_as_float(0x7fc00000)
__device__ inline double sin(int x) { return sin(double(x)); }
${source}
#undef __builtin_huge_valf
#undef __builtin_nanf`;

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const driver = join(tempFolder.folder, 'nvrtc');
const built = await tempFolder.run('g++', ['-std=c++17', join(E2E_FOLDER, 'test/nvrtc.cpp'), '-ldl', '-o', driver]);
const toolkit = /TOP=(.*)/.exec((await tempFolder.run('nvcc', ['--dryrun', '-E', 'any.cu'])).output)?.[1];

// NVRTC opens a second library by its bare name.
if (toolkit)
  vi.stubEnv('LD_LIBRARY_PATH', [process.env['LD_LIBRARY_PATH'], join(toolkit, 'lib64')].filter(Boolean).join(':'));

async function findLibrary(): Promise<string | undefined> {
  for (const name of ['libnvrtc.so', 'libnvrtc.so.13', 'libnvrtc.so.12'])
    if ((await tempFolder.run(driver, [name])).ok) return name;
  return undefined;
}
const library = await findLibrary();

async function compile(cuda: string) {
  const file = tempFolder.write(tempFolder.freshPath('unit'), cuda);
  const headers = toolkit ? ['include', 'include/cccl'].map((folder) => `-I${join(toolkit, folder)}`) : [];
  return tempFolder.run(driver, [library ?? '', file, '-std=c++17', '-arch=compute_80', ...headers]);
}

it('builds the program that loads NVRTC', () => expect(built.ok, built.output).toBe(true));

describe.skipIf(!library)('NVRTC, from the toolkit or LD_LIBRARY_PATH', { timeout: 300_000 }, () => {
  it('is seen to reject and to warn', async () => {
    expect(await compile('#include <stdio.h>')).toMatchObject({ ok: false });
    expect((await compile('__global__ void k() { int unused; }')).output).toMatch(/warning/);
  });

  const batches = batch(readCases(CASES).filter(({ refused }) => refused === undefined));
  it.for(batches.map((cases) => ({ name: at(cases, 0).name, cases })))(
    'builds $name and its like',
    async ({ cases }, { skip }) => {
      const distinct = [...new Map(cases.map((each) => [codeKey(each), each])).values()];
      const { standalone, generated } = unitOf(distinct.map((request) => ({ request, result: generate(request) })));
      const { ok, output } = await compile(`${withHostMath(standalone)}\n#line 1 "generated"\n${generated}`);
      skip(!ok && !(await compile(withHostMath(standalone))).ok, 'NVRTC cannot build the source itself');
      expect(ok, output).toBe(true);
      expect(output.match(/^generated\(.*/gm) ?? []).toEqual([]);
    },
  );
});
