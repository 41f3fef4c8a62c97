// Thrust's device vector, and its algorithms, which become calls of host code that the compiler reads with the source.
import { at, refuse, type Location } from '@kerngrad/ir';
import { cached } from '../semantics/lazily';
import type { Name } from '../syntax/ast';
import { words } from '../syntax/tokens';
import type { Context } from './context';
import type { Member } from './declarations';
import { SUPPORT } from './edits';
import { newValue, unify, type Value } from './graph';
import { candidatesFor, invokeAny } from './invoke';
import { FUNCTORS } from './library-types';
import type { Range } from './listing';
import type { NamedCall } from './runtime-calls';
import { PLAIN } from './types';
import { addressOf, elementsOf, noteSite, redirect } from './values';

const ALGORITHMS = words('reduce inner_product transform_reduce transform fill copy');

const ADDITION = /\bplus</;

function withOwnFunctor(value: Value): Value {
  const [, name = '', rest] = /^(?:\w+::)*(\w+)(<.*)$/.exec(value.type.text ?? '') ?? [];
  const isFunctor = value.type.kind === 'plain' && FUNCTORS.has(name);
  return isFunctor ? newValue({ kind: 'plain', text: `kerngrad::algorithms::thrust_${name}${rest}` }) : value;
}

function argumentRanges({ name, arguments: given }: NamedCall, { listing }: Context): Range[] {
  let end = listing.lastOf(name) + 1;
  if (listing.text(end) !== '(')
    refuse(name.location, `'${name.text}' has template arguments`, 'Leave them to be deduced.');
  return given.map(() => {
    const start = end + 1;
    end = listing.endOfExpression(start);
    return [start, end];
  });
}

function copyRange([first, , target]: readonly Value[], name: Name, cx: Context): void {
  if (!first || !target) refuse(name.location, `'${name.text}' has too few arguments`, 'Write them all out.');
  const nodes = [first, target].map((each) => elementsOf(each).node);
  if (elementsOf(first).type.kind === 'object') unify(at(nodes, 0), at(nodes, 1));
  cx.facts.flows.push([at(nodes, 0), at(nodes, 1)]);
  for (const node of nodes) cx.facts.onEither.push({ node, location: name.location });
  redirect(name, 'copy_range', cx);
  noteSite(name, name.text, nodes, cx);
}

function callAlgorithm(call: NamedCall, cx: Context): Value {
  const { facts, listing, all } = cx;
  const { name } = call;
  const { location } = name;
  const { identifier } = name.last;
  const ranges = argumentRanges(call, cx);
  const [start = 0] = ranges[0] ?? [];
  const skipped = /^thrust::(device\W|cuda::par)/.test([0, 1, 2, 3, 4].map((i) => listing.text(start + i)).join(''))
    ? 1
    : 0;
  const values = call.arguments.slice(skipped).map((each) => cx.walk.evaluate(each, cx));
  const isSum = identifier.endsWith('reduce') && ADDITION.test(values.at(-1)?.type.text ?? '');
  const given = (isSum ? values.slice(0, -1) : values).map(withOwnFunctor);
  const unclear = given.findIndex(
    ({ type }) => (type.kind === 'pointer' ? type.to : type).kind === 'unknown' && !type.text,
  );
  if (unclear >= 0) {
    const remedy = 'Give iterators of device vectors or pointers, and a functor that is a named struct.';
    refuse(at(call.arguments, unclear + skipped).location, `cannot tell what '${name.text}' is given here`, remedy);
  }
  facts.thrust.add('algorithms');
  facts.thrustCall ??= location;
  facts.changes.push({
    make(edits) {
      if (skipped) edits.replace([start, at(ranges, 1)[0]], '');
      if (isSum) edits.replace([at(ranges, -1)[0] - 1, at(ranges, -1)[1]], '');
      given.forEach(({ type }, i) => {
        if (type.kind === 'pointer') edits.wrap(at(ranges, i + skipped), `${SUPPORT}::raw(`, ')');
        if (type !== values[i]?.type) edits.replace(at(ranges, i + skipped), `${type.text}()`);
      });
    },
  });
  if (identifier === 'copy') return (copyRange(given, name, cx), newValue(PLAIN));

  const groups = candidatesFor(all.functions.get(`thrust_${identifier}`) ?? [], { given, location }, cx);
  if (groups.length === 0)
    refuse(location, `'${name.text}' is supported only as a sum, or with its usual arguments`, 'Write it as a kernel.');
  const last = listing.lastOf(name);
  const { callees } = cached(facts.calls, last, () => ({ callees: new Set<Member>(), isQualified: false }));
  for (const group of groups) callees.add(at(group, 0));
  facts.changes.push({ make: (edits) => edits.replace([listing.indexOf(location), last], '') });
  return invokeAny(groups, { given, location }, cx);
}

/** Gives nothing for a function that is not Thrust's, or has no rule. */
export function callThrust(call: NamedCall, cx: Context): Value | undefined {
  const { qualifiers, last } = call.name;
  const [first] = call.arguments;
  if (qualifiers.at(-1)?.identifier !== 'thrust' || !first) return undefined;
  if (/^(raw|device)_pointer_cast$/.test(last.identifier)) return addressOf(elementsOf(cx.walk.evaluate(first, cx)));
  return ALGORITHMS.has(last.identifier) ? callAlgorithm(call, cx) : undefined;
}

export function callDeviceVector(
  self: Value,
  { identifier }: Name['last'],
  [other]: readonly Value[],
  location: Location,
): Value {
  if (/^(data|c?begin|c?end)$/.test(identifier)) return addressOf(elementsOf(self));
  if (identifier === 'swap' && other) unify(self.node, other.node);
  else if (!/^(size|empty)$/.test(identifier))
    refuse(
      location,
      `a device vector's '${identifier}' is not supported`,
      'Give it its size when it is made, and use thrust::copy or thrust::fill.',
    );
  return newValue(PLAIN);
}
