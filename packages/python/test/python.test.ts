import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';

/** The modules that each file needs. They run in this order, and share what they build. */
const NEEDS = {
  tape: [],
  building: [],
  torch: ['torch'],
  host: ['torch'],
  training: ['torch'],
  jax: ['jax'],
  numba: ['numba'],
};

const cache = mkdtempSync(join(tmpdir(), 'kerngrad-python-'));
afterAll(() => rmSync(cache, { recursive: true }));

const python = (...args: string[]) =>
  spawnSync('python3', args, {
    cwd: join(import.meta.dirname, '..'),
    encoding: 'utf8',
    env: { ...process.env, KERNGRAD_CACHE: cache },
  });
const FIND = 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))';

for (const [name, needs] of Object.entries(NEEDS)) {
  const modules = ['pytest', 'numpy', ...needs];
  const isMissing = python('-c', FIND, ...modules).status !== 0;
  test.skipIf(isMissing)(`Python: ${name}, with ${modules.join(', ')}`, { timeout: 600_000 }, () => {
    const { status, stdout, stderr } = python('-m', 'pytest', '-q', '-p', 'no:cacheprovider', `test/test_${name}.py`);
    expect(status, stdout + stderr).toBe(0);
  });
}
