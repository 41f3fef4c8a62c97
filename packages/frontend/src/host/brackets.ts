// A bisection meets its equation only in a comparison, so its derivative as it ran is not its root's.
import { appendTo, refuse, type Location } from '@kerngrad/ir';
import type { Facts } from './context';
import { find, type Node } from './graph';

/** One branch of a choice, with the sides of each comparison in its condition. */
interface Guard {
  readonly compared: readonly (readonly Node[])[];
}

export interface Assignment {
  readonly to: Node;
  readonly from: Node;
  readonly location: Location;
  /** The branches that it is in. */
  readonly guards: Guard[];
  /** Its target is a conditional, whose sides are one node. */
  readonly isChoice: boolean;
  /** The `lo` of `lo = below ? mid : lo`, which makes one node of both sides. */
  readonly kept: string | undefined;
}

export interface Update {
  readonly to: Node;
  readonly location: Location;
  /** The branches that it is in, and the comparisons in its value. */
  readonly guards: Guard[];
  /** It multiplies or divides the number by a literal. */
  readonly isScaling: boolean;
  readonly isCompound: boolean;
  readonly isAddition: boolean;
}

/**
 * Refuses a point that is copied to either of two ends which it is computed from, or that moves by a shrinking step, as
 * active data decides.
 */
export function checkBrackets(facts: Facts, isVaried: (node: Node) => boolean): void {
  const successors = new Map<Node, Node[]>();
  for (const [from, to] of facts.flows) appendTo(successors, find(from), find(to));
  const leads = (from: Node, to: Node) => {
    const reached = new Set([find(from)]);
    for (const node of reached) for (const next of successors.get(node) ?? []) reached.add(next);
    return reached.has(find(to));
  };
  const comesBack = ({ to, from, kept }: Assignment) =>
    (successors.get(find(to)) ?? []).some((next) => !(kept && next === find(to)) && leads(next, from));
  const isTested = (point: Node) =>
    facts.compared.some((sides) => sides.some(isVaried) && sides.some((side) => leads(point, side)));

  function narrows(point: Node, one: Assignment, other: Assignment): boolean {
    const keepTwo = one.kept !== undefined && other.kept !== undefined && one.kept !== other.kept;
    const areApart = find(one.to) !== find(other.to) || (one.isChoice && one.location === other.location) || keepTwo;
    // A passive point has no other use for two copies. A conditional makes one node of it and its end.
    if (!isVaried(point)) return (areApart || find(one.to) === point) && isTested(point);
    // A condition without a comparison may have had its own earlier.
    const steers = ({ compared }: Guard) =>
      compared.length > 0 ? compared.some((sides) => sides.some(isVaried)) : isTested(point);
    return areApart && one.guards.some((guard) => !other.guards.includes(guard) && steers(guard));
  }

  const copies = new Map<Node, Assignment[]>();
  for (const each of facts.assignments) appendTo(copies, find(each.from), each);
  for (const [point, all] of copies) {
    const ends = all.length > 1 ? all.filter(comesBack) : [];
    const bracket = ends.find((one) => ends.some((other) => other !== one && narrows(point, one, other)));
    if (bracket) refuseBracket(bracket.location);
  }

  const isSteered = ({ guards }: Update) => guards.some(({ compared }) => compared.flat().some(isVaried));
  // A step that scales active data is that of a descent, which has a derivative as it ran.
  const isFactor = (step: Node) =>
    facts.products.some(
      (factors) =>
        factors.some((one) => find(one) === find(step)) &&
        factors.some((other) => find(other) !== find(step) && isVaried(other)),
    );
  const steps = facts.updates.filter((each) => each.isScaling && !isSteered(each) && !isFactor(each.to));
  const accumulates = (point: Node) => (successors.get(find(point)) ?? []).some((next) => leads(next, point));
  for (const move of steps.length > 0 ? facts.updates.filter(isSteered) : []) {
    const { to, guards } = move;
    const decidesItself = guards.some(({ compared }) => compared.flat().some((side) => leads(to, side)));
    const isMoved = steps.some((step) => find(step.to) !== find(to) && leads(step.to, to) && !leads(to, step.to));
    if (isMoved && decidesItself && (move.isCompound || accumulates(to))) refuseBracket(move.location);
  }
}

const refuseBracket = (location: Location) =>
  refuse(
    location,
    "this narrows a bracket by a test of active data, so the host's loop would not give its root's derivative",
    'Pass what it compares through kerngrad::stop_gradient, and take one Newton step after the loop.',
  );
