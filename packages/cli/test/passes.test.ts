import { readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { defaultPasses } from '../src';
import { checkPass } from '../src/testing';
import { ROOT, scratch } from './project';

const PACKAGES = join(ROOT, 'packages');
const fixtures = readdirSync(PACKAGES).flatMap((name) =>
  readdirSync(join(PACKAGES, name), { recursive: true })
    .filter((path) => /^test.passes.*\.kir$/.test(path))
    .map((path) => join(name, path)),
);
const passOf = (fixture) => basename(fixture).split('.')[0];

test('every default pass has a fixture', () => {
  const tested = fixtures.map(passOf);
  expect(defaultPasses.map(({ name }) => name).filter((name) => !tested.includes(name))).toEqual([]);
});

test.each(fixtures)('%s', (fixture) => {
  const text = readFileSync(join(PACKAGES, fixture), 'utf8');
  expect(text, 'the first line says what to look for').toMatch(/^\/\/ \S/);
  expect(text).toContain(`// ---- after ${passOf(fixture)}`);
  checkPass(join(PACKAGES, fixture));
});

describe('checkPass', () => {
  const folder = scratch();
  afterAll(() => folder.remove());
  const inFunction = (body) => `device @f(%x: float) <companion={primal=f, public, mode=forward}> {\n${body}\n}\n`;
  const DEAD = inFunction('  %0: float = neg(%x)\n  yield %x');
  const LEAN = inFunction('  yield %x');
  const DIVIDER = '// ---- after simplify\n';

  function check(text, update = false) {
    folder.write('a.kir', text);
    checkPass(join(folder.cwd, 'a.kir'), { update });
  }

  test.each([
    ['another result', DEAD + DIVIDER + DEAD, /'simplify' does not give what .*a\.kir expects/],
    ['a pass that does nothing', LEAN + DIVIDER + LEAN, /changes nothing in it, and refuses nothing/],
    ['a fault in the IR', inFunction('  yield %y') + DIVIDER, /a\.kir:2:9: %y is not defined/],
    ['an unknown pass', `${DEAD}// ---- after simplfy\n`, /there is no pass 'simplfy'/],
    ['no divider', DEAD, /has no line '\/\/ ---- after NAME'/],
  ])('fails on %s', (_, text, message) => expect(() => check(text)).toThrow(message));

  test('writes the result on request, and then passes, also with CRLF', () => {
    check(DEAD + DIVIDER, true);
    const written = folder.read('a.kir');
    expect(written.startsWith(DEAD + DIVIDER) && written.endsWith(LEAN)).toBe(true);
    check(written.replaceAll('\n', '\r\n'));
  });
});
