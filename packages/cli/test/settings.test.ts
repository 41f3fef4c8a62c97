import { Command } from 'commander';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { resolveOptions } from '../src/compile-options';
import { addSettings } from '../src/setting-flags';
import { SETTINGS } from '../src/settings';
import { ROOT, scratch } from './project';

const folder = scratch();
afterAll(() => folder.remove());

/** One value of each type, as a flag's arguments and as a configuration has it. */
const SAMPLES = {
  switch: [[], true],
  text: [['sm_80'], 'sm_80'],
  path: [[join(folder.cwd, 'a')], join(folder.cwd, 'a')],
  count: [['3'], 3],
  order: [['2'], 2],
  bytes: [['64'], 64],
  names: [['a,b'], ['a', 'b']],
  list: [[join(folder.cwd, 'a')], [join(folder.cwd, 'a')]],
  macros: [['N=3'], { N: 3 }],
  loopMarks: [['4=store'], { 4: 'store' }],
  sizes: [['a,b=2'], { a: 2, b: 2 }],
};

/** Without the functions, which never compare equal. */
const dataOf = async (flags) => JSON.parse(JSON.stringify({ plugins: [], ...(await resolveOptions(flags)) }));

function fromConfig(config) {
  folder.write('c.json', JSON.stringify(config));
  return dataOf({ config: join(folder.cwd, 'c.json') });
}

const fromFlags = (args) => dataOf(addSettings(new Command(), SETTINGS).parse(args, { from: 'user' }).opts());

test.each(Object.entries(SETTINGS))('%s means the same as a flag and as a key', async (key, { type, flag }) => {
  const [args, value] = SAMPLES[type] ?? [[type.at(-1)], type.at(-1)];
  const [long] = /--[\w-]+/.exec(flag);
  const options = await fromFlags([long, ...args]);
  expect(options).not.toEqual(await fromFlags([]));
  expect(options).toEqual(await fromConfig({ [key]: value }));
  await expect(fromConfig({ [key]: null })).rejects.toThrow(`is not valid: ${key}:`);

  const manual = readFileSync(join(ROOT, 'docs/cli.md'), 'utf8');
  expect(manual).toMatch(new RegExp(`${long}\\b|\`${flag.slice(0, 2)} `));
  expect(manual).toMatch(new RegExp(`\`${key}\`|^  ${key}:`, 'm'));
});
