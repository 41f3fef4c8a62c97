import { mapFunctions, mapOps, usageError } from '@kerngrad/ir';
import type { Location, Loop, Module } from '@kerngrad/ir';
import { LOOP_MARKS, type LoopStrategy, type PassContext } from '@kerngrad/pipeline';

/** What the loop's pragma asks for, or else the options. */
export function requestedStrategy(
  { hints, location }: Pick<Loop, 'hints' | 'location'>,
  fallback: LoopStrategy,
): LoopStrategy {
  const [word = fallback] = hints.pragma ?? [];
  const mark =
    LOOP_MARKS.find((each) => each === word) ??
    usageError(`unknown '#pragma kerngrad ${word}'`, `Use one of: ${LOOP_MARKS.join(', ')}.`, location);
  return mark === 'root' ? fallback : mark;
}

/** Turns `LINE` or `FILE:LINE` into a test. FILE may leave out leading folders. */
function matcher(place: string): (location: Location) => boolean {
  const [, file, line] =
    /^(?:(.+):)?(\d+)$/.exec(place) ?? usageError(`'${place}' does not name a loop`, 'give its LINE or FILE:LINE');
  const slashed = (path: string) => `/${path.replaceAll('\\', '/').replace(/^\.?\//, '')}`;
  return (at) => at.line === Number(line) && (file === undefined || slashed(at.file).endsWith(slashed(file)));
}

/** Gives the loops that the options name a pragma, as if the source had one. */
export function markLoops(module: Module, { options, warn }: PassContext): Module {
  const marks = Object.entries(options.loops ?? {}).map(([place, mark]) => ({ place, mark, matches: matcher(place) }));
  if (marks.length === 0) return module;
  const unused = new Set(marks);
  const marked = mapFunctions(module, (func) => ({
    ...func,
    body: mapOps(func.body, (op) => {
      const found = marks.findLast(({ matches }) => matches(op.location));
      if (op.kind !== 'loop' || !found) return op;
      unused.delete(found);
      return { ...op, hints: { ...op.hints, pragma: [found.mark] } };
    }),
  }));
  for (const { place, mark } of unused) {
    warn({
      severity: 'warning',
      message: `no loop of the chosen functions starts at ${place}, so '${mark}' has no effect`,
      remedy: "Give the line of its 'for', 'while' or 'do'.",
    });
  }
  return marked;
}

/** Warns if the loop's own mark asks for a strategy that it cannot have. */
export function warnIfMarked(
  { hints, location }: Pick<Loop, 'hints' | 'location'>,
  strategy: LoopStrategy,
  obstacle: string,
  warn: PassContext['warn'],
): void {
  if (hints.pragma?.[0] !== strategy) return;
  const message = `this loop is marked '${strategy}', but ${obstacle}`;
  warn({ severity: 'warning', message, location, remedy: "Run 'kerngrad explain' to see what it gets instead." });
}
