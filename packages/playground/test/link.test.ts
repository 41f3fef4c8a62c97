import { expect, it } from 'vitest';
import { fitsInLink, fragmentOf, stateIn } from '../src/link';
import { DEFAULT_STATE } from '../src/state';

const state = { ...DEFAULT_STATE, source: '// ∂ 😀\n#define A "#"', target: 'hip' };

it('keeps a state in characters that need no escape', async () => {
  const fragment = await fragmentOf(state);
  expect(fragment).toMatch(/^#[\w.-]+$/);
  expect(await stateIn(fragment)).toEqual(state);
});

it('leaves out what is unknown or no text', async () => {
  expect(await stateIn(await fragmentOf({ ...state, mode: 3, other: 'x' }))).toEqual(state);
});

it.each([null, [], { source: 1 }])('opens no link to %j', async (value) => {
  expect(await stateIn(await fragmentOf(value))).toBeUndefined();
});

it('opens no link that unpacks to more than it would make', async () => {
  const long = { ...state, source: ' '.repeat(1 << 21) };
  expect(fitsInLink(long)).toBe(false);
  expect(await stateIn(await fragmentOf(long))).toBeUndefined();
});
