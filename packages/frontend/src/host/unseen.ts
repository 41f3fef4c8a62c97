// Code that is not in the source may have been given a pointer to active data earlier. So no output may depend on the
// numbers that it gives, and it must leave alone what the function reads.
import { appendTo, at, refuse, shortPlace, type Location } from '@kerngrad/ir';
import type { Name, Statement } from '../syntax/ast';
import type { Context } from './context';
import { SUPPORT, type Edits } from './edits';
import { typedFields } from './fields';
import { fieldOf, find, reachableFrom, type Node, type Value } from './graph';
import { isText } from './library-types';
import { UNKNOWN, type HostType } from './types';
import { callUnknown } from './values';

export interface UnseenCall {
  readonly name: Name;
  readonly start: number;
  /** It may be a macro, and then need not give an expression. */
  readonly mayBeMacro: boolean;
  /** The statement that it is in: whether it is all of that, and what the source's own code changes there. */
  statement?: { readonly isWhole: boolean; readonly changed: readonly Node[] };
}

/** What a callee can write through, even if it takes the value as a copy or a constant. */
function pointersIn({ type, node }: Value, cx: Context): Value[] {
  if (type.kind !== 'object') return type.kind === 'pointer' ? [{ type, node }] : [];
  return typedFields(type, cx).flatMap(([{ name }, each]) => pointersIn({ type: each, node: fieldOf(node, name) }, cx));
}

/** What is known of a function from its declaration. */
export interface Signature {
  readonly result: HostType;
  readonly mayWrite: (index: number) => boolean;
}

const UNDECLARED: Signature = { result: UNKNOWN, mayWrite: () => true };

/** A call of code that is neither in the source nor a library's whose ways are known. */
export function callUnseen(
  callee: string,
  given: readonly Value[],
  cx: Context,
  location: Location,
  { result: type, mayWrite }: Signature = UNDECLARED,
): Value {
  const written = given.flatMap((each, i) =>
    mayWrite(i) ? each : each.type.kind === 'object' ? pointersIn(each, cx) : [],
  );
  const result = callUnknown(callee, given, cx, location, written);
  const nodes = [{ ...result, type }, ...written].flatMap((each) =>
    isText(each.type) ? cx.facts.text : each.type.kind === 'plain' ? [] : each.node,
  );
  cx.facts.unseenData.push({ nodes, callee, location });
  return result;
}

export function checkUnseenData(isInfluential: (node: Node) => boolean, { facts }: Context): void {
  const found = facts.unseenData.find(({ nodes }) => nodes.some(isInfluential));
  if (found)
    refuse(
      found.location,
      `an output may depend on numbers from '${found.callee}', whose code is not in the source and may have read active data`,
      'Give its source with --include, or call it before the function to differentiate. If the numbers are constants, ' +
        'pass its result, and each array or number that it is given, through kerngrad::stop_gradient.',
    );
}

/** `work` goes through the statement. */
export function noteStatement(statement: Statement, { facts, listing }: Context, work: () => void): void {
  const { unseenCalls, written, flows, mixes, filled } = facts;
  const [calls, ...from] = [unseenCalls, written, flows, mixes, filled].map(({ length }) => length);
  work();
  const whole = statement.kind === 'expression' && statement.expression.kind === 'call' && statement.expression;
  for (const call of unseenCalls.slice(calls)) {
    call.statement ??= {
      isWhole: whole && listing.startOf(whole) === call.start && listing.text(listing.endOfCall(call.name)) === ';',
      changed: [
        ...written.slice(from[0]).map(({ node }) => node),
        ...[...flows.slice(from[1]), ...mixes.slice(from[2])].map(([, to]) => to),
        ...filled.slice(from[3]),
      ],
    };
  }
}

/**
 * It follows the choice of the copies, as the outermost of these calls is enough, and that is in a copy anyway.
 * `guarded` are the caller's numbers, by name, and `held` is all that the caller's pointers lead to.
 */
export function guardUnseenCalls(
  edits: Edits,
  guarded: ReadonlyMap<string, readonly Node[]>,
  held: ReadonlySet<Node>,
  { facts, listing }: Context,
): void {
  const callers = new Set([...held].map(find));
  const sharesAllocations = facts.allocated.some((node) => callers.has(find(node)));
  const byStart = new Map<number, UnseenCall[]>();
  for (const call of facts.unseenCalls) appendTo(byStart, call.start, call);
  for (const [start, calls] of byStart) {
    const { name, mayBeMacro, statement } = at(calls, 0);
    const changed = new Set(calls.flatMap((call) => call.statement?.changed.map(find) ?? []));
    const used = new Set([...changed].flatMap((node) => [...reachableFrom(node)]));
    const [own] =
      [...guarded].find(([, nodes]) => nodes.some((node) => [...reachableFrom(node)].some((each) => used.has(each)))) ??
      [];
    if (own)
      refuse(
        name.location,
        `this runs code that is not in the source, and sets '${own}' too, so a change that such code made would go unseen`,
        `Give its source with --include, or set '${own}' in a statement of its own in the function to differentiate.`,
      );
    const what = JSON.stringify(`the call of ${name.last.identifier} at ${shortPlace(name.location)}`);
    const given = `${what}, ${sharesAllocations}`;
    const end = listing.endOfCall(name);
    if (mayBeMacro && statement?.isWhole)
      edits.wrap([start, end + 1], `{ ${SUPPORT}::UnseenCall kerngrad_unseen(${given}); `, ' }');
    else edits.wrap([start, end], `(${SUPPORT}::UnseenCall(${given}), `, ')');
  }
}
