import { toIdentifier } from '@kerngrad/codegen';
import type { Support } from '@kerngrad/ir';

export const DYNAMIC_SHARED = 'kerngrad_dynamic_shared';

/** Lets several outputs in one translation unit hold the same text. */
export const guarded = (key: string, text: string): string => {
  const macro = toIdentifier(`KERNGRAD_${key}`);
  return `#ifndef ${macro}\n#define ${macro}\n${text}\n#endif`;
};

export const printSupport = ({ name, code }: Support): string => guarded(`HAS_${name}`, code.trim());

const codeOf = (texts: readonly string[]): string => texts.join('\n').replace(/"(?:\\.|[^"\\\n])*"|\/\/.*/g, '');

/** Every name in our helpers, but those that they only call, which stay the source's choice. */
export const NAMES_IN_HELPERS = /\b[A-Za-z]\w*\b(?!\(|::)|(?<=__device__ [^(\n]*)\b[A-Za-z]\w*(?=\()/g;

export const NAMES_OF_HELPERS = /(?<=\bkerngrad::)\w+/g;

/** Keeps the source's macros, such as `#define T 256`, away from the names that `pattern` finds. */
export function hiddenFromMacros(
  texts: readonly string[],
  pattern: RegExp,
  sourceNames: ReadonlySet<string>,
): string[] {
  const names = [...new Set(codeOf(texts).match(pattern))].filter(
    // A source may include an earlier output, whose guards must go on guarding.
    (name) => sourceNames.has(name) && !name.startsWith('KERNGRAD_'),
  );
  if (names.length === 0) return [...texts];
  const forEach = (lines: (name: string) => string) => names.map(lines).join('\n');
  return [
    forEach((name) => `#pragma push_macro("${name}")\n#undef ${name}`),
    ...texts,
    forEach((name) => `#pragma pop_macro("${name}")`),
  ];
}
