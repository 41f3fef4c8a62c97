import type { SourceFile } from '@kerngrad/frontend';
import { usageError } from '@kerngrad/ir';
import {
  existsSync,
  fstatSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';

export const STANDARD_INPUT = '<stdin>';

/** Every file that this process has read, by path: for code frames, and so that none is overwritten. */
export const inputs = new Map<string, string>();

const errorCode = (error: unknown) => (error instanceof Error && 'code' in error ? error.code : undefined);

/** The system's own words for a failed file operation, without Node's decorations. */
function reasonFor(error: unknown): string {
  const known = error instanceof Error && 'errno' in error ? getSystemErrorMap().get(Number(error.errno)) : undefined;
  return known?.[1] ?? (error instanceof Error ? error.message : String(error));
}

function remember(path: string, bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  if (text.includes('\0')) usageError(`'${path}' has zero bytes, as UTF-16 and binary files do`, 'save it as UTF-8');
  inputs.set(path, text);
  return text;
}

function readBytes(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (error) {
    return usageError(
      `cannot read '${path}': ${errorCode(error) === 'EISDIR' ? 'it is a directory' : reasonFor(error)}`,
    );
  }
}

export const readText = (path: string): string => remember(path, readBytes(path));

/** A header's text, or nothing if no file is there. One that is there but unreadable is an error. */
export const readHeader = (path: string): string | undefined =>
  existsSync(path) && !statSync(path).isDirectory() ? readText(path) : undefined;

export async function readSource(path: string): Promise<SourceFile> {
  if (path !== '-') return { path, text: readText(path) };
  return { path: STANDARD_INPUT, text: remember(STANDARD_INPUT, Buffer.concat(await process.stdin.toArray())) };
}

function identity(path: string): string | undefined {
  if (path !== STANDARD_INPUT && !existsSync(path)) return undefined;
  const stats = path === STANDARD_INPUT ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
  return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
}

/** Where a write to `path` lands, even through a link whose target does not exist yet. */
function destinationOf(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
    ? resolve(dirname(path), readlinkSync(path))
    : resolve(path);
}

export interface Output {
  readonly path: string;
  readonly text: string | Uint8Array;
}

function refuseToOverwrite(outputs: readonly Output[]): void {
  const read = new Set([...inputs.keys()].map(identity));
  const seen = new Set<string>();
  for (const { path } of outputs) {
    const file = path === '-' ? undefined : identity(path);
    if (file && read.has(file))
      usageError(`'${path}' is an input, and will not be overwritten`, 'choose another output file');
    if (seen.has(resolve(path)))
      usageError(`'${path}' is given for two outputs`, 'choose another name for one of them');
    seen.add(resolve(path));
  }
}

/** Writes each file whole or not at all, and replaces none until all have been written. `-` is standard output. */
export function writeOutputs(outputs: readonly Output[]): void {
  refuseToOverwrite(outputs);
  const temporaries: string[] = [];
  const attempt = <T>(path: string, work: () => T): T => {
    try {
      return work();
    } catch (error) {
      for (const temporary of temporaries) if (existsSync(temporary)) rmSync(temporary);
      return usageError(
        `cannot write '${path}': ${errorCode(error) === 'EISDIR' ? 'it is a directory' : reasonFor(error)}`,
      );
    }
  };
  const stage = ({ path, text }: Output): (() => unknown) => {
    if (path === '-') return () => process.stdout.write(text);
    const existing = existsSync(path) ? statSync(path) : undefined;
    if (existing?.isDirectory()) throw new Error('it is a directory');
    // A device or a pipe cannot be replaced.
    if (existing && !existing.isFile()) return () => writeFileSync(path, text);
    const destination = destinationOf(path);
    const temporary = resolve(dirname(destination), `.kerngrad-${process.pid}-${temporaries.length}.tmp`);
    temporaries.push(temporary);
    writeFileSync(temporary, text, { mode: existing?.mode });
    return () => renameSync(temporary, destination);
  };
  const commits = outputs.map((output) => ({ path: output.path, commit: attempt(output.path, () => stage(output)) }));
  for (const { path, commit } of commits) attempt(path, commit);
}
