import { Build, differenceFromLaunches, setUp, verifyBench, type Runner } from '@kerngrad/check';
import { at } from '@kerngrad/ir';
import type { Case } from './cases';
import { codeKey, generate, unitOf } from './units';

/** Without these a compiler may fuse other multiplications and additions in a replay than in the first run. */
const NO_CONTRACTION = { cpu: '-ffp-contract=off', gpu: '-fmad=false' } as const;

/** For each case, how it differs from what its `sameBitsAs` names; nothing if in no bit. */
export async function differencesInBits(cases: readonly Case[], runner: Runner): Promise<string[][]> {
  const distinct = [...new Map(cases.map((each) => [codeKey(each), each])).values()];
  const unit = unitOf(distinct.map((each) => ({ request: each, result: generate({ ...each, modes: ['reverse'] }) })));
  const others = distinct.flatMap((each) => {
    if (each.sameBitsAs === 'launches') return [];
    const { code } = generate({ ...each, ...each.sameBitsAs, modes: ['reverse'] });
    return code.replaceAll(new RegExp(`\\b${each.spec.kernel}_b`, 'g'), 'other_$&');
  });
  const subjects = unit.subjects.map((subject) =>
    subject.batched
      ? subject
      : {
          ...subject,
          baseline: subject.adjoint && { ...subject.adjoint, name: `other_${subject.adjoint.name}` },
        },
  );
  const compile: Runner['compile'] = (cuda, flags, output) =>
    runner.compile(cuda, [...flags, NO_CONTRACTION[runner.kind]], output);
  const build = new Build(
    { ...runner, compile },
    { ...unit, subjects, generated: [unit.generated, ...others].join('\n') },
  );
  try {
    const differences: string[][] = [];
    for (const each of cases) {
      const subject = at(subjects, distinct.map(codeKey).indexOf(codeKey(each)));
      if (each.sameBitsAs === 'launches') {
        const found = await differenceFromLaunches(await build.main(), setUp(subject, each.spec));
        differences.push(!subject.batched ? ['there is no batch'] : found ? [found] : []);
        continue;
      }
      const { errors, problems } = await verifyBench(build, setUp(subject, each.spec));
      const distance = errors['adjoint against baseline'];
      differences.push(distance === 0 ? [...problems] : [...problems, `the gradients differ by ${distance}`]);
    }
    return differences;
  } finally {
    await build.stop();
  }
}
