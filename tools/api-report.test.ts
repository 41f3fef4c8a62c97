import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { apiReport } from './api-report';
import { ENTRY_POINTS } from '../tsup.config';

test('the public API is what docs/api.txt says (to accept a change, run this file with --update)', async () => {
  await expect(apiReport()).toMatchFileSnapshot('../docs/api.txt');
});

test.each(Object.values(ENTRY_POINTS))('%s names each export', (path) => {
  expect(readFileSync(new URL(`../${path}`, import.meta.url), 'utf8')).not.toMatch(
    /^export (type )?\*|^export default/m,
  );
});
