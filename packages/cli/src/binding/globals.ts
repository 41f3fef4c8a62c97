import { DEREFERENCE, calleesFirst, memoryOf } from '@kerngrad/analysis';
import type { SourceFile } from '@kerngrad/frontend';
import { leavesOf, refuse, type Func, type GlobalVariable, type Location, type Module } from '@kerngrad/ir';

/** A global that a kernel reads. A binding has its own copy, and runs none of the source's host code. */
export interface GlobalUse {
  readonly global: GlobalVariable;
  readonly location: Location;
  /** It holds numbers that the kernel leaves alone. */
  readonly isSettable: boolean;
  /** Only host code would give it its values. */
  readonly isUnset: boolean;
}

/** The names that the host code hands to the runtime as symbols to set. */
const symbolsSetIn = (files: readonly SourceFile[]): string[] =>
  files.flatMap(({ text }) =>
    [...text.matchAll(/\b(?:cudaMemcpyToSymbol\w*\s*\(|cudaGetSymbolAddress\s*\([^,]*,)([^,;]*)/g)].flatMap(
      ([, symbol]) => symbol?.match(/\w+/g) ?? [],
    ),
  );

export function globalsReadBy(module: Module, kernel: Func, files: readonly SourceFile[]): GlobalUse[] {
  const accesses = calleesFirst(module, [kernel])
    .flatMap((func) => memoryOf(module, func).accessesIn(func.body))
    .filter(({ place }) => place.root.space === 'global');
  const symbols = symbolsSetIn(files);
  return module.globals.flatMap((global) => {
    const own = accesses.filter(({ place }) => place.root.name === global.name);
    const read = own.find(({ reads }) => reads);
    if (!read) return [];
    const setsItself = own.some(({ writes, place }) => writes && !place.path.includes(DEREFERENCE));
    const isSetByHost = symbols.includes(global.name.replace(/.*::/, ''));
    return {
      global,
      location: read.op.location,
      isSettable: !setsItself && leavesOf(global.type).every(({ type }) => type.kind === 'scalar'),
      isUnset: isSetByHost || !(global.isInitialized || setsItself),
    };
  });
}

export function refuseUnset(uses: readonly GlobalUse[]): void {
  const unset = uses.find(({ isUnset }) => isUnset);
  if (!unset) return;
  refuse(
    unset.location,
    `a binding cannot set the global '${unset.global.name}'`,
    'Pass it as a parameter, or give it its values where it is declared.',
  );
}
