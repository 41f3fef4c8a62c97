// Runs `kerngrad diff` as a whole process on each generated source, at one size and at ten times that.
// Usage, after a build: npx tsx tools/bench-scaling.ts [NAME...]   (KERNGRAD names another entry script)
import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LARGE_SOURCES } from './large-sources';

const GROWTH = 10;
const REPORT_USAGE = 'data:text/javascript,process.on("exit",()=>console.log(JSON.stringify(process.resourceUsage())))';

const script = process.env.KERNGRAD ?? realpathSync(new URL('../node_modules/.bin/kerngrad', import.meta.url));
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(LARGE_SOURCES);
const folder = mkdtempSync(join(tmpdir(), 'kerngrad-scaling-'));

function measure(source: string) {
  const input = join(folder, 'k.cu');
  const output = join(folder, 'k.ad.cuh');
  writeFileSync(input, source);
  const command = ['--import', REPORT_USAGE, script, 'diff', input, '-o', output];
  const run = spawnSync(process.execPath, command, { encoding: 'utf8' });
  if (run.status !== 0) throw new Error(run.stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(run.stdout) as NodeJS.ResourceUsage;
  return {
    seconds: (userCPUTime + systemCPUTime) / 1e6,
    mebibytes: maxRSS / 1024,
    kibibytes: statSync(output).size / 1024,
  };
}

const growth = (small: number, large: number, digits: number): string =>
  `${large.toFixed(digits)} (${(large / small).toFixed(1)}x)`;

try {
  console.log('| Source | Size | CPU seconds | Peak MiB | Output KiB |\n| --- | --: | --: | --: | --: |');
  for (const name of names) {
    const source = LARGE_SOURCES[name];
    if (!source) throw new Error(`no source '${name}': the names are ${Object.keys(LARGE_SOURCES).join(', ')}`);
    const small = measure(source.generate(source.size));
    const large = measure(source.generate(source.size * GROWTH));
    const cells = [
      source.description,
      (source.size * GROWTH).toLocaleString('en'),
      growth(small.seconds, large.seconds, 1),
      growth(small.mebibytes, large.mebibytes, 0),
      growth(small.kibibytes, large.kibibytes, 0),
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
