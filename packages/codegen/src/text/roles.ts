import type { Companion, Func, Parameter, Shadow } from '@kerngrad/ir';
import { wrapComment } from './wrap';

const MEMORY_ROLES: Readonly<Record<'tangent' | 'adjoint', Readonly<Record<Shadow['use'], (of: string) => string>>>> = {
  tangent: {
    reads: (of) => `in: the tangent of ${of}`,
    writes: (of) => `out: the tangent of ${of}; in: that of any entry value which is read or kept`,
    adds: (of) => `added to: the tangent of ${of}`,
  },
  adjoint: {
    reads: (of) => `added to, never cleared: the gradient with respect to ${of}`,
    writes: (of) => `in: the seed of ${of}; out: the gradient of its entry value, zero where it is assigned`,
    adds: (of) => `in: the seed of ${of}, left unchanged`,
  },
};

function shadowRole(shadow: Shadow, { order }: Companion, primal: Func, before: string): string {
  const { kind } = shadow;
  if (kind === 'second') return `the tangent of ${before}, in and out as that is`;
  if (shadow.of === 'return')
    return kind === 'tangent' ? 'out: the tangent of the result' : 'in: the seed of the result';
  const of = [...new Set(shadow.fields.map((path) => [shadow.of, ...path].join('.')))].join(', ') || shadow.of;
  const original = shadow.isGlobal ? undefined : primal.params.find(({ name }) => name === shadow.of);
  const isNumber = original?.passing === 'value' && original.value.type.kind === 'scalar';
  if (order === 2 && kind === 'tangent' && shadow.use !== 'reads') return `the tangent of ${of}, treated as ${of} is`;
  const role = MEMORY_ROLES[kind][isNumber ? 'reads' : shadow.kept ? 'adds' : shadow.use](of);
  return isNumber && kind === 'adjoint' && primal.kind === 'kernel' ? `${role}, summed over all threads` : role;
}

function summaryOf({ mode, order, withPrimal }: Companion, { id }: Func): string {
  if (order === 0) return `Batch of ${id}: its outputs.`;
  if (mode === 'forward') return `Tangent of ${id}: its outputs and their tangents.`;
  const leaves = withPrimal ? 'as the primal would' : 'so';
  const what = order === 2 ? 'Tangent of the adjoint' : 'Adjoint';
  return `${what} of ${id}: reads the data as the primal found it, and leaves it ${leaves}.`;
}

function describePacks({ mode, width, batch }: Companion): string[] {
  const sums = mode === 'reverse' ? ' Any other adjoint gets the sum over the members.' : '';
  const seeds = mode === 'reverse' ? 'seeds' : 'directions';
  return [
    batch ? `Each of ${batch.size} members has its own ${batch.parameters.join(', ')}.${sums}` : '',
    width ? `Every shadow holds ${width} ${seeds}${batch ? ', by its last subscript' : ''}.` : '',
  ];
}

export interface NamedParameter {
  readonly parameter: Parameter;
  readonly name: string;
  /** What it is for, if it is neither the source's nor a shadow. */
  readonly purpose?: string | undefined;
}

/** The comment above a public companion: what it computes, and what each parameter is for. */
export function describeCompanion(parameters: readonly NamedParameter[], companion: Companion, primal: Func): string[] {
  const { mode, scratch = [], tapeBytes = 0 } = companion;
  const shadowed = new Set(parameters.map(({ parameter }) => parameter.shadow?.of));
  const rows: [string, string][] = [];
  const active: string[] = [];
  const passive: string[] = [];
  for (const [i, { parameter, name, purpose }] of parameters.entries()) {
    if (parameter.shadow)
      rows.push([name, shadowRole(parameter.shadow, companion, primal, parameters[i - 1]?.name ?? '')]);
    else if (purpose !== undefined) rows.push([name, purpose]);
    else (shadowed.has(parameter.name) ? active : passive).push(name);
  }
  const width = Math.max(0, ...rows.map(([name]) => name.length));
  const summary = summaryOf(companion, primal);
  const launch = primal.syncsGrid ? ', in a cooperative launch' : '';
  const widened = parameters.filter(({ parameter }) => parameter.shadow?.isWidened).map(({ name }) => name);
  const notes = [
    ...describePacks(companion),
    active.length ? `Active: ${active.join(', ')}.` : '',
    passive.length && companion.order !== 0 ? `Passive: ${passive.join(', ')}.` : '',
    widened.length ? `With a float for each 16-bit number: ${widened.join(', ')}.` : '',
    scratch.length ? `Scratch, which may be left changed: ${scratch.join(', ')}.` : '',
    mode === 'forward'
      ? ''
      : tapeBytes
        ? `Tape: ${tapeBytes} bytes per thread.`
        : companion.tapeEntryBytes
          ? ''
          : 'No tape.',
  ];
  return [
    ...wrapComment(primal.kind === 'kernel' ? `${summary} Same grid and block${launch}.` : summary),
    ...rows.flatMap(([name, role]) => wrapComment(role, `  ${name.padEnd(width)}  `)),
    ...wrapComment(notes.filter(Boolean).join(' ')),
  ];
}
