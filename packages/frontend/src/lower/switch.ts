// A switch is a scope, which `break` leaves, round one `if` for each run of statements between labels.
import { FALSE, at, invalid, type Operand } from '@kerngrad/ir';
import { isIntegral, promoted } from '../semantics/types';
import type { Statement, StatementOf } from '../syntax/ast';
import { lowerConditionValue } from './conditions';
import { constantInteger } from './constants';
import { hoistAllocations, leavable, nested, statements, type Context } from './context';
import { convertValue, operandValue } from './conversions';
import { constantOf } from './literals';

interface Section {
  readonly labels: StatementOf<'case'>[];
  readonly body: Statement[];
}

/** The first section, with no labels, holds what precedes them all. */
function sectionsOf(body: Statement): Section[] {
  const sections: Section[] = [{ labels: [], body: [] }];
  for (const statement of body.kind === 'block' ? body.statements : [body]) {
    const last = at(sections, -1);
    if (statement.kind !== 'case') last.body.push(statement);
    else if (last.labels.length > 0 && last.body.length === 0) last.labels.push(statement);
    else sections.push({ labels: [statement], body: [] });
  }
  return sections;
}

export function lowerSwitch(outer: Context, { init, condition, body, location }: StatementOf<'switch'>): void {
  const head = nested(outer);
  const { b } = head;
  if (init) head.lower.statement(head, init);
  const given = operandValue(head, lowerConditionValue(head, condition));
  if (!isIntegral(given.type) && given.type.kind !== 'enum') invalid(location, 'a switch needs an integer');
  const selector = convertValue(head, given, promoted(given.type));
  const sections = sectionsOf(body);
  const all = sections.flatMap(({ labels }) => labels);
  const matchesAny = (labels: readonly StatementOf<'case'>[]): Operand =>
    labels.reduce<Operand>((sofar, { value }) => {
      if (!value) return b.or(sofar, b.not(matchesAny(all.filter((label) => label.value))));
      return b.or(
        sofar,
        b.binary('eq', selector.operand, constantOf(selector.type, constantInteger(value, head.scope)).operand),
      );
    }, FALSE);

  leavable(nested(head), 'break', (cx) => {
    let fallsIn: Operand = FALSE;
    for (const section of sections) {
      const runs = b.or(fallsIn, matchesAny(section.labels));
      const ops = hoistAllocations(cx, statements(cx, () => cx.lower.statements(cx, section.body)).ops);
      if (section.labels.length > 0) b.branch(runs, { ops, yields: [] }, { ops: [], yields: [] });
      fallsIn = ops.at(-1)?.kind === 'leave' ? FALSE : runs;
    }
  });
}
