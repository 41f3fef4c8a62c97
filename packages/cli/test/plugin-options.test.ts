import { Command } from 'commander';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { differentiate } from '../src';
import { addPipelineOptions, resolveOptions } from '../src/compile-options';
import { scratch } from './project';

describe('in the library', () => {
  const source = {
    path: 'k.cu',
    text: '__device__ double g(double x); __device__ double f(double x) { return g(x); }',
  };
  const gain = ({ readOptions }) => {
    const { slope } = readOptions({ slope: 17, label: '', strict: false, names: [] });
    return { name: 'gain', rules: [{ name: 'g', partials: { x: String(slope) } }] };
  };
  const codeWith = (entry) => differentiate(source, { plugins: [entry], modes: ['forward'] }).code;

  test('an option replaces its default', () => {
    expect(codeWith(gain)).toContain('17.0');
    expect(codeWith([gain, { slope: 23 }])).toContain('23.0');
  });

  test.each([
    [[gain, { slop: 1 }], "plugin 'gain' has no option 'slop'"],
    [[gain, { slope: 'steep' }], `option 'slope' of plugin 'gain' must be a number, not "steep"`],
    [[gain, { slope: '' }], 'must be a number'],
    [[gain, { strict: 'no' }], 'must be true or false'],
    [[gain, { label: 3 }], 'must be a string'],
    [[gain, { names: [1] }], 'must be a list of strings'],
    [[gain, 3], 'must be an object'],
    [[{ name: 'plain' }, { slope: 1 }], "plugin 'plain' has no option 'slope'"],
    [({ readOptions }) => readOptions({ slope: null }), "the default of option 'slope'"],
  ])('a mistake is an error: %j', (entry, message) => {
    expect(() => codeWith(entry)).toThrow(message);
  });
});

describe('from the command', () => {
  const folder = scratch({
    'echo.mjs': `export default ({ readOptions }) =>
      ({ name: JSON.stringify(readOptions({ n: 1, on: false, text: 'a', list: ['a'] })) });`,
    'c.json': '{ "plugins": [["./echo.mjs", { "n": 5, "list": [] }]] }',
  });
  afterAll(() => folder.remove());
  const echo = ['--plugin', join(folder.cwd, 'echo.mjs')];
  const set = (...options) => options.flatMap((option) => ['--plugin-option', option]);

  async function received(...args) {
    const command = addPipelineOptions(new Command().exitOverride().configureOutput({ writeErr: () => undefined }));
    const { plugins } = await resolveOptions(command.parse(args, { from: 'user' }).opts());
    return plugins.map(({ name }) => JSON.parse(name));
  }

  test('each plugin gets its own, in the types of its defaults', async () => {
    const config = ['--config', join(folder.cwd, 'c.json')];
    expect(await received(...config, ...echo, ...set('n=1e3', 'on'), ...echo, ...set('text=7=x', 'list=b,c'))).toEqual([
      { n: 5, on: false, text: 'a', list: [] },
      { n: 1000, on: true, text: 'a', list: ['a'] },
      { n: 1, on: false, text: '7=x', list: ['b', 'c'] },
    ]);
  });

  test('one that follows no plugin is an error', async () => {
    await expect(received(...set('n=2'), ...echo)).rejects.toThrow('Put it after the --plugin');
  });
});
