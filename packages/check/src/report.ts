import { ROLES, type BenchResult, type Role } from './bench';
import type { CheckResult } from './check';
import { describeSweep } from './program/sweep';
import type { Measure } from './verify/tally';

/** Aligns text to the left and numbers to the right. */
export function table(rows: readonly (readonly string[])[], isText: (column: number) => boolean): string[] {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number) =>
    isText(column) ? cell.padEnd(width(column)) : cell.padStart(width(column));
  return rows.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd());
}

const scientific = (value: number) => (value === 0 ? '0' : value.toExponential(1));
const cell = (measure: Measure | undefined) => (measure ? scientific(measure.error) : '-');
const labelled = (label: string) => (text: string) => `  ${label}: ${text.replaceAll('\n', '\n    ')}`;

const PATHS = { raised: 'took the raised path', 'per-thread': 'fell back to the per-thread adjoint' };

export function formatCheck(result: CheckResult): string {
  const { name, runner, precision, tolerances, rows, path } = result;
  const body = rows.map((row) => [
    row.name,
    cell(row.tangent),
    cell(row.adjoint),
    cell(row.dot),
    ...(path ? [cell(row.perThread)] : []),
    !row.passed ? 'FAILED' : row.informative ? 'ok' : 'ok (no effect)',
  ]);
  const header = [
    'parameter',
    'tangent',
    ...(path ? ['pullback', 'dot test', 'per-thread'] : ['adjoint', 'dot test']),
    '',
  ];
  const limits = `${tolerances.differences.toExponential()} against differences, ${tolerances.dot.toExponential()} in the dot test`;
  return [
    `${name}, in ${precision}, on ${runner}`,
    ...(rows.length > 0 ? table([header, ...body], (column) => column === 0 || column === header.length - 1) : []),
    ...(path ? [`  the pullback ${PATHS[path]}`] : []),
    ...(result.probes > 0
      ? [`  probed ${result.probes} ${result.probes === 1 ? 'point' : 'points'} with zeros, ties or thresholds`]
      : []),
    ...result.notes.map(labelled('note')),
    ...result.problems.map(labelled('error')),
    `${name}: ${result.passed ? 'passed' : 'FAILED'} (relative errors up to ${limits})\n`,
  ].join('\n');
}

/** The baseline that does the same work as a role. */
const BASELINES: Partial<Record<Role, Role>> = { adjoint: 'baseline', pullback: 'cleared baseline' };

export function formatBench(runner: string, results: readonly BenchResult[]): string {
  const ratio = (a: number, b: number | undefined) => (b ? (a / b).toFixed(2) : '');
  const body = results.flatMap(({ name, path, timings }) =>
    ROLES.flatMap((role) => {
      const timing = timings[role];
      if (!timing) return [];
      const { milliseconds, registers, localBytes, sharedBytes } = timing;
      const baseline = BASELINES[role];
      const ratios = [timings.primal, baseline && timings[baseline]].map((t) => ratio(milliseconds, t?.milliseconds));
      const label = role === 'pullback' ? `pullback, ${path}` : role;
      const resources = registers > 0 ? [registers, localBytes, sharedBytes].map(String) : ['-', '-', '-'];
      return [[role === 'primal' ? name : '', label, milliseconds.toFixed(3), ...ratios, ...resources]];
    }),
  );
  const header = ['kernel', '', 'ms', '/ primal', '/ baseline', 'registers', 'local B', 'shared B'];
  return [
    `Median times on ${runner}`,
    ...table([header, ...body], (column) => column < 2),
    ...results.flatMap(({ sweep }) => (sweep ? labelled('note')(describeSweep(sweep)) : [])),
    ...results.flatMap(({ name, problems }) => problems.map(labelled(`error in ${name}`))),
    '',
  ].join('\n');
}

export const benchJson = (runner: string, results: readonly BenchResult[]): string =>
  `${JSON.stringify({ version: 1, runner, results }, undefined, 2)}\n`;
