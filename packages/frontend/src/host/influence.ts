// Which data an output may depend on, whether it is active or not.
import { appendTo } from '@kerngrad/ir';
import type { Facts } from './context';
import { find, reachableFrom, type Node } from './graph';

/** Whether anything that a node holds or points at may reach one of `outputs`. */
export function influenceOn(outputs: readonly Node[], { flows, mixes }: Facts): (node: Node) => boolean {
  const predecessors = new Map<Node, Node[]>();
  for (const [from, to] of flows) appendTo(predecessors, find(to), find(from));
  for (const [from, to] of mixes) {
    const given = [...reachableFrom(from)];
    for (const node of reachableFrom(to)) for (const each of given) appendTo(predecessors, node, each);
  }
  const influential = new Set(outputs.map(find));
  for (const node of influential) for (const each of predecessors.get(node) ?? []) influential.add(each);
  return (node) => [...reachableFrom(node)].some((each) => influential.has(each));
}
