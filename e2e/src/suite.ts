import {
  Build,
  check,
  formatCheck,
  RunFailure,
  RuntimeBuild,
  setUp,
  type Runner,
  type Runtime,
  type Subject,
} from '@kerngrad/check';
import { at, CompileError, lookup, type Func } from '@kerngrad/ir';
import pLimit from 'p-limit';
import { isOfPullback, type Case } from './cases';
import { differencesInBits } from './same-bits';
import { batch, codeKey, describeError, generate, unitOf, type Generated } from './units';

export interface Outcome {
  readonly status: 'passed' | 'failed' | 'skipped';
  readonly details: string;
  /** The path that a pullback took. */
  readonly path?: Case['path'];
}

export interface SuiteOptions {
  readonly runner: Runner;
  /** Where float kernels' primals run in double. */
  readonly referenceRunner: Runner;
  /** What runs the cases, if they are for a target that has one. */
  readonly runtime?: Runtime | undefined;
  /** Commands to replay each program's launches under. An empty one runs the program itself. */
  readonly sanitizers?: readonly (readonly string[])[] | undefined;
  /** Also builds each unit with this, and runs nothing on it. It may not warn about the generated code. */
  readonly secondCompiler?: Runner | undefined;
}

/** Stricter than the command's defaults, as the cases are small and well conditioned unless they say otherwise. */
const TOLERANCES = { double: 1e-11, float: 1e-5, __half: 5e-3, __nv_bfloat16: 3e-2 };
const DEVICE_FUNCTION_TRIALS = 6;

/** Enough that this process generates code while the compilers of others run. */
const BATCHES_AT_ONCE = 3;

const verdict = (passed: boolean, details: string): Outcome => ({ status: passed ? 'passed' : 'failed', details });

function judgeError(each: Case, error: unknown): Outcome {
  const details = describeError(error);
  const isRefusal = error instanceof CompileError && error.failure === 'unsupported';
  const isExpected = each.refused !== undefined && new RegExp(each.refused).test(details);
  return verdict(
    isRefusal && isExpected && error.diagnostics.some(({ location, remedy }) => location && remedy),
    details,
  );
}

async function runCase(each: Case, build: Build, subject: Subject): Promise<Outcome> {
  const trials = subject.primal.kind === 'device' ? DEVICE_FUNCTION_TRIALS : 1;
  const launch = subject.primal.kind === 'device' ? { grid: '1', block: '1' } : {};
  const result = await check(
    build,
    setUp(subject, { tolerance: TOLERANCES[subject.precision], trials, ...each.spec, ...launch }),
  );
  const details = formatCheck(result);
  if (each.fails !== undefined) return verdict(new RegExp(each.fails).test(result.problems.join('\n')), details);
  if (each.path && result.path !== each.path) return verdict(false, `${details}the path is not '${each.path}'`);
  return { ...verdict(result.passed && result.vacuous === (each.vacuous ?? false), details), path: result.path };
}

function reasonToSkip(each: Case, options: SuiteOptions): string | undefined {
  if (each.needsGpu && options.runner.kind !== 'gpu' && !options.runtime) return 'needs a GPU';
  if (each.needsCpu && (options.runner.kind !== 'cpu' || options.runtime))
    return 'needs the fixed order of the CPU runner';
  if (options.sanitizers && each.slow) return 'too slow for a sanitizer';
  return undefined;
}

/** The same compiler, to which a warning about the generated code is an error. The sources may earn theirs. */
const intolerant = (runner: Runner): Runner => ({
  ...runner,
  async compile(cuda, flags, output) {
    const finished = await runner.compile(cuda, flags, output);
    const warnings = finished.output.match(/^<generated>.*\bwarning\b.*/gm) ?? [];
    return warnings.length ? { ...finished, ok: false, output: warnings.join('\n') } : finished;
  },
});

/** What is wrong with a unit as a whole, beyond its cases' own results. */
async function faultsOf(
  build: Build,
  unmodelled: readonly (Func | undefined)[],
  { sanitizers = [], secondCompiler }: SuiteOptions,
): Promise<string[]> {
  const { program, catalogue } = await build.main();
  const leftOut = catalogue.kernels.flatMap((kernel, i) => (unmodelled.includes(kernel) ? i : []));
  const replays = await Promise.all(
    sanitizers.map((tool) => program.replay(tool, tool.includes('racecheck') ? leftOut : [])),
  );
  const faults = replays.flatMap(({ ok, output }, i) =>
    ok ? [] : `${at(sanitizers, i).join(' ')}\n${output.slice(0, 2000)}`,
  );
  const rebuilt = secondCompiler && new Build(intolerant(secondCompiler), build.unit).main();
  await rebuilt?.catch((error: Error) => faults.push(`${secondCompiler?.description} fails:\n${error.message}`));
  return faults;
}

