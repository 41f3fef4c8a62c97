import { differentiate, optimize } from '@kerngrad/compiler';
import { STAGES, parseModule, printModule } from '@kerngrad/ir';
import { expect, test } from 'vitest';
import { blocksOf } from './project';

const escaped = (line) => line.replace(/[^\w\s]/g, '\\$&');

test('the architecture page shows what each stage makes of its kernel', () => {
  const blocks = blocksOf('architecture.md');
  const source = { path: 'iterate.cu', text: blocks.find(({ file }) => file === 'iterate.cu').text };
  const listings = blocks.filter(({ language }) => language === 'kir');
  const stages = listings.map(({ text }) => {
    const [heading, ...lines] = text.trimEnd().split('\n');
    const [, stage, stopAfter] = /^\/\/ stage (\S+), after (\S+)$/.exec(heading);
    const options = { modes: ['reverse'], loopStrategy: 'store', stopAfter, emit: 'brief', warn: () => undefined };
    const actual = optimize(source, options);
    const body = lines.map((line) => (line === '...' ? '(?: .*\n)+' : `  ${escaped(line)}\n`)).join('');
    expect(actual).toMatch(new RegExp(`> \\{\n${body}\\}`));
    expect(actual).toContain(`stage=${stage}`);
    return stage;
  });
  expect(stages).toEqual(STAGES);
});

test("the text form's example is as the printer writes it", () => {
  const { text } = blocksOf('ir.md').find(({ language }) => language === 'kir');
  expect(printModule(parseModule({ path: 'example.kir', text }), { brief: true })).toBe(text);
});

test("the architecture page's pullback is raised as it says", () => {
  const { text } = blocksOf('architecture.md').find(({ file }) => file === 'rms.cu');
  const { module } = differentiate({ path: 'rms.cu', text }, { modes: ['pullback'] });
  const { path, reason } = module.functions.find(({ exported }) => exported?.role === 'backward').exported;
  expect(path).toBe('raised');
  expect(reason).toMatch(
    /saves r for each row.*sums r_b along each row.*assigns the gradient of x.*sums the gradient of w/,
  );
});
