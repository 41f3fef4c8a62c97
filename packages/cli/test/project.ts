import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'tsup';
import { afterAll, beforeAll } from 'vitest';
import { bundle, modules } from '../../../tsup.config';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

export const has = (command: string, ...args: string[]): boolean =>
  spawnSync(command, args.length ? args : ['--version']).status === 0;

/** The fenced blocks of a page of the manual. `file` is the name in a block's first comment. */
export const blocksOf = (page: string) =>
  [...readFileSync(join(ROOT, 'docs', page), 'utf8').matchAll(/^```(\w+)\n([^]*?)^```/gm)].map(
    ([, language, text = '']) => ({ language, text, file: /^(?:\/\/|#) (\S+\.\w+)\n/.exec(text)?.[1] }),
  );

export interface Finished {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

type Files = Readonly<Record<string, string | Uint8Array>>;

/** A folder to run programs in. Its name has a space, and its environment asks for colour. */
export function scratch(files: Files = {}, parent = tmpdir()) {
  const cwd = mkdtempSync(join(parent, 'kerngrad test '));
  const write = (name: string, text: string | Uint8Array) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  return {
    cwd,
    write,
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
    exec: (command: string, args: readonly string[], input?: string): Finished =>
      spawnSync(command, args, {
        cwd,
        input,
        encoding: 'utf8',
        env: { ...process.env, FORCE_COLOR: '1', NO_COLOR: undefined },
      }),
    remove: () => rmSync(cwd, { recursive: true }),
  };
}

/**
 * Builds the command from the current source, laid out as in the package, for one test file.
 * `project` then gives a scratch folder in which to run it.
 */
export function useCommand() {
  const home = mkdtempSync(join(tmpdir(), 'kerngrad-cli-'));
  const installed = join(home, 'node_modules/kerngrad');
  const bin = join(installed, 'packages/cli/bin/kerngrad.js');

  beforeAll(async () => {
    for (const [options, folder] of [
      [modules, 'dist'],
      [bundle, 'dist/command'],
    ] as const) {
      await build({ ...options, config: false, outDir: join(installed, folder), silent: true });
    }
    for (const path of [
      'package.json',
      'packages/cli/bin',
      'packages/cli/cmake',
      'packages/cli/python',
      'packages/python/src',
    ]) {
      cpSync(join(ROOT, path), join(installed, path), { recursive: true });
    }
    symlinkSync(join(ROOT, 'node_modules'), join(installed, 'node_modules'));
  });
  afterAll(() => rmSync(home, { recursive: true }));

  function project(files: Files = {}) {
    const folder = scratch(files, home);
    /** The words are split at spaces; `more` are passed as they are. */
    const kerngrad = (words: string, ...more: string[]) =>
      folder.exec(process.execPath, [bin, ...words.split(' ').filter(Boolean), ...more]);
    return { ...folder, kerngrad };
  }
  return { project, bin, installed };
}
