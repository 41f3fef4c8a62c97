// The flags that a build gives one file, from its compile_commands.json.
import { usageError } from '@kerngrad/ir';
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Settings } from './settings';

interface Entry {
  readonly directory: string;
  readonly file: string;
  readonly command?: string;
  readonly arguments?: readonly string[];
}

export type BuildFlags = Pick<Settings, 'includeDirs' | 'defines' | 'undefines' | 'includes' | 'arch'>;

/** The words of a command, as a POSIX shell reads them. */
const wordsOf = (command: string): string[] =>
  (command.match(/(?:[^\s"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+/gs) ?? []).map((word) =>
    word.replace(
      /\\(.)|"((?:[^"\\]|\\.)*)"|'([^']*)'/gs,
      (_, escaped?: string, quoted?: string, plain?: string) =>
        escaped ?? quoted?.replace(/\\(["\\$`])/g, '$1') ?? plain ?? '',
    ),
  );

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    usageError(`cannot read ${path}: ${(error as NodeJS.ErrnoException).code}`);
  }
}

function entriesIn(path: string): readonly Entry[] {
  const text = read(path);
  const isEntry = (each: Partial<Entry> | null) =>
    typeof each?.directory === 'string' &&
    typeof each.file === 'string' &&
    (typeof each.command === 'string' || Array.isArray(each.arguments));
  try {
    const entries: unknown = JSON.parse(text);
    if (Array.isArray(entries) && entries.every(isEntry)) return entries;
  } catch (error) {
    usageError(`${path} is not JSON: ${(error as Error).message}`);
  }
  usageError(
    `${path} is not a list of compile commands`,
    'Have CMake write one, with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON.',
  );
}

const FLAGS = {
  folder: /^(?:-I|--include-path=?|-isystem=?|--system-include=?)(.*)$/s,
  define: /^(?:-D|--define-macro=?)(.*)$/s,
  undefine: /^(?:-U|--undefine-macro=?)(.*)$/s,
  include: /^(?:-include=?|--pre-include=?)(.*)$/s,
  options: /^(?:-optf=?|--options-file=?|@)(.*)$/s,
  arch: /^(?:-arch=?|--gpu-architecture=?|-gencode=?|--generate-code=?|--cuda-gpu-arch=)(.*)$/s,
  host: /^(?:-Xcompiler=?|--compiler-options=?)(.*)$/s,
};

export function flagsFromBuild(path: string, source: string): BuildFlags {
  const folderOf = ({ directory }: Entry) => resolve(dirname(path), directory);
  const entry = entriesIn(path).find((each) => resolve(folderOf(each), each.file) === resolve(source));
  if (!entry)
    usageError(
      `${path} has no command for ${source}`,
      'Give the file that the build compiles, and name a kernel of its headers with --kernel.',
    );
  const inFolder = (name: string) => resolve(folderOf(entry), name);
  const includeDirs: string[] = [];
  const includes: string[] = [];
  const macros = new Map<string, string | undefined>();
  const architectures: string[] = [];

  function take(words: readonly string[]): void {
    for (let i = 0; i < words.length; i++) {
      const [kind, pattern] = Object.entries(FLAGS).find(([, each]) => each.test(words[i] ?? '')) ?? [];
      if (!pattern) continue;
      const given = pattern.exec(words[i] ?? '')?.[1] || (words[++i] ?? '');
      // nvcc reads a comma as the end of one item, unless it is escaped or in quotes.
      const items = (given.match(/(?:"[^"]*"|\\,|[^,])+/g) ?? []).map((item) => item.replaceAll('\\,', ','));
      if (kind === 'folder') includeDirs.push(...items.map(inFolder));
      if (kind === 'include') includes.push(...items.map(inFolder));
      if (kind === 'options') for (const item of items) take(wordsOf(read(inFolder(item))));
      if (kind === 'host') take(items.flatMap(wordsOf));
      if (kind === 'arch') architectures.push(...(/(?:compute|sm)_(\d+[af]?)/.exec(given)?.slice(1) ?? []));
      if (kind === 'undefine') for (const item of items) macros.set(item, undefined);
      if (kind === 'define')
        for (const [name = '', value = '1'] of items.map((item) => item.split(/=(.*)/s))) macros.set(name, value);
    }
  }
  take(entry.arguments ?? wordsOf(entry.command ?? ''));

  const [newest] = architectures.toSorted((a, b) => parseInt(b) - parseInt(a));
  return {
    includeDirs,
    includes,
    defines: Object.fromEntries([...macros].flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))),
    undefines: [...macros].flatMap(([name, value]) => (value === undefined ? name : [])),
    ...(newest && { arch: `sm_${newest}` }),
  };
}
