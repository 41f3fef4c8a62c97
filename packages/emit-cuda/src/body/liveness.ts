import { at } from '@kerngrad/ir';
import { holdsValues, readsOf, writesOf, type Block, type Statement, type Variable } from '../syntax';

/** A closed interval of positions in the text, where a statement reads at one position and writes at the next. */
export type Span = readonly [number, number];

interface Frame {
  readonly start: number;
  /** Where control stands just before it enters. */
  readonly entry: number;
  /** For a loop: the outer variables that it reads, which must survive every trip. */
  readonly survivors?: Set<Variable>;
}

function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && span[0] <= last[1]) result[result.length - 1] = [last[0], Math.max(last[1], span[1])];
    else result.push(span);
  }
  return result;
}

/** Where each variable of a freshly lowered body holds a value that is still needed, as sorted disjoint spans. */
export function liveSpans(body: Block): Map<Variable, Span[]> {
  const spans = new Map<Variable, Span[]>();
  const births = new Map<Variable, { depth: number; position: number }>();
  const frames: Frame[] = [];
  let position = 0;

  function cover(variable: Variable, span: Span): void {
    if (!spans.get(variable)?.push(span)) spans.set(variable, [span]);
  }

  function write(variable: Variable): void {
    births.set(variable, { depth: frames.length, position });
    cover(variable, [position, position]);
  }

  function read(variable: Variable): void {
    const birth = births.get(variable) ?? { depth: 0, position: 0 };
    let end = position;
    for (let depth = frames.length; depth > birth.depth; depth--) {
      const frame = at(frames, depth - 1);
      if (frame.survivors) frame.survivors.add(variable);
      else cover(variable, [frame.start, end]);
      end = frame.entry;
    }
    cover(variable, [birth.position, end]);
  }

  function step(reads: readonly Variable[], writes: readonly Variable[]): void {
    position++;
    reads.filter(holdsValues).forEach(read);
    position++;
    writes.filter(holdsValues).forEach(write);
  }

  function visit(statement: Statement): void {
    if (statement.kind === 'parallel') {
      step(statement.moves.flatMap(readsOf), statement.moves.flatMap(writesOf));
    } else if (statement.kind === 'if') {
      step(readsOf(statement), []);
      const entry = position;
      for (const branch of [statement.then, statement.otherwise]) {
        frames.push({ start: ++position, entry });
        branch.forEach(visit);
        frames.pop();
      }
      step([], statement.results);
    } else if (statement.kind === 'loop') {
      const frame = { entry: position, start: ++position, survivors: new Set<Variable>() };
      frames.push(frame);
      step([], statement.carried);
      statement.head.forEach(visit);
      // The loop may end here, with the carried variables as its results.
      step([...readsOf(statement), ...statement.carried], []);
      statement.body.forEach(visit);
      frames.pop();
      for (const variable of frame.survivors) cover(variable, [frame.start, position]);
      step([], statement.carried);
    } else {
      step(readsOf(statement), writesOf(statement));
    }
  }

  body.forEach(visit);
  return new Map([...spans].map(([variable, list]) => [variable, joined(list)]));
}
