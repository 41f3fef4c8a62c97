import { smallerPrograms } from './generate/arbitrary';
import { writeKernel, type Kernel } from './generate/kernel';
import type { Program } from './generate/tree';
import { entryOf, inNamespace } from './launches';
import { compilerFinding, runTrials, trialOf, type Finding, type Setting, type Trial } from './trial';
import { describeVariant, type Variant } from './variant';

export interface Failure {
  readonly program: Program;
  readonly variant: Variant;
  readonly finding: Finding;
}

/** What stays the same about a finding as its program changes. */
export function signatureOf({ symptom, detail }: Finding): string {
  if (symptom === 'wrong') return `wrong ${/^\w+(: not restored)?/.exec(detail)?.[0]}`;
  const [first = ''] = detail.split('\n');
  return `${symptom}: ${first.replace(/'.*?'|‘.*?’|\(block.*|%\w*|\S*::\S*|\w*\d\w*/g, '_')}`;
}

const BATCH = 10;

/** Cuts a failing program down for as long as it fails in the same way, and at most `budget` programs are tried. */
export function shrink(start: Failure, setting: Setting, budget = 300): Failure {
  const { variant } = start;
  const { symptom } = start.finding;
  const needsRun = symptom !== 'refused' && symptom !== 'internal error';
  const findingsOf = (trials: Trial[]) =>
    needsRun
      ? runTrials(trials, setting).map(({ finding }) => finding)
      : trials.map((trial) => compilerFinding(trial, setting));
  const tried = new Set<string>();

  /** Tries the cuts from the one numbered `from`, since those before it have just failed on a similar program. */
  function improve({ program }: Failure, from: number): [Failure, number] | undefined {
    const { length } = writeKernel(program).source;
    const cuts = [...smallerPrograms(program)].map((cut, position) => ({ cut, position }));
    const queue = [...cuts.slice(from), ...cuts.slice(0, from)];
    while (queue.length > 0 && tried.size < budget) {
      const batch: { cut: Program; position: number; kernel: Kernel }[] = [];
      for (let next; batch.length < (needsRun ? BATCH : 1) && (next = queue.shift());) {
        const kernel = writeKernel(next.cut);
        if (kernel.source.length >= length || tried.has(kernel.source)) continue;
        tried.add(kernel.source);
        batch.push({ ...next, kernel });
      }
      const findings = findingsOf(batch.map(({ kernel }) => trialOf(kernel, variant)));
      const [best] = batch
        .flatMap((each, i) => {
          const finding = findings[i];
          return finding && signatureOf(finding) === signatureOf(start.finding) ? [{ ...each, finding }] : [];
        })
        .sort((a, b) => a.kernel.source.length - b.kernel.source.length);
      if (best) return [{ program: best.cut, variant, finding: best.finding }, Math.max(0, best.position - BATCH)];
    }
    return undefined;
  }

  let smallest = start;
  for (let next = improve(start, 0); next; next = improve(...next)) [smallest] = next;
  return smallest;
}

/** A file that shows a failure, with the flags and the symptom in a comment. */
export function reproduction({ kernel, variant }: Trial, finding: Finding): string {
  const scalars = kernel.integers.filter(({ declaration }) => !declaration.includes('*'));
  const notes = [
    `--kernel '${entryOf('program', kernel)}' --wrt ${kernel.wrt.join()} --of ${kernel.of.join()} ${describeVariant(variant)}`,
    [
      `grid ${kernel.grid.join()}`,
      `block ${kernel.block.join()}`,
      ...scalars.map((each) => `${each.declaration} = ${each.argument}`),
      ...(kernel.aliasing ? [`source and ${kernel.aliasing.output} are one array`] : []),
      ...(kernel.traits
        ? [kernel.reals.map(({ name, length }) => `${name}[${length}]`).join(' '), ...kernel.traits]
        : []),
      ...(kernel.hasRoundInputs ? ['many inputs are 0, 0.5 or 1'] : []),
    ].join('; '),
    ...`${finding.symptom}: ${finding.detail}`.split('\n'),
  ];
  return `${notes.map((note) => `// ${note}\n`).join('')}${inNamespace('program', kernel)}`;
}
