// Checks many random host programs: npm run -w e2e fuzz:hosts -- [COUNT] [FIRST_SEED]
import { chooseRunner, withTempFolder } from '@kerngrad/check';
import { examine } from './examine';
import { randomProgram, randomSource } from './generate';

const BATCH = 100;

const [count = 2000, first = 0] = process.argv.slice(2).map(Number);
const tally = new Map<string, number>();
await withTempFolder(async (tempFolder) => {
  const runner = await chooseRunner(tempFolder, undefined);
  for (let done = 0; done < count; done += BATCH) {
    const verdicts = Object.values(await examine(runner, randomSource(first + done, Math.min(BATCH, count - done))));
    verdicts.forEach((verdict, i) => {
      const kind = /^(ok|vacuous)/.test(verdict) ? verdict : 'wrong';
      tally.set(kind, (tally.get(kind) ?? 0) + 1);
      if (kind === 'wrong') process.stdout.write(`${verdict}\n${randomProgram(first + done + i)}`);
    });
    process.stdout.write(`${[...tally].map(([kind, each]) => `${each} ${kind}`).join('; ')}\n`);
  }
});
process.exitCode = tally.has('wrong') ? 1 : 0;
