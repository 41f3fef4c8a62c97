/** An input that was refused or showed a fault. */
export interface Case {
  readonly number: number;
  /** The same for cases that probably have one cause. */
  readonly signature: string;
  readonly isFault: boolean;
  readonly file: string;
  readonly text: string;
}

/** What some inputs came to. Each line names something that happened once, and the summary counts them. */
export interface Report {
  readonly inputs: number;
  readonly compared: number;
  readonly skipped: readonly string[];
  readonly choices: readonly string[];
  readonly cases: readonly Case[];
}

export const EMPTY_REPORT: Report = { inputs: 0, compared: 0, skipped: [], choices: [], cases: [] };

export const joinReports = (reports: readonly Report[]): Report => ({
  inputs: reports.reduce((sum, { inputs }) => sum + inputs, 0),
  compared: reports.reduce((sum, { compared }) => sum + compared, 0),
  skipped: reports.flatMap(({ skipped }) => skipped),
  choices: reports.flatMap(({ choices }) => choices),
  cases: reports.flatMap(({ cases }) => cases).sort((a, b) => a.number - b.number),
});

const row = (count: number, what: string) => `${String(count).padStart(7)}  ${what}`;

function counted(lines: readonly string[], note: (line: string) => string = () => ''): string[] {
  const counts = new Map<string, number>();
  for (const line of lines.toSorted()) counts.set(line, (counts.get(line) ?? 0) + 1);
  return [...counts].map(([line, count]) => `    ${row(count, line + note(line))}`);
}

export function summarise({ inputs, compared, skipped, choices, cases }: Report, noun: string): string {
  function section(title: string, members: readonly Case[]): string[] {
    const first = (line: string) => ` (first: ${members.find(({ signature }) => signature === line)?.number})`;
    const signatures = members.map(({ signature }) => signature);
    return [row(members.length, title), ...counted(signatures, first)];
  }
  const [faults, refused] = [cases.filter(({ isFault }) => isFault), cases.filter(({ isFault }) => !isFault)];
  const ofPrograms = [
    ...counted(choices),
    row(compared, 'launches compared with the oracle'),
    row(skipped.length, 'programs run but not compared'),
    ...counted(skipped),
    ...section(`refused (${((100 * refused.length) / inputs).toFixed(2)}%)`, refused),
  ];
  return [row(inputs, noun), ...(noun === 'programs' ? ofPrograms : []), ...section('faults', faults)].join('\n');
}
