import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type Precision = 'float' | 'double';
export const PRECISIONS = ['float', 'double'] as const;

/** `@` stands for the `f` of a float function. */
export const spelled = (call: string, type: Precision) => call.replaceAll('@', type === 'float' ? 'f' : '');

/** Builds a C++ program and returns what it prints. */
export function run(program: string, input = ''): string {
  const folder = mkdtempSync(join(tmpdir(), 'kerngrad-rules-'));
  try {
    execFileSync('g++', ['-std=c++17', '-w', '-xc++', '-', '-o', join(folder, 'probes')], { input: program });
    return execFileSync(join(folder, 'probes'), { encoding: 'utf8', input });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
