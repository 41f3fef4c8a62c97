import type { Mode } from '@kerngrad/ir';

export const MODES = {
  both: ['forward', 'reverse'],
  forward: ['forward'],
  reverse: ['reverse'],
} as const satisfies Record<string, readonly Mode[]>;

/** In the order in which `kerngrad.config.*` is looked for. */
export const CONFIG_EXTENSIONS: readonly string[] = ['.ts', '.mts', '.js', '.mjs', '.cjs', '.json'];
