import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { slopeAndGuard, type PartialDerivative, type Rule, type RuleExpression } from '@kerngrad/pipeline';
import { format, resolveConfig } from 'prettier';
import { expect, it } from 'vitest';
import { RULE_GROUPS } from '../src/rules';

const PAGE = fileURLToPath(new URL('../../../docs/math-rules.md', import.meta.url));
const MARKER = '<!-- Generated from here on, by `npx vitest run packages/math-rules/test/docs.test.ts -u`. -->';

const code = (text: RuleExpression) => `\`${String(text).replaceAll('|', '\\|')}\``;
function describePartial(partial: PartialDerivative) {
  const { slope, when } = slopeAndGuard(partial);
  const factors = (typeof slope === 'object' ? slope : [slope]).map(code).join(', ');
  return when === undefined ? factors : `${factors} when ${code(when)}`;
}

const rowsOf = ({ name, partials }: Rule) =>
  Object.entries(partials).map(([parameter, partial], i) => {
    const call = i === 0 ? code(`${name}(${Object.keys(partials).join(', ')})`) : '';
    return `| ${call} | ${code(parameter)} | ${describePartial(partial)} |`;
  });

it('docs/math-rules.md lists the current rules', async () => {
  const [introduction] = readFileSync(PAGE, 'utf8').split(MARKER);
  const sections = RULE_GROUPS.map(({ title, rules }) =>
    [`### ${title}\n`, '| function | in | derivative |', '| - | - | - |', ...rules.flatMap(rowsOf)].join('\n'),
  );
  const page = [`${introduction}${MARKER}`, ...sections].join('\n\n');
  await expect(await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE })).toMatchFileSnapshot(PAGE);
});
