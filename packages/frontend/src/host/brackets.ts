// A bisection meets its equation only in a comparison, so its derivative as it ran is not its root's.
import { appendTo, refuse, type Location } from '@kerngrad/ir';
import type { Facts } from './context';
import { find, type Node } from './graph';

export interface Assignment {
  readonly to: Node;
  readonly from: Node;
  readonly location: Location;
}

/** An `if` with an `else`, or an assignment to a conditional, which counts for both branches. */
export interface Choice {
  readonly location: Location;
  /** The sides of each comparison in its condition. */
  readonly compared: readonly (readonly Node[])[];
  readonly then: readonly Assignment[];
  readonly otherwise: readonly Assignment[];
}

const refuseBracket = (location: Location): never =>
  refuse(
    location,
    "this narrows a bracket by a test of active data, so the host's loop would not give its root's derivative",
    'Pass what it compares through kerngrad::stop_gradient, and take one Newton step after the loop.',
  );

/** Refuses a choice by active data that moves either of two ends to a point which is computed from both. */
export function checkBrackets(facts: Facts, isVaried: (node: Node) => boolean): void {
  const successors = new Map<Node, Node[]>();
  for (const [from, to] of facts.flows) appendTo(successors, find(from), find(to));
  const leads = (from: Node, to: Node) => {
    const reached = new Set([find(from)]);
    for (const node of reached) for (const next of successors.get(node) ?? []) reached.add(next);
    return reached.has(find(to));
  };
  const comesBack = ({ to, from }: Assignment) => (successors.get(find(to)) ?? []).some((next) => leads(next, from));
  const isTested = (point: Node) =>
    facts.compared.some((sides) => sides.some(isVaried) && sides.some((side) => leads(point, side)));

  for (const { location, compared, then, otherwise } of facts.choices) {
    // A condition without a comparison may have had its own earlier.
    const isSteered = (point: Node) =>
      (compared.length > 0 ? compared : facts.compared).some(
        (sides) => sides.some(isVaried) && (compared.length > 0 || sides.some((side) => leads(point, side))),
      );
    const narrows = (one: Assignment, other: Assignment) =>
      find(one.from) === find(other.from) &&
      (one === other || find(one.to) !== find(other.to)) &&
      [one, other].every(({ to, from }) => leads(to, from)) &&
      isSteered(one.from);
    if (then.some((one) => otherwise.some((other) => narrows(one, other)))) refuseBracket(location);
  }

  // However the choice is written, a passive point that becomes two of its own inputs, as active data decides, is a bisection's.
  const ends = new Map<Node, Assignment[]>();
  for (const each of facts.assignments) if (!isVaried(each.from)) appendTo(ends, find(each.from), each);
  for (const [point, copies] of ends) {
    const [one, ...others] = copies.length > 1 ? copies.filter(comesBack) : [];
    // A conditional makes one node of its two sides.
    const isOtherEnd = ({ to }: Assignment) => find(to) === point || (one && find(to) !== find(one.to));
    if (one && others.some(isOtherEnd) && isTested(point)) refuseBracket(one.location);
  }
}
