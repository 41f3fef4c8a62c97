/** An input that was refused or showed a fault. */
export interface Case {
  readonly number: number;
  /** The same for cases that probably have one cause. */
  readonly signature: string;
  readonly isFault: boolean;
  readonly file: string;
  readonly text: string;
}

/** How often each thing happened. */
type Counts = Readonly<Record<string, number>>;

/** What some inputs came to. */
export interface Report {
  readonly inputs: number;
  /** Launches that were compared with the oracle. */
  readonly compared: number;
  readonly skipped: Counts;
  /** The programs that had each feature. */
  readonly features: Counts;
  /** Those of them whose launches all ran and were compared. */
  readonly comparedFeatures: Counts;
  readonly cases: readonly Case[];
}

export const EMPTY_REPORT: Report = {
  inputs: 0,
  compared: 0,
  skipped: {},
  features: {},
  comparedFeatures: {},
  cases: [],
};

function added(all: readonly Counts[]): Counts {
  const totals: Record<string, number> = {};
  for (const [key, count] of all.flatMap((counts) => Object.entries(counts))) totals[key] = (totals[key] ?? 0) + count;
  return totals;
}

export const countsOf = (keys: readonly string[]): Counts => added(keys.map((key) => ({ [key]: 1 })));

export const joinReports = (reports: readonly Report[]): Report => ({
  inputs: reports.reduce((sum, { inputs }) => sum + inputs, 0),
  compared: reports.reduce((sum, { compared }) => sum + compared, 0),
  skipped: added(reports.map(({ skipped }) => skipped)),
  features: added(reports.map(({ features }) => features)),
  comparedFeatures: added(reports.map(({ comparedFeatures }) => comparedFeatures)),
  cases: reports.flatMap(({ cases }) => cases).sort((a, b) => a.number - b.number),
});

const column = (cell: number | string) => String(cell).padStart(9);
const row = (count: number, what: string) => `${column(count)}  ${what}`;

const listed = (counts: Counts, note: (key: string) => string = () => '') =>
  Object.keys(counts)
    .toSorted()
    .map((key) => `    ${row(counts[key] ?? 0, key + note(key))}`);

export function summarize(
  { inputs, compared, skipped, features, comparedFeatures, cases }: Report,
  noun: string,
): string {
  function section(title: string, members: readonly Case[]): string[] {
    const first = (line: string) => ` (first: ${members.find(({ signature }) => signature === line)?.number})`;
    return [row(members.length, title), ...listed(countsOf(members.map(({ signature }) => signature)), first)];
  }
  const faults = cases.filter(({ isFault }) => isFault);
  const refused = cases.filter(({ isFault }) => !isFault);
  const skippedInAll = Object.values(skipped).reduce((sum, count) => sum + count, 0);
  const ofPrograms = [
    `    ${column('had it')}${column('compared')}`,
    ...Object.keys(features)
      .toSorted()
      .map((key) => `    ${column(features[key] ?? 0)}${row(comparedFeatures[key] ?? 0, key)}`),
    row(compared, 'launches compared with the oracle'),
    row(skippedInAll, 'programs run but not compared'),
    ...listed(skipped),
    ...section(`refused or trapped (${((100 * refused.length) / inputs).toFixed(2)}%)`, refused),
  ];
  return [row(inputs, noun), ...(noun === 'programs' ? ofPrograms : []), ...section('faults', faults)].join('\n');
}
