import { createRequire } from 'node:module';
import { usageError } from '@kerngrad/ir';

/** Loads a package that only some targets need, and that is therefore no dependency of ours. */
export function loadOptional(name: string, purpose: string, version: string): unknown {
  try {
    return createRequire(import.meta.url)(name);
  } catch (error) {
    const [reason] = (error instanceof Error ? error.message : String(error)).split('\n');
    return usageError(
      `cannot load ${name}, which ${purpose}: ${reason}`,
      `Run 'npm install ${name}@${version}' where kerngrad is installed.`,
    );
  }
}
