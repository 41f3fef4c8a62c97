import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import ts from 'typescript';

/**
 * Writes `dist/api/NAME.d.ts` for each entry, from one compilation. tsup's own `dts` compiles each entry apart, which makes
 * it several times slower, and this runs on every install from git.
 */
export function writeDeclarations(entries: Readonly<Record<string, string>>): void {
  const { config } = ts.readConfigFile('tsconfig.base.json', ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, '.');
  const emitOnly = { noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true };
  const program = ts.createProgram(Object.values(entries), {
    ...options,
    ...emitOnly,
    rootDir: 'packages',
    outDir: 'dist/types',
  });

  const { diagnostics } = program.emit(undefined, (path, text, _mark, _onError, [source] = []) => {
    // Under Node's own resolution, a consumer needs whole file names, and cannot find our packages by name.
    const isFolder = (specifier: string) => existsSync(join(dirname(source?.fileName ?? ''), specifier, 'index.ts'));
    const packages = relative(dirname(path), 'dist/types').replaceAll(sep, posix.sep);
    const portable = text
      // The build has put each header's text in the place of its file.
      .replace(
        /export \{ default as (\w+) \} from ["'][^"']*\.(?:cuh|h|cl|wgsl)["']/g,
        'export declare const $1: string',
      )
      .replace(
        /(?<=from ["']|import\(["'])\.[^"']*/g,
        (specifier) => `${specifier}${isFolder(specifier) ? '/index' : ''}.js`,
      )
      .replace(/(?<=from ["']|import\(["'])@kerngrad\/([^"']*)/g, `${packages}/$1/src/index.js`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, portable);
  });
  // A file with such an error is left out without a word.
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
  for (const [name, source] of Object.entries(entries)) {
    writeFileSync(`dist/${name}.d.ts`, `export * from '${source.replace(/^packages(.*)\.ts$/, '../types$1.js')}';\n`);
  }
}
