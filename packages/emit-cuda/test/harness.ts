import {
  createBuilder,
  valueParameter,
  verifyModule,
  type Builder,
  type Func,
  type Module,
  type Operand,
  type Value,
} from '@kerngrad/ir';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { emitCuda } from '../src';

const location = { file: 'test.cu', line: 1, column: 1 };

export function func(
  name: string,
  params: readonly Value[],
  fill: (b: Builder) => readonly Operand[] | undefined,
): Func {
  const b = createBuilder(location);
  const body = b.region(() => fill(b));
  return { id: name, name, namespace: [], kind: 'device', params: params.map(valueParameter), body, location };
}

/** Prints `published` as public companions, each of a primal with the same parameters. */
export function emit(published: readonly Func[], others: readonly Func[] = [], reservedNames: string[] = []): string {
  const primals = published.map((each) => ({ ...each, id: `primal ${each.id}`, body: { ops: [], yields: [] } }));
  const companions = published.map((each) => ({
    ...each,
    companion: { mode: 'forward', primal: `primal ${each.id}`, public: true } as const,
  }));
  const module: Module = { functions: [...primals, ...companions, ...others], entries: [], globals: [], reservedNames };
  verifyModule(module);
  return emitCuda(module, { sourceName: 'test.cu' });
}

function inDirectory<T>(files: Readonly<Record<string, string>>, work: (directory: string) => T): T {
  const directory = mkdtempSync(join(tmpdir(), 'kerngrad-emit-'));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
    return work(directory);
  } finally {
    rmSync(directory, { recursive: true });
  }
}

const BUILT_INS = `#include <cstdio>
#include <cstdlib>
#include <cstring>
#define __device__
#define __host__
#define __align__(n) __attribute__((aligned(n)))
inline void __trap() { fflush(stdout); _Exit(0); }
`;

/** Builds a program with g++, where any warning is an error, and gives the lines that it prints. */
export function runOnHost(code: string, main: string, flags: readonly string[] = []): string[] {
  return inDirectory({ 'main.cpp': `${BUILT_INS}${code}\nint main() {\n${main}\n}\n` }, (cwd) => {
    execFileSync('g++', ['-std=c++17', '-Wall', '-Werror', '-Wshadow', ...flags, 'main.cpp', '-o', 'main'], {
      cwd,
      stdio: 'pipe',
    });
    return execFileSync(join(cwd, 'main'), { encoding: 'utf8', timeout: 20_000 }).trimEnd().split('\n');
  });
}
