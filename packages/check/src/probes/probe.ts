/**
 * A derivative follows the branch that was taken, so code that is smooth as a whole can get a wrong one just where a
 * guard holds or two numbers tie. This looks for such points.
 */
import { isFloat, lookup } from '@kerngrad/ir';
import { constantState } from '../data/fill';
import type { Column } from '../data/memory';
import { RunFailure } from '../run/program';
import { drawInputs, independentsOf, isDeclaredOutput, keepsSeeds } from '../setup';
import type { Launches } from '../verify/launches';
import type { Reference } from '../verify/reference';
import { valueAt } from '../verify/vectors';
import { describeMismatch, describePoint } from './describe';
import { directionAt, Examiner, scalesOf, type Mismatch } from './examiner';
import { pointsIn, stateAt, type Cell, type Domain, type Point } from './points';

/** A probe may make a kernel loop for ever, so it gets a multiple of the time that ordinary inputs take. */
const PATIENCE = { seconds: 1, times: 10 };
const MAX_HANGS = 3;
const MAX_SHRINKS = 48;
const MAX_PARTIALS = 4;

async function domainOf({ setup, build, inputs, findings }: Launches): Promise<Domain> {
  const executable = await build.main();
  const lows = await drawInputs(setup, executable, '', false, 'low');
  const highs = await drawInputs(setup, executable, '', false, 'high');
  const hasRange = (column: Column) => lookup(lows, column).some((low, i) => low < valueAt(highs, column, i));
  const isAssigned = (column: Column) =>
    isDeclaredOutput(setup, column) && !findings.rows.get(column.name)?.informative;
  const varied = independentsOf(setup).filter(
    (column) => hasRange(column) && !isAssigned(column) && !keepsSeeds(setup, column),
  );
  const others = setup.memory.columns.filter(
    (column) => isFloat(column.type) && column.block.count > 0 && !column.block.writable && !varied.includes(column),
  );
  return { inputs, lows, highs, varied, others };
}

function mismatchAt(examiner: Examiner, point: Point, thorough: boolean): Promise<Mismatch | undefined> {
  const inputs = stateAt(point);
  return examiner.mismatchAt(inputs, directionAt(examiner.domain, inputs, ''), thorough);
}

function unlessFailed(error: unknown): undefined {
  if (error instanceof RunFailure) return undefined;
  throw error;
}

/** The point with as few special values as still spoil the same output. */
async function shrink(examiner: Examiner, { base, changes: all }: Point, { output }: Mismatch): Promise<Point> {
  let changes = all;
  let attempts = 0;
  for (let size = changes.length >> 1; size >= 1; size = Math.min(size, changes.length) >> 1) {
    for (let start = 0; start < changes.length && size < changes.length && attempts++ < MAX_SHRINKS;) {
      const fewer = changes.toSpliced(start, size);
      const found = await mismatchAt(examiner, { base, changes: fewer }, false).catch(unlessFailed);
      if (found && found.output?.column === output?.column && found.output?.index === output?.index) changes = fewer;
      else start += size;
    }
  }
  return { base, changes };
}

/** A wrong derivative by one of the special inputs, which says more than one along a random direction. */
async function wrongPartial(examiner: Examiner, point: Point): Promise<(Mismatch & { by: Cell }) | undefined> {
  const inputs = stateAt(point);
  const random = directionAt(examiner.domain, inputs, '');
  for (const by of point.changes.slice(0, MAX_PARTIALS)) {
    const size = valueAt(random, by.column, by.index);
    const direction = constantState(examiner.domain.varied, 0, false);
    lookup(direction, by.column)[by.index] = size;
    const found = await examiner.mismatchAt(inputs, direction, false).catch(unlessFailed);
    if (found) return { ...found, actual: found.actual / size, expected: found.expected / size, by };
  }
  return undefined;
}

async function explain(examiner: Examiner, point: Point, mismatch: Mismatch): Promise<string> {
  const context = { varied: examiner.domain.varied, landmarks: examiner.setup.subject.landmarks ?? [] };
  const smallest = await shrink(examiner, point, mismatch);
  const confirmed = await mismatchAt(examiner, smallest, true).catch(unlessFailed);
  if (!confirmed) return describeMismatch(point, mismatch, context);
  return describeMismatch(smallest, (await wrongPartial(examiner, smallest)) ?? confirmed, context);
}

async function examinerFor(launches: Launches, reference: Reference, domain: Domain): Promise<Examiner | undefined> {
  const { setup, inputs } = launches;
  const scales = await scalesOf(reference, directionAt(domain, inputs, '')).catch(unlessFailed);
  const seconds = Math.ceil(PATIENCE.seconds + PATIENCE.times * launches.slowestSeconds);
  const timeout = Math.min(setup.spec.timeout ?? Infinity, seconds);
  return (
    scales &&
    new Examiner(launches, { ...setup, spec: { ...setup.spec, timeout } }, domain, scales, reference.isPromoted)
  );
}

/** Probes around the inputs of a trial that passed, and returns how many points it examined. */
export async function probe(launches: Launches, reference: Reference): Promise<number> {
  const { setup, findings, build } = launches;
  const domain = await domainOf(launches);
  const examiner = domain.varied.length > 0 && (await examinerFor(launches, reference, domain));
  if (!examiner) return 0;

  const hung = new Set<number>();
  const abandoned: string[] = [];
  let examined = 0;
  for (const point of pointsIn(domain, setup.subject.landmarks ?? [], String(setup.spec.seed ?? 1))) {
    if (hung.has(point.aim) || hung.size === MAX_HANGS) continue;
    try {
      const mismatch = await mismatchAt(examiner, point, true);
      examined++;
      if (!mismatch) continue;
      findings.problems.set('probe', await explain(examiner, point, mismatch));
      break;
    } catch (error) {
      if (!(error instanceof RunFailure)) throw error;
      if (error.kind === 'hang') hung.add(point.aim);
      abandoned.push(`at or beside ${describePoint(point)}, ${error.message.split('\n')[0]}`);
      // A stray write may have hit anything.
      await build.stop();
    }
  }
  if (abandoned.length > 0) findings.notes.add(`${abandoned.length} of the probes gave no result: ${abandoned[0]}`);
  return examined;
}
