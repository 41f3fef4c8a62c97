import { cpuRunner, Workspace } from '@kerngrad/check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { APPLICATIONS } from './applications';
import { runApplication } from './common/application';

const workspace = new Workspace();
afterAll(workspace.close);
const runner = await cpuRunner(workspace);

it.for(APPLICATIONS)('$name meets its figures at the small size, and draws them', async (application) => {
  const folder = workspace.freshPath('output');
  let log = '';
  const passed = await runApplication(application, { runner, small: true, folder, print: (text) => (log += text) });
  expect(passed, log).toBe(true);
  expect(log).toMatch(/^ok /m);
  expect(readFileSync(join(folder, `${application.name}.svg`), 'utf8')).not.toContain('NaN');
});
