// Diagnostics and explanations, with links to their lines.
import type { Explanation } from '@kerngrad/compiler';
import type { Diagnostic, HostSite, Location } from '@kerngrad/ir';
import { element } from './dom';
import { SOURCE_NAME } from './state';

type GoTo = (location: Location) => void;
type Cell = Node | string;

function place(location: Location | undefined, goTo: GoTo): Cell {
  if (!location) return '';
  if (location.file !== SOURCE_NAME) return `${location.file}:${location.line}`;
  const link = element('button', 'place', `line ${location.line}`);
  link.onclick = () => goTo(location);
  return link;
}

export const diagnosticItems = (diagnostics: readonly Diagnostic[], goTo: GoTo): Node[] =>
  diagnostics.map(({ severity, message, remedy, location }) =>
    element(
      'li',
      severity,
      element('strong', '', severity),
      ' ',
      place(location, goTo),
      ' ',
      message,
      ...(remedy ? [element('div', 'remedy', remedy)] : []),
    ),
  );

function table(header: readonly string[], rows: readonly Cell[][]): Node {
  const row = (tag: 'th' | 'td', cells: readonly Cell[]) =>
    element('tr', '', ...cells.map((cell) => element(tag, '', cell)));
  return element('table', '', row('th', header), ...rows.map((cells) => row('td', cells)));
}

function adjointReport({ primal, pullback, tapeBytes, decisions }: Explanation, goTo: GoTo): Node[] {
  const rows = decisions.map(({ location, subject, name, choice, bytes, replays, reason }) => [
    place(location, goTo),
    [subject, name].filter(Boolean).join(' '),
    choice,
    String(bytes ?? ''),
    String(replays ?? ''),
    reason,
  ]);
  const tape = tapeBytes ? `${tapeBytes} bytes of tape per thread` : 'no tape';
  return [
    element('h2', '', `${pullback ? 'Pullback' : 'Adjoint'} of ${primal}`),
    ...(pullback ? [element('p', '', `Its path is ${pullback.path}: ${pullback.reason}.`)] : []),
    element('p', '', `${pullback ? 'Its fallback' : 'It'} has ${tape}.`),
    rows.length > 0
      ? table(['Where', 'What', 'How', 'Bytes', 'Replays', 'Why'], rows)
      : element('p', '', 'Nothing is stored or accumulated.'),
  ];
}

export function explanation(adjoints: readonly Explanation[], sites: readonly HostSite[], goTo: GoTo): Node[] {
  const steps = sites.map(({ location, what, isActive }) => [
    place(location, goTo),
    what,
    isActive ? 'recorded and reversed' : 'recorded',
  ]);
  const parts = [
    ...(steps.length > 0 ? [element('h2', '', 'The host function'), table(['Where', 'What', 'How'], steps)] : []),
    ...adjoints.flatMap((each) => adjointReport(each, goTo)),
  ];
  return parts.length > 0
    ? parts
    : [element('p', '', 'A tangent stores nothing. Choose another mode to see an adjoint.')];
}
