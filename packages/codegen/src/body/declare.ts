import { at } from '@kerngrad/ir';
import {
  assign,
  blocksOf,
  mapBlocks,
  mentionsOf,
  readsOf,
  writesOf,
  type Block,
  type Statement,
  type Variable,
} from '../syntax';

/** A statement, where it stands. */
interface Place {
  readonly block: Block;
  readonly statement: Statement;
  readonly outer: Place | undefined;
  readonly depth: number;
  /** What is declared just before it. */
  locals: Local[] | undefined;
}

interface Local {
  readonly variable: Variable;
  /** In the innermost block that holds all its uses, the first statement that names it. */
  home: Place;
  isWritten: boolean;
  /** It is named again after that statement. */
  outlives: boolean;
}

function mention(local: Local, place: Place): void {
  let { home } = local;
  let here = place;
  while (home.outer !== here.outer || home.block !== here.block) {
    if (home.depth >= here.depth) home = home.outer ?? home;
    else here = here.outer ?? here;
  }
  local.home = home;
  local.outlives = home !== here;
}

/** Every statement in program order, with the locals to declare at it. */
function placeLocals(body: Block): Place[] {
  const places: Place[] = [];
  const locals = new Map<Variable, Local>();
  (function visit(block: Block, outer: Place | undefined): void {
    for (const statement of block) {
      const place = { block, statement, outer, depth: outer ? outer.depth + 1 : 0, locals: undefined };
      places.push(place);
      const writes = writesOf(statement);
      for (const variable of mentionsOf(statement)) {
        if (variable.role !== 'local') continue;
        const local = locals.get(variable);
        const isWritten = local?.isWritten === true || writes.includes(variable);
        if (!local) locals.set(variable, { variable, home: place, isWritten, outlives: false });
        else {
          local.isWritten = isWritten;
          mention(local, place);
        }
      }
      for (const inner of blocksOf(statement)) visit(inner, place);
    }
  })(body, undefined);

  locals.forEach((local) => {
    // A `for` head has no room for a separate declaration.
    const { outer, block } = local.home;
    const place = outer?.statement.kind === 'loop' && block !== outer.statement.body ? outer : local.home;
    if (!place.locals?.push(local)) place.locals = [local];
  });
  return places;
}

/** The statement, with the declarations of `locals` in it or before it. */
function declaring(statement: Statement, locals: readonly Local[]): Statement[] {
  const opening = statement.kind === 'loop' ? statement.head[0] : statement;
  const initializes = ({ variable, outlives }: Local) =>
    opening?.kind === 'assign' &&
    opening.target === variable &&
    !readsOf(opening).includes(variable) &&
    (opening === statement || !outlives);
  const statements: Statement[] = [];
  for (const local of locals) {
    if (!initializes(local)) statements.push({ kind: 'declare', target: local.variable, zeroed: !local.isWritten });
  }
  if (statement.kind === 'declare') return statements;
  if (opening?.kind !== 'assign' || statements.length === locals.length) return [...statements, statement];
  const initial = assign(opening.target, opening.value, opening.location, true);
  statements.push(statement.kind === 'loop' ? { ...statement, head: [initial] } : initial);
  return statements;
}

/** Declares each local in the innermost block that holds all its uses, at the first statement that names it. */
export function declareLocals(body: Block): Block {
  const places = placeLocals(body);
  let position = 0;
  return (function rewrite(block: Block): Block {
    const statements: Statement[] = [];
    for (const original of block) {
      const { locals } = at(places, position++);
      const statement = mapBlocks(original, rewrite);
      if (locals) for (const each of declaring(statement, locals)) statements.push(each);
      else if (statement.kind !== 'declare' || statement.target.role === 'object') statements.push(statement);
    }
    return statements;
  })(body);
}
