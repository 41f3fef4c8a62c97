import { chooseRunner, TempFolder } from '@kerngrad/check';
import { lookup } from '@kerngrad/ir';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { casesIn, E2E_FOLDER } from '../src/cases';
import { startCases } from '../src/suite';

const EIGEN = process.env['EIGEN3_INCLUDE_DIR'] ?? '/usr/include/eigen3';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const flags = ['-O0', '-I', EIGEN];
const runner = await chooseRunner(tempFolder, undefined, { flags });
const cases = casesIn(join(E2E_FOLDER, 'test/eigen/kernels.cu'));
let started;

describe.skipIf(!existsSync(EIGEN))("against Eigen's own headers", { timeout: 600_000 }, () => {
  it.for(cases)('$name', async (each) => {
    started ??= startCases(cases, { runner, referenceRunner: runner });
    const { status, details } = await lookup(started, each);
    expect(status, details).toBe('passed');
  });
});
