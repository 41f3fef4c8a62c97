import { BOOL, at, contains, freeValues, type Location, type Op, type Type } from '@kerngrad/ir';
import { isCollective } from '@kerngrad/analysis';
import { all, conjunctsOf, not, select, without } from '../expressions/conditions';
import { giveUp, type Expr } from '../expressions/graph';
import { isLiteral, truth } from '../expressions/nodes';
import { asIndex } from '../expressions/operations';
import { heldBy, inEachLane, isActive, lost, MIXED, within, type Datum, type Path, type State } from './state';
import { valueIn } from './threads';

/** Whether the operation passes values between threads, or uses some that have been passed. */
export const communicates = (state: State, op: Op): boolean =>
  state.lanes !== undefined &&
  (contains(op, isCollective) ||
    [...freeValues(op)].some((value) => {
      const datum = state.values.get(value);
      return datum?.kind === 'lanes' || (datum?.kind === 'pointer' && datum.memory.space === 'shared');
    }));

/** The condition, without what the path has already settled. */
function given({ path, graph }: State, condition: Expr): Expr {
  const conjuncts = conjunctsOf(condition);
  const isRuledOut = [condition, ...conjuncts].some((each) => path.conditions.includes(not(each)));
  return isRuledOut ? truth(graph, false) : all(graph, without(conjuncts, path.conditions));
}

/** The path on which a condition holds too. */
export function pathWhere(state: State, condition: Expr): Pick<Path, 'conditions' | 'active'> {
  const { path, lanes } = state;
  const conjuncts = conjunctsOf(condition);
  const decided = conjuncts.flatMap((each) => [lanes?.block.evaluate(each) ?? []]).filter(({ length }) => length > 0);
  const holds = (thread: number) => isActive(state, thread) && decided.every((values) => valueIn(values, thread) !== 0);
  const active = decided.length > 0 ? lanes?.block.each(holds) : path.active;
  return { conditions: [...path.conditions, ...without(conjuncts, path.conditions)], active };
}

export const isEmpty = ({ active }: Pick<Path, 'active'>): boolean => active?.includes(true) === false;

/** `condition ? a : b` */
export function choose(state: State, condition: Datum, a: Datum, b: Datum, type: Type, location: Location): Datum {
  if (condition.kind === 'literal') return condition.value ? a : b;
  if (a === b) return a;
  if (a.kind === 'pointer' || b.kind === 'pointer' || condition.kind === 'pointer') {
    const isOneArray = a.kind === 'pointer' && b.kind === 'pointer' && a.memory === b.memory;
    if (!isOneArray || condition.kind === 'lanes' || condition.kind === 'pointer')
      return lost(state, type, 'a choice of pointers', location);
    return { ...a, bytes: select(condition, a.bytes, b.bytes) };
  }
  if (condition.kind !== 'lanes' && a.kind !== 'lanes' && b.kind !== 'lanes')
    return select(condition, asIndex(a, type), asIndex(b, type), type);

  const decided = condition.kind === 'lanes' ? undefined : state.lanes?.block.evaluate(condition);
  const calculation = { spec: { kind: 'select' }, type, operandTypes: [BOOL, type, type], location } as const;
  return inEachLane(state, (thread) => {
    if (decided) return heldBy(valueIn(decided, thread) ? a : b, thread);
    const operands = [condition, a, b].map((each) => heldBy(each, thread));
    return state.lanes?.apply(calculation, operands);
  });
}

export interface Branches {
  readonly condition: Datum;
  readonly then: () => readonly Datum[];
  readonly otherwise: () => readonly Datum[];
  readonly types: readonly Type[];
  /** Only what the block's threads really do is read, where they communicate. Other code is read for every shape. */
  readonly communicates: boolean;
  readonly location: Location;
}

export function branch(state: State, branches: Branches): readonly Datum[] {
  const { then, otherwise, types, location } = branches;
  if (branches.condition.kind === 'pointer') return giveUp('it computes with an address', location);
  const { condition: datum } = branches;
  const agreed = datum.kind === 'lanes' ? state.lanes?.agreed(datum, (thread) => isActive(state, thread)) : datum;
  const condition = given(state, agreed ?? lost(state, BOOL, MIXED, location));
  const taken = pathWhere(state, condition);
  const skipped = pathWhere(state, not(condition));
  if (isLiteral(condition, true)) return then();
  if (isLiteral(condition, false)) return otherwise();
  if (branches.communicates && isEmpty(skipped)) return within(state, taken, then);
  if (branches.communicates && isEmpty(taken)) return within(state, skipped, otherwise);

  const first = within(state, taken, then);
  const second = within(state, skipped, otherwise);
  return types.map((type, i) => choose(state, agreed ? condition : datum, at(first, i), at(second, i), type, location));
}
