import { cpuRunner, TempFolder } from '@kerngrad/check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { APPLICATIONS } from './applications';
import { runApplication } from './common/application';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);
const runner = await cpuRunner(tempFolder);

it.for(APPLICATIONS)('$name meets its figures at the small size, and draws them', async (application) => {
  const folder = tempFolder.freshPath('output');
  let log = '';
  const passed = await runApplication(application, { runner, small: true, folder, print: (text) => (log += text) });
  expect(passed, log).toBe(true);
  expect(log).toMatch(/^ok /m);
  expect(readFileSync(join(folder, `${application.name}.svg`), 'utf8')).not.toContain('NaN');
});