/** Runs cases that share a compile. If they fail as a whole, the halves run apart, so that only the guilty fail. */
async function runTogether(
  cases: readonly Case[],
  parts: readonly Generated[],
  options: SuiteOptions,
): Promise<[Case, Outcome][]> {
  const keys = parts.map(({ request }) => codeKey(request));
  const members = cases.filter((each) => keys.includes(codeKey(each)));
  let build: Build | undefined;
  let fault: string;
  try {
    const unit = unitOf(parts);
    // The CPU runner's generators have other streams than cuRAND's.
    const draws = /\bcurand_/.test(unit.source.text);
    const { runner, referenceRunner, runtime } = options;
    build = runtime
      ? new RuntimeBuild(runtime, referenceRunner, unit)
      : new Build(runner, unit, draws ? runner : referenceRunner);
    await build.main();
    const { subjects } = build.unit;
    const subjectOf = (each: Case) => at(subjects, keys.indexOf(codeKey(each)));
    const outcomes: [Case, Outcome][] = [];
    for (const each of members) {
      const running = runCase(each, build, subjectOf(each));
      outcomes.push([each, await running.catch((error: unknown) => verdict(false, describeError(error)))]);
    }
    await build.stop();
    const unmodelled = members.flatMap((each) => (each.racecheckSkips ?? []).map((kind) => subjectOf(each)[kind]));
    fault = (await faultsOf(build, unmodelled, options)).join('\n');
    if (!fault) return outcomes;
  } catch (error) {
    fault = error instanceof RunFailure ? `the build fails:\n${error.message}` : describeError(error);
  } finally {
    await build?.stop();
  }
  if (parts.length === 1) return members.map((each) => [each, verdict(false, fault)]);
  const half = parts.length >> 1;
  const outcomes = (
    await Promise.all([parts.slice(0, half), parts.slice(half)].map((some) => runTogether(cases, some, options)))
  ).flat();
  if (outcomes.some(([, outcome]) => outcome.status === 'failed')) return outcomes;
  return members.map((each) => [
    each,
    verdict(false, `passes alone, but not beside the other outputs of its file: ${fault}`),
  ]);
}

async function compareBits(cases: readonly Case[], { runner }: SuiteOptions): Promise<[Case, Outcome][]> {
  if (cases.length === 0) return [];
  const found = await differencesInBits(cases, runner).catch((error: unknown) =>
    cases.map(() => [describeError(error)]),
  );
  return cases.map((each, i) => [each, verdict(at(found, i).length === 0, at(found, i).join('\n'))]);
}

async function runBatch(all: readonly Case[], options: SuiteOptions): Promise<Map<Case, Outcome>> {
  const compared = all.filter((each) => each.sameBitsAs && !reasonToSkip(each, options));
  const outcomes = new Map(await compareBits(compared, options));
  const cases = all.filter((each) => !outcomes.has(each));
  const parts = new Map<string, Generated>();
  for (const each of cases) {
    const skipped = reasonToSkip(each, options);
    try {
      if (skipped) outcomes.set(each, { status: 'skipped', details: skipped });
      else if (each.refused !== undefined) outcomes.set(each, verdict(false, `not refused:\n${generate(each).code}`));
      else if (!parts.has(codeKey(each))) {
        const result = generate(each);
        if (isOfPullback(each) && result.manifest.pullbacks.length === 0)
          outcomes.set(each, { status: 'skipped', details: 'only kernels have pullbacks' });
        else parts.set(codeKey(each), { request: each, result });
      }
    } catch (error) {
      const isBeyondTarget = each.with?.target && error instanceof CompileError && error.failure !== 'invalid';
      outcomes.set(
        each,
        isBeyondTarget ? { status: 'skipped', details: describeError(error) } : judgeError(each, error),
      );
    }
    // Generating code holds up the launches of other batches, so they get a turn between cases.
    await new Promise(setImmediate);
  }
  const remaining = cases.filter((each) => !outcomes.has(each));
  return new Map([...outcomes, ...(parts.size > 0 ? await runTogether(remaining, [...parts.values()], options) : [])]);
}

/** Starts all the cases, a few batches at a time. No promise rejects. */
export function startCases(cases: readonly Case[], options: SuiteOptions): Map<Case, Promise<Outcome>> {
  const limit = pLimit(options.runtime ? 1 : BATCHES_AT_ONCE);
  return new Map(
    batch(cases).flatMap((members) => {
      const outcomes = limit(() => runBatch(members, options));
      return members.map((each) => [each, outcomes.then((all) => lookup(all, each))] as const);
    }),
  );
}
