// OpenCL C spells the address space in each pointer's type, and version 1.2 has no generic one.
import { dependents } from '@kerngrad/analysis';
import {
  at,
  carriedBy,
  definitions,
  lookup,
  operandOf,
  pointee,
  refuse,
  resultOf,
  sameType,
  typeName,
  walk,
} from '@kerngrad/ir';
import type { Func, Location, Op, Operand } from '@kerngrad/ir';

export type Space = 'global' | 'shared' | 'private';

/** Pointers that may be copies of one another, or lie in one object. They are found by unification. */
interface Group {
  merged?: Group;
  space?: Space | undefined;
  /** The pointers that are kept in the memory that these point at. */
  contents?: Group | undefined;
}

function rootOf(group: Group): Group {
  let root = group;
  while (root.merged) root = root.merged;
  if (root !== group) group.merged = root;
  return root;
}

function merge(one: Group, other: Group, location: Location): void {
  const kept = rootOf(one);
  const gone = rootOf(other);
  if (kept === gone) return;
  if (kept.space && gone.space && kept.space !== gone.space) {
    refuse(
      location,
      `a pointer here may lead to ${kept.space} or to ${gone.space} memory, and an OpenCL pointer leads to one kind`,
      'Use a pointer for each, and choose between the values that they give.',
    );
  }
  gone.merged = kept;
  kept.space ??= gone.space;
  if (kept.contents && gone.contents) merge(kept.contents, gone.contents, location);
  else kept.contents ??= gone.contents;
}

const isPointer = ({ type }: Operand) => type.kind === 'pointer';

export const isAccess = ({ kind }: Op): boolean => kind === 'load' || kind === 'store' || kind === 'accumulate';

const movesPointer = (op: Op) => isAccess(op) && pointee(operandOf(op)).kind === 'pointer';

export interface Spaces {
  readonly spaceOf: (pointer: Operand) => Space;
  /** Whether the memory may be reached as two types, or one field by way of another, which C takes never to happen. */
  readonly isPunned: (pointer: Operand) => boolean;
  /**
   * Whether it is shared memory whose indices a compiler may find to be constant. Unless that is volatile, PoCL gives each
   * thread a copy of its own wherever all of them store before they load.
   */
  readonly isSharedScalar: (pointer: Operand) => boolean;
}

export function inferSpaces({ params, body }: Func): Spaces {
  const groups = new Map<Operand, Group>();
  function groupOf(pointer: Operand): Group {
    if (pointer.kind !== 'value') return {};
    if (!groups.has(pointer)) groups.set(pointer, {});
    return rootOf(lookup(groups, pointer));
  }
  for (const { value } of params) if (isPointer(value)) groupOf(value).space = 'global';

  const later: Op[] = [];
  walk(body, (op) => {
    function unite(operands: readonly (Operand | undefined)[]): void {
      const [first, ...others] = operands.filter((each): each is Operand => each?.kind === 'value' && isPointer(each));
      for (const other of others) if (first) merge(groupOf(first), groupOf(other), op.location);
    }
    if (isAccess(op) || op.kind === 'atomic' || op.kind === 'convert') later.push(op);
    if (op.kind === 'alloc') groupOf(resultOf(op)).space = op.space === 'private' ? 'private' : 'shared';
    else if (op.kind === 'if')
      op.results.forEach((result, i) => unite([result, ...op.regions.map(({ yields }) => at(yields, i))]));
    else if (op.kind === 'loop')
      for (const { param, init, next, result } of carriedBy(op)) unite([param, init, next, result]);
    else if (movesPointer(op))
      merge((groupOf(operandOf(op)).contents ??= {}), groupOf(op.results[0] ?? operandOf(op, 1)), op.location);
    else if (!isAccess(op)) unite([...op.operands, ...op.results]);
  });

  const types = new Map<Group, Set<string>>();
  const recast = new Set<Group>();
  const note = (group: Group, name: string) => types.set(group, (types.get(group) ?? new Set<string>()).add(name));
  for (const op of later) {
    const from = operandOf(op);
    if (op.kind !== 'convert') {
      note(groupOf(from), typeName(pointee(from)));
      if (movesPointer(op) && groupOf(from).space === 'global') {
        refuse(
          op.location,
          'an OpenCL buffer cannot hold pointers',
          'Pass each array as a parameter, or keep indices in the place of the pointers.',
        );
      }
      continue;
    }
    const result = resultOf(op);
    if (!isPointer(result) || from.kind !== 'value') continue;
    if (!isPointer(from)) {
      refuse(
        op.location,
        'OpenCL cannot tell which memory a pointer made from an integer leads to',
        'Add an offset to the pointer itself.',
      );
    }
    if (sameType(from.type, result.type)) continue;
    recast.add(groupOf(result));
    for (const type of [from, result].map(pointee)) if (type.kind === 'struct') note(groupOf(result), type.name);
  }

  const definers = definitions(body);
  const varying = dependents(body, [], (op) => op.kind === 'builtin' && op.variable === 'threadIdx');
  const spread = new Set<Group>();
  const walked = new Set<Group>();
  walk(body, (op) => {
    const [base, index] = op.operands;
    if (op.kind === 'alloc' && op.space === 'dynamic-shared') spread.add(groupOf(resultOf(op)));
    if ((op.kind !== 'offset' && op.kind !== 'element') || base?.kind !== 'value') return;
    if (index && varying.has(index)) spread.add(groupOf(base));
    if (op.kind === 'offset' && definers.get(base)?.kind === 'member') walked.add(groupOf(base));
  });

  return {
    isSharedScalar: (pointer) => groupOf(pointer).space === 'shared' && !spread.has(groupOf(pointer)),
    // One that is always null may be of any kind.
    spaceOf: (pointer) => groupOf(pointer).space ?? 'global',
    isPunned(pointer) {
      const group = groupOf(pointer);
      return walked.has(group) || (recast.has(group) && (types.get(group)?.size ?? 0) > 1);
    },
  };
}
