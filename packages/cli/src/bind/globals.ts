import { DEREFERENCE, calleesFirst, memoryOf } from '@kerngrad/analysis';
import type { SourceFile } from '@kerngrad/frontend';
import { refuse, type Func, type Module } from '@kerngrad/ir';

/** The names that the host code hands to the runtime as symbols to set. */
const symbolsSetIn = (files: readonly SourceFile[]): string[] =>
  files.flatMap(({ text }) =>
    [...text.matchAll(/\b(?:cudaMemcpyToSymbol\w*\s*\(|cudaGetSymbolAddress\s*\([^,]*,)([^,;]*)/g)].flatMap(
      ([, symbol]) => symbol?.match(/\w+/g) ?? [],
    ),
  );

/** A binding has its own copy of each global and runs no host code, so it must not read one that the host sets. */
export function refuseUnsetGlobals(module: Module, kernel: Func, files: readonly SourceFile[]): void {
  const accesses = calleesFirst(module, [kernel])
    .flatMap((func) => memoryOf(module, func).accessesIn(func.body))
    .filter(({ place }) => place.root.space === 'global');
  const symbols = symbolsSetIn(files);
  for (const { name, isInitialized } of module.globals) {
    const own = accesses.filter(({ place }) => place.root.name === name);
    const read = own.find(({ reads }) => reads);
    const setsItself = own.some(({ writes, place }) => writes && !place.path.includes(DEREFERENCE));
    const isSetByHost = symbols.includes(name.replace(/.*::/, ''));
    if (read && (isSetByHost || !(isInitialized || setsItself)))
      refuse(
        read.op.location,
        `a binding cannot set the global '${name}'`,
        'Pass it as a parameter, or give it its values where it is declared.',
      );
  }
}
