import type { Companion, Func, Mode, Parameter, Shadow } from '@kerngrad/ir';
import { wrapComment } from '../text/wrap';
import type { PrintedFunction } from './function';

const MEMORY_ROLES: Readonly<Record<Mode, Readonly<Record<Shadow['use'], (of: string) => string>>>> = {
  forward: {
    reads: (of) => `in: the tangent of ${of}`,
    writes: (of) => `out: the tangent of ${of}; in: that of any entry value which is read or kept`,
    adds: (of) => `added to: the tangent of ${of}`,
  },
  reverse: {
    reads: (of) => `added to, never cleared: the gradient with respect to ${of}`,
    writes: (of) => `in: the seed of ${of}; out: the gradient of its entry value, zero where it is assigned`,
    adds: (of) => `in: the seed of ${of}, left unchanged`,
  },
};

function shadowRole(shadow: Shadow, mode: Mode, primal: Func): string {
  if (shadow.of === 'return')
    return mode === 'forward' ? 'out: the tangent of the result' : 'in: the seed of the result';
  const of = [...new Set(shadow.fields.map((path) => [shadow.of, ...path].join('.')))].join(', ') || shadow.of;
  const original = shadow.isGlobal ? undefined : primal.params.find(({ name }) => name === shadow.of);
  const isNumber = original?.passing === 'value' && original.value.type.kind === 'scalar';
  const role = MEMORY_ROLES[mode][isNumber ? 'reads' : shadow.use](of);
  return isNumber && mode === 'reverse' && primal.kind === 'kernel' ? `${role}, summed over all threads` : role;
}

export const isSharedBytes = (parameter: Parameter, func: Func, primal: Func): boolean =>
  func.kind === 'kernel' &&
  parameter === func.params.findLast(({ tape }) => !tape) &&
  parameter.name === 'shared_bytes' &&
  !parameter.shadow &&
  func.params.filter(({ shadow, tape }) => !shadow && !tape).length > primal.params.length;

/** The comment above a public companion: what it computes, and what each parameter is for. */
export function describeCompanion({ func, parameters }: PrintedFunction, companion: Companion, primal: Func): string[] {
  const { mode, scratch = [], tapeBytes = 0 } = companion;
  const shadowed = new Set(parameters.map(({ parameter }) => parameter.shadow?.of));
  const rows: [string, string][] = [];
  const [active, passive]: [string[], string[]] = [[], []];
  for (const { parameter, name } of parameters) {
    if (parameter.shadow) rows.push([name, shadowRole(parameter.shadow, mode, primal)]);
    else if (parameter.tape === 'buffer') rows.push([name, 'scratch memory on the device, aligned as cudaMalloc does']);
    else if (parameter.tape)
      rows.push([name, `its size, from ${func.name}_tape_bytes; a tape that is too small traps`]);
    else if (isSharedBytes(parameter, func, primal)) {
      rows.push([name, `the primal's dynamic shared memory; launch with ${func.name}_shared_bytes(${name})`]);
    } else (shadowed.has(parameter.name) ? active : passive).push(name);
  }
  const width = Math.max(0, ...rows.map(([name]) => name.length));
  const summary =
    mode === 'forward'
      ? `Tangent of ${primal.id}: its outputs and their tangents.`
      : `Adjoint of ${primal.id}: reads the data as the primal found it, and leaves it so.`;
  const notes = [
    active.length ? `Active: ${active.join(', ')}.` : '',
    passive.length ? `Passive: ${passive.join(', ')}.` : '',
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
    ...wrapComment(func.kind === 'kernel' ? `${summary} Same grid and block.` : summary),
    ...rows.flatMap(([name, role]) => wrapComment(role, `  ${name.padEnd(width)}  `)),
    ...wrapComment(notes.filter(Boolean).join(' ')),
  ];
}
