// Regenerates the committed parser from grammars/Cuda.g4, which needs Java. With --check, fails if it would change.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const GRAMMAR = 'grammars/Cuda.g4';
const PARSER = 'packages/frontend/src/generated/CudaParser.ts';

/** The parser alone: tokens come from the preprocessor, so the lexer that ANTLR also writes is left behind. */
function generate(): string {
  const folder = mkdtempSync(join(tmpdir(), 'kerngrad-parser-'));
  try {
    const flags = ['-Dlanguage=TypeScript', '-no-listener', '-no-visitor', '-Xexact-output-dir', '-o', folder];
    execFileSync(join(root, 'node_modules/.bin/antlr4ng'), [...flags, GRAMMAR], { cwd: root, stdio: 'inherit' });
    const code = readFileSync(join(folder, 'CudaParser.ts'), 'utf8');
    return code.replace(/^.*/, `// Generated from ${GRAMMAR} by tools/generate-parser.ts. Do not edit.`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const parser = generate();
if (!process.argv.includes('--check')) {
  writeFileSync(join(root, PARSER), parser);
} else if (parser !== readFileSync(join(root, PARSER), 'utf8')) {
  console.error(`${PARSER} does not match ${GRAMMAR}: run "npx tsx tools/generate-parser.ts".`);
  process.exitCode = 1;
}
