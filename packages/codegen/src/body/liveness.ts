import { at } from '@kerngrad/ir';
import { holdsValues, readsOf, writesOf, type Block, type Statement, type Variable } from '../syntax';

/** A closed interval of positions in the text, where a statement reads at one position and writes at the next. */
export type Span = readonly [number, number];

interface Frame {
  readonly start: number;
  /** Where control stands just before it enters. */
  readonly entry: number;
  /** For a loop: the outer variables that it reads, which must survive every iteration. */
  readonly survivors?: Set<Life>;
}

/** Where a variable was last written, and the spans so far. */
interface Life {
  depth: number;
  birth: number;
  readonly spans: [number, number][];
}

function joined(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && span[0] <= last[1]) result[result.length - 1] = [last[0], Math.max(last[1], span[1])];
    else result.push(span);
  }
  return result;
}

function cover({ spans }: Life, start: number, end: number): void {
  const last = spans[spans.length - 1];
  if (last?.[0] === start) last[1] = Math.max(last[1], end);
  else spans.push([start, end]);
}

/** Where each variable of a freshly lowered body holds a value that is still needed, as sorted disjoint spans. */
export function liveSpans(body: Block): (variable: Variable) => Span[] {
  const lives = new Map<Variable, Life>();
  const frames: Frame[] = [];
  let position = 0;

  function lifeOf(variable: Variable): Life {
    let life = lives.get(variable);
    if (!life) lives.set(variable, (life = { depth: 0, birth: 0, spans: [] }));
    return life;
  }

  function write(variable: Variable): void {
    if (!holdsValues(variable)) return;
    const life = lifeOf(variable);
    life.depth = frames.length;
    life.birth = position;
    cover(life, position, position);
  }

  function read(variable: Variable): void {
    if (!holdsValues(variable)) return;
    const life = lifeOf(variable);
    let end = position;
    for (let depth = frames.length; depth > life.depth; depth--) {
      const frame = at(frames, depth - 1);
      if (frame.survivors) frame.survivors.add(life);
      else cover(life, frame.start, end);
      end = frame.entry;
    }
    cover(life, life.birth, end);
  }

  function step(reads: readonly Variable[], writes: readonly Variable[]): void {
    position++;
    reads.forEach(read);
    position++;
    writes.forEach(write);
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
      const frame = { entry: position, start: ++position, survivors: new Set<Life>() };
      frames.push(frame);
      step([], statement.carried);
      statement.head.forEach(visit);
      // The loop may end here, with the carried variables as its results.
      step([...readsOf(statement), ...statement.carried], []);
      statement.body.forEach(visit);
      frames.pop();
      for (const life of frame.survivors) cover(life, frame.start, position);
      step([], statement.carried);
    } else {
      step(readsOf(statement), writesOf(statement));
    }
  }

  body.forEach(visit);
  return (variable) => joined(lifeOf(variable).spans);
}
