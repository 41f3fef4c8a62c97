import type { Timing } from '@kerngrad/compiler';
import { codeFrameColumns } from '@babel/code-frame';
import { CompileError, type Diagnostic, type Failure, type Location } from '@kerngrad/ir';
import picocolors from 'picocolors';
import { inspect } from 'node:util';
import { inputs } from './files';

export const EXIT: Readonly<Record<Failure | 'mismatch' | 'bug', number>> = {
  usage: 1,
  invalid: 2,
  unsupported: 3,
  mismatch: 4,
  bug: 70,
};

/** How much of a very long line is shown on each side of the caret. */
const CONTEXT = 100;

export const style = { json: false };

const colours = () =>
  picocolors.createColors(process.stderr.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb');

function frame({ file, line, column }: Location): string[] {
  const whole = inputs.get(file)?.split(/\r\n|\r|\n/)[line - 1];
  if (whole === undefined) return [];
  // Control characters could drive the terminal, and line separators would split the frame.
  const points = Array.from(whole.replace(/[^\P{Cc}\t]|[\u2028\u2029]/gu, ' '));
  const from = Math.max(0, column - 1 - CONTEXT);
  const to = column - 1 + CONTEXT;
  const before = (from > 0 ? '...' : '') + points.slice(from, column - 1).join('');
  const text = before + points.slice(column - 1, to).join('') + (to < points.length ? '...' : '');
  const start = { line, column: before.length + 1 };
  return [codeFrameColumns('\n'.repeat(line - 1) + text, { start }, { linesAbove: 0, linesBelow: 0 })];
}

/** A file's name may hold anything, and must neither drive the terminal nor forge a line. */
const visible = (text: string, hidden: RegExp) => text.replace(hidden, (mark) => JSON.stringify(mark).slice(1, -1));

function format({ severity, message, location, remedy }: Diagnostic): string {
  const { bold, red, yellow, cyan } = colours();
  const place = location ? `${visible(location.file, /\p{Cc}/gu)}:${location.line}:${location.column}` : 'kerngrad';
  const label = { error: red, warning: yellow, note: cyan }[severity](`${severity}:`);
  const help = remedy === undefined ? [] : [`  ${cyan('help:')} ${remedy}`];
  return [
    `${bold(`${place}:`)} ${bold(label)} ${visible(message, /[^\P{Cc}\n]/gu)}`,
    ...(location ? frame(location) : []),
    ...help,
  ].join('\n');
}

export function report(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics)
    process.stderr.write(`${style.json ? JSON.stringify(diagnostic) : format(diagnostic)}\n`);
}

/** Tells the user what went wrong, and gives the exit status for it. */
export function reportFailure(error: unknown): number {
  if (error instanceof CompileError) {
    report(error.diagnostics);
    return EXIT[error.failure];
  }
  const message = `internal error: ${error instanceof Error ? error.message : String(error)}`;
  report([{ severity: 'error', message, remedy: 'this is a bug in kerngrad; please report it with the source file' }]);
  if (!style.json) process.stderr.write(`${inspect(error)}\n`);
  return EXIT.bug;
}

export function reportTimings(timings: readonly Timing[]): void {
  const total = { stage: 'total', milliseconds: timings.reduce((sum, { milliseconds }) => sum + milliseconds, 0) };
  for (const { stage, milliseconds } of [...timings, total]) {
    const line = style.json
      ? JSON.stringify({ stage, milliseconds })
      : `${milliseconds.toFixed(1).padStart(8)} ms  ${stage}`;
    process.stderr.write(`${line}\n`);
  }
}
