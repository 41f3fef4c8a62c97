import { CompileError, misuse, verifyModule, type Module } from '@kerngrad/ir';
import { freeze } from 'immer';
import type { Pass, PassContext } from './pass';

export interface PassRun {
  readonly pass: Pass;
  /** What the pass returned. */
  readonly module: Module;
  readonly milliseconds: number;
}

export interface DriverOptions {
  /** Verify and freeze the IR between passes, so that a pass that breaks or mutates it is named. */
  readonly verify?: boolean | undefined;
  readonly afterPass?: ((run: PassRun) => void) | undefined;
}

type Stage = Pick<Pass, 'name' | 'needs' | 'provides'>;

/** Stops unless every pass comes after the one that provides each thing it needs. */
export function checkOrder(passes: readonly Stage[], known: readonly Stage[] = passes): void {
  const provided = new Set<string>();
  for (const pass of passes) {
    const missing = pass.needs?.find((need) => !provided.has(need));
    if (missing !== undefined) {
      const providers = new Set(known.filter(({ provides }) => provides?.includes(missing)).map(({ name }) => name));
      misuse(
        `pass '${pass.name}' needs '${missing}', which no earlier pass provides`,
        providers.size ? `put '${[...providers].join("' or '")}' before it` : 'add a pass that provides it',
      );
    }
    for (const property of pass.provides ?? []) {
      if (provided.has(property))
        misuse(`pass '${pass.name}' provides '${property}' a second time`, 'remove one of the two');
      provided.add(property);
    }
  }
}

function blaming<T>(culprit: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof CompileError) throw cause;
    throw new Error(`${culprit}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}

function verified(module: Module): Module {
  verifyModule(module);
  return freeze(module, true);
}

export function runPipeline(
  input: Module,
  passes: readonly Pass[],
  context: PassContext,
  { verify, afterPass }: DriverOptions = {},
): Module {
  checkOrder(passes);
  let module = verify ? blaming('before the first pass', () => verified(input)) : input;
  for (const pass of passes) {
    const start = performance.now();
    module = blaming(`in pass '${pass.name}'`, () => pass.run(module, context));
    afterPass?.({ pass, module, milliseconds: performance.now() - start });
    if (verify) blaming(`after pass '${pass.name}'`, () => verified(module));
  }
  return module;
}
