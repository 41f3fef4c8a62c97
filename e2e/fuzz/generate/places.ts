import { INPUT_LENGTH, WINDOW, storageOf, type Integer, type Scope, type Storage, type Tile } from './scope';
import type { Dice } from './tree';

export const literal = (dice: Dice): string => dice.pick('0.5', '0.25', '0.75', '1.25', '0.3', '1.0', '2.0', '0.0');

export const fixed = (value: number): Integer => ({ text: String(value), max: value, uniform: true });

function counter(dice: Dice, scope: Scope, uniform: boolean): Integer {
  const candidates = scope.counters.filter((each) => each.uniform || !uniform);
  const any = dice.prefer(candidates);
  const latest = candidates.at(-1);
  return (dice.chance(0.35) ? latest : any) ?? fixed(1);
}

const sum = (a: Integer, scale: number, b: Integer): Integer => ({
  text: `(${a.text}${scale === 1 ? '' : ` * ${scale}`} + ${b.text})`,
  max: a.max * scale + b.max,
  uniform: a.uniform && b.uniform,
});

/** An integer below `bound`. Most are affine, which is what the compiler's analyses look for. */
export function integer(dice: Dice, scope: Scope, bound: number, uniform = false): Integer {
  const a = counter(dice, scope, uniform);
  const b = counter(dice, scope, uniform);
  const small = fixed(dice.below(4));
  const gathered = { ...a, text: `table[${a.text}]`, max: 15 };
  const halved = { ...a, text: `(${a.text} / 2)`, max: a.max >> 1 };
  const wrapped = { ...a, text: `(int(${a.text} + 1u + -1))` };
  const irregular = dice.pick(halved, wrapped, scope.within === 'kernel' && a.max < INPUT_LENGTH ? gathered : halved);
  const chosen = dice.pick(a, a, a, small, small, sum(a, 1, small), sum(a, 1, b), sum(a, 4, b), irregular);
  if (chosen.max < bound) return chosen;
  return chosen === small
    ? fixed(small.max % bound)
    : { ...chosen, text: `(${chosen.text} % ${bound})`, max: bound - 1 };
}

const unparenthesized = ({ text }: Integer): string => text.replace(/^\((.*)\)$/, '$1');
export const index = (dice: Dice, scope: Scope, bound: number): string => unparenthesized(integer(dice, scope, bound));

export function elementOf({ kind, text }: Storage, dice: Dice, scope: Scope): string {
  const slot = () => (dice.chance(0.5) ? String(dice.below(WINDOW)) : index(dice, scope, WINDOW));
  switch (kind) {
    case 'scalar':
      return text;
    case 'window':
    case 'pointer':
    case 'series':
      return `${text}[${slot()}]`;
    case 'struct':
      return `${text}.${dice.pick('mass', 'at.u', 'at.v', `history[${index(dice, scope, 2)}]`)}`;
    case 'vector':
      return dice.pick(`${text}.x`, `${text}.y`, `${text}.z`, `(&${text}.x)[${index(dice, scope, 3)}]`);
    case 'input':
      return `${text}[${index(dice, scope, INPUT_LENGTH)}]`;
    case 'pairs':
      return `${text}[${index(dice, scope, INPUT_LENGTH / 2)}].${dice.pick('u', 'v')}`;
    case 'strided':
      return dice.chance(0.6) ? `${text}[tid]` : `${text}[tid + ${integer(dice, scope, WINDOW).text} * total]`;
  }
}

/** Scalars are the likeliest choice, as they are in real code. */
function choose(dice: Dice, candidates: readonly Storage[]): Storage | undefined {
  const scalar = dice.prefer(candidates.filter(({ kind }) => kind === 'scalar'));
  const any = dice.prefer(candidates);
  return (dice.chance(0.4) ? scalar : undefined) ?? any;
}

function tileElement(tile: Tile, dice: Dice, scope: Scope): string {
  const { threads } = scope;
  const shift = 1 + dice.below(2);
  return dice.pick(
    tile.element(index(dice, scope, threads)),
    tile.element(index(dice, scope, threads)),
    tile.element(`(lane + ${shift}) % ${threads}`),
    tile.element(`${threads - 1} - lane`),
    `(lane >= ${shift} ? ${tile.element(`lane - ${shift}`)} : 0.0)`,
    `(lane + ${shift} < ${threads} ? ${tile.element(`lane + ${shift}`)} : 0.5)`,
  );
}

export const tilesIn = (scope: Scope, phase: Scope['phases'][number]): Tile[] =>
  scope.tiles.filter((_, i) => scope.phases[i] === phase);

function ownTileElement(dice: Dice, scope: Scope, probability: number): string | undefined {
  const tile = dice.prefer(tilesIn(scope, 'own'));
  return dice.chance(probability) ? tile?.element('lane') : undefined;
}

/** Something to read that no other thread is writing. */
export function readable(dice: Dice, scope: Scope): string {
  const tile = dice.prefer(tilesIn(scope, 'read'));
  const fromTile = dice.chance(0.4);
  const own = ownTileElement(dice, scope, 0.1);
  const storage = choose(dice, scope.storage);
  if (tile && fromTile) return tileElement(tile, dice, scope);
  return own ?? (storage ? elementOf(storage, dice, scope) : literal(dice));
}

/** Something that only this thread uses. Every scope has one. A `persistent` place stays so across barriers. */
export function writable(dice: Dice, scope: Scope, persistent = false): string {
  const own = ownTileElement(dice, scope, persistent ? 0 : 0.3);
  const storage = choose(
    dice,
    scope.storage.filter((each) => each.writable),
  );
  if (!storage) throw new Error('nothing to write to');
  return own ?? elementOf(storage, dice, scope);
}

/** A pointer to a window, if there is one. */
export function window(dice: Dice, scope: Scope, forWriting: boolean): string | undefined {
  const found = dice.prefer(
    storageOf(scope, 'window', 'pointer', 'series', 'input').filter((each) => each.writable || !forWriting),
  );
  if (found?.kind === 'series') return `${found.text}.begin()`;
  return found?.kind === 'input' ? `${found.text} + ${integer(dice, scope, INPUT_LENGTH - WINDOW).text}` : found?.text;
}
