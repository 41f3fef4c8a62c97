// Keeps the C++ compiler's choice among overloads. Once a parameter is active, a passive double reaches it only by a
// conversion of a class, and so would go to an overload for integers, or to a template, instead.
import type { Location } from '@kerngrad/ir';
import type { Context } from './context';
import { SUPPORT } from './edits';
import type { Node, Value } from './graph';
import type { HostType } from './types';
import { forbid, numberFrom } from './values';

const mayBeFloating = ({ type, argument }: Value) =>
  type.kind === 'number' ||
  ((type.kind === 'plain' || type.kind === 'unknown') &&
    type.text === undefined &&
    !/^(list|lambda|literal)$/.test(argument?.kind ?? 'list'));

/**
 * `rivals` are the types that the overloads have for this argument, with `unknown` for one that is deduced. Gives a
 * number that must be active together with each of these parameters.
 */
export function contest(given: Value, rivals: readonly HostType[], cx: Context, location: Location): Node | undefined {
  const isDecided = new Set(rivals.map(({ kind, text }) => `${kind} ${text}`)).size < 2;
  if (isDecided || !rivals.some(({ kind }) => kind === 'number') || !mayBeFloating(given)) return undefined;
  const { node } = numberFrom([], cx, location);
  const { argument } = given;
  if (argument) {
    cx.facts.changes.push({
      nodes: [node],
      make: (edits) => edits.wrap(cx.listing.rangeOfArgument(argument), `${SUPPORT}::as_number(`, ')'),
    });
  } else if (rivals.some(({ kind }) => kind === 'plain')) {
    forbid(cx, node, location, {
      where: 'host',
      message: 'this is overloaded both for integers and for active numbers',
      remedy: 'Remove the overload for integers, or call a function by its name.',
    });
  }
  return node;
}
