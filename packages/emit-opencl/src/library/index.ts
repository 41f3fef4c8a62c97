// Each paragraph of the files beside this one defines one name, in a form for each choice of its placeholders.
import arithmetic from './arithmetic.cl';
import atomics from './atomics.cl';
import narrow from './narrow.cl';
import special from './special.cl';

type Choice = Readonly<Record<string, string>>;

const SCALARS = 'bool char uchar short ushort int uint long ulong float double float16_bits bfloat16_bits'.split(' ');

/** The placeholders of one row change together. `$` ends the name of a function, or a literal, as C does for floats. */
const PLACEHOLDERS: readonly (readonly Choice[])[] = [
  [
    { REAL: 'float', $: 'f', BITS: 'uint', ATOMIC: 'atomic' },
    { REAL: 'double', $: '', BITS: 'ulong', ATOMIC: 'atom' },
  ],
  [{ SPACE: 'global' }, { SPACE: 'local' }],
  [{ NARROW: 'float16' }, { NARROW: 'bfloat16' }],
  [{ WORD: 'uint' }, { WORD: 'ulong' }],
  SCALARS.map((SCALAR) => ({ SCALAR })),
];

const applied = (text: string, choice: Choice) =>
  Object.entries(choice).reduce((sofar, [word, value]) => sofar.replaceAll(word, value), text);

const formsOf = (paragraph: string): string[] =>
  PLACEHOLDERS.reduce(
    (forms, choices) => [...new Set(forms.flatMap((form) => choices.map((choice) => applied(form, choice))))],
    [paragraph],
  );

const codeOf = (text: string) => text.replace(/\/\/.*/g, '');

const nameOf = (text: string) => /^static .*?(\w+)\(|^typedef .*\b(\w+);/m.exec(text)?.slice(1).join('');

const DEFINITIONS = new Map(
  [narrow, arithmetic, special, atomics]
    .flatMap((file) => file.trim().split('\n\n'))
    .flatMap(formsOf)
    .map((text) => [nameOf(text), text]),
);

export const isInLibrary = (name: string): boolean => DEFINITIONS.has(name);

/** The definitions that the code needs, each after those that it needs itself. */
export function libraryFor(code: string): string[] {
  const seen = new Set<string>();
  const needed = (text: string): string[] =>
    (codeOf(text).match(/\w+/g) ?? []).flatMap((word) => {
      const definition = seen.has(word) ? undefined : DEFINITIONS.get(word);
      seen.add(word);
      return definition === undefined ? [] : [...needed(definition), definition];
    });
  return needed(code);
}
