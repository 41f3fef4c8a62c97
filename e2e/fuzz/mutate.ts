import type { Dice } from './generate/tree';

const PIECES = /\w+|\s+|[^]/g;

const TROUBLE = [
  ...'(){}[]<>,;:*&#"\'\\.=-?~\n\0\xff',
  ...`/* */ // ## ... :: -> <<< R"( 0 -1 1e999 0x 99999999999999999999 auto void const struct template operator return
  break goto sizeof decltype using typedef __proto__ constructor defined __VA_ARGS__`.split(/\s+/),
  '\n#define ',
  '\n#if ',
  '\n#endif\n',
  '\n#include "input.cu"\n',
];

function mutateOnce(pieces: readonly string[], dice: Dice): string[] {
  const at = dice.below(pieces.length + 1);
  const other = dice.below(pieces.length + 1);
  const trouble = TROUBLE[dice.below(TROUBLE.length)] ?? '';
  const span = (start: number) => pieces.slice(start, start + 1 + dice.below(8));
  // A word for a word and a sign for a sign often leave the text well-formed, and so reach the later stages.
  const classOf = (piece = '') => Number(/\w/.test(piece)) - Number(/\s/.test(piece));
  const alike = pieces.slice(other).find((piece) => classOf(piece) === classOf(pieces[at])) ?? trouble;
  const replaceAlike = () => pieces.toSpliced(at, 1, alike);
  return dice.pick(
    replaceAlike,
    replaceAlike,
    replaceAlike,
    () => pieces.slice(0, at),
    () => pieces.toSpliced(at, 1),
    () => pieces.toSpliced(at, span(at).length),
    () => pieces.toSpliced(at, 0, ...span(other)),
    () => pieces.toSpliced(at, 0, trouble),
    () => pieces.toSpliced(at, 1, trouble),
    () =>
      pieces.toSpliced(
        at,
        0,
        span(at)
          .join('')
          .repeat(dice.pick(2, 2, 2, 30, 3000)),
      ),
  )();
}

/** The text with a few of its words and signs cut, repeated or replaced. */
export function mutate(text: string, dice: Dice): string {
  let pieces: readonly string[] = text.match(PIECES) ?? [];
  for (let count = dice.pick(1, 1, 1, 2, 4); count > 0; count--) pieces = mutateOnce(pieces, dice);
  return pieces.join('');
}
