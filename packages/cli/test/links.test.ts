import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './project';

const MANUAL = readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));

const proseOf = (path: string) => readFileSync(path, 'utf8').replace(/^```[^]*?^```/gm, '');

/** As GitHub names them. */
const anchorsIn = (path: string) =>
  [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each([...MANUAL, 'README.md', 'CHANGELOG.md', 'e2e/README.md', 'e2e/fuzz/README.md'])(
  'every link in %s leads somewhere',
  (page) => {
    const prose = proseOf(join(ROOT, page)).replace(/`[^`]*`/g, '');
    const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
      const target = join(ROOT, file ? join(dirname(page), file) : page);
      return !existsSync(target) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  },
);
