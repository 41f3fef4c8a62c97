import { optimize, parseListing, type PipelineOptions } from '@kerngrad/compiler';
import { CompileError, printModule, type Diagnostic } from '@kerngrad/ir';
import { AssertionError } from 'node:assert';
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readText } from './files';

export interface CheckPassOptions extends Pick<PipelineOptions, 'plugins'> {
  /** Writes what the pass gives into the file. By default, whether `KERNGRAD_UPDATE` is 1. */
  readonly update?: boolean | undefined;
}

const DIVIDER = /^\/\/ -+ after (\S+)\n/m;

const asComment = ({ severity, message }: Diagnostic) => `// ${severity}: ${message.replaceAll('\n', ' ')}\n`;

/** The pass's diagnostics as comments, and then its IR unless it stopped. */
function outcomeOf(path: string, text: string, pass: string, { plugins }: CheckPassOptions): string {
  const comments = new Set<string>();
  const warn = (diagnostic: Diagnostic) => void comments.add(asComment(diagnostic));
  try {
    const result = optimize({ path, text }, { plugins, run: [pass], emit: 'brief', warn });
    return [...comments, result].join('');
  } catch (error) {
    if (!(error instanceof CompileError) || error.failure !== 'unsupported') throw error;
    return [...comments, ...error.diagnostics.map(asComment)].join('');
  }
}

function listingOf(path: string, text: string): string {
  try {
    return printModule(parseListing({ path, text }).module, { brief: true });
  } catch (error) {
    const place = error instanceof CompileError ? error.diagnostics[0]?.location : undefined;
    if (!place) throw error;
    throw new Error(`${path}:${place.line}:${place.column}: ${(error as CompileError).message}`, { cause: error });
  }
}

/** A pass that does nothing may still move the module to its next stage. */
const withoutHeader = (text: string) => text.replace(/^module <[^]*?>\n\n/, '');

/**
 * Tests one pass against a file that holds IR, the line `// ---- after NAME`, and what that pass makes of it.
 * It throws if the pass gives anything else, and also if it changes nothing and reports nothing.
 */
export function checkPass(file: string | URL, options: CheckPassOptions = {}): void {
  const path = file instanceof URL ? fileURLToPath(file) : file;
  const text = readText(path).replaceAll('\r\n', '\n');
  const divider = DIVIDER.exec(`${text}\n`);
  if (!divider) throw new Error(`${path} has no line '// ---- after NAME', with the name of the pass`);
  const [line, pass = ''] = divider;
  const before = text.slice(0, divider.index);
  const expected = text.slice(divider.index + line.length).trim();

  const unchanged = listingOf(path, before);
  // Messages that name the file must not depend on where it lies.
  const actual = outcomeOf(`${basename(path, '.kir')}.kir`, before, pass, options);
  if (withoutHeader(actual) === withoutHeader(unchanged))
    throw new Error(`${path} shows nothing: '${pass}' changes nothing in it, and refuses nothing`);
  if (actual.trim() === expected) return;
  if (options.update ?? process.env.KERNGRAD_UPDATE === '1') return writeFileSync(path, `${before}${line}\n${actual}`);
  const message = `'${pass}' does not give what ${path} expects. If this is right, run with KERNGRAD_UPDATE=1:\n\n${actual}`;
  throw new AssertionError({ message, actual: actual.trim(), expected, operator: 'strictEqual' });
}
