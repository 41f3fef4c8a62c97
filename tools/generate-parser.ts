// Regenerates the committed parser from grammars/Cuda.g4, which needs Java. With --check, fails if it would change.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tabulatePredictions } from './tabulate-predictions';

const root = fileURLToPath(new URL('..', import.meta.url));
const GRAMMAR = 'grammars/Cuda.g4';
const FOLDER = 'packages/frontend/src/generated';
const NOTICE = `// Generated from ${GRAMMAR} by tools/generate-parser.ts. Do not edit.`;

/** These lines read the whole automaton at the start. The front end's `Predictor` reads it only when it must. */
const EAGER = /^ *(this\.interpreter = new|private static readonly decisionsToDFA) .*\n/gm;

/** The parser alone: tokens come from the preprocessor, so the lexer that ANTLR also writes is left behind. */
function generate(): string {
  const folder = mkdtempSync(join(tmpdir(), 'kerngrad-parser-'));
  try {
    const flags = ['-Dlanguage=TypeScript', '-no-listener', '-no-visitor', '-Xexact-output-dir', '-o', folder];
    execFileSync(join(root, 'node_modules/.bin/antlr4ng'), [...flags, GRAMMAR], { cwd: root, stdio: 'inherit' });
    const code = readFileSync(join(folder, 'CudaParser.ts'), 'utf8');
    return code.replace(/^.*/, NOTICE).replace(EAGER, '');
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function save(name: string, text: string): void {
  const path = join(root, FOLDER, name);
  if (!process.argv.includes('--check')) {
    writeFileSync(path, text);
  } else if (text !== readFileSync(path, 'utf8')) {
    console.error(`${FOLDER}/${name} does not match ${GRAMMAR}: run "npx tsx tools/generate-parser.ts".`);
    process.exitCode = 1;
  }
}

const parser = generate();
save('CudaParser.ts', parser);
const { CudaParser } = await import('../packages/frontend/src/generated/CudaParser');
const decisions = Array.from(parser.matchAll(/adaptivePredict\(this\.tokenStream, (\d+)/g), (match) =>
  Number(match[1]),
);
save('predictions.ts', `${NOTICE}\n${tabulatePredictions(CudaParser._ATN, decisions)}`);
