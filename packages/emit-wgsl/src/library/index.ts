// The fixed WGSL. An output gets only the declarations that it uses.
import { closure } from '@kerngrad/analysis';
import { at, lookup } from '@kerngrad/ir';
import atomics from './atomics.wgsl';
import derivatives from './derivatives.wgsl';
import exponentials from './exponentials.wgsl';
import floats from './floats.wgsl';
import integers from './integers.wgsl';
import launch from './launch.wgsl';
import special from './special.wgsl';
import trigonometry from './trigonometry.wgsl';

/** By name. Blank lines part them. */
const declarationsIn = (...files: string[]): ReadonlyMap<string, string> =>
  new Map(
    files
      .flatMap((file) => file.trim().split('\n\n'))
      .map((text) => [at(/^(?:fn|struct) (\w+)/m.exec(text) ?? [], 1), text]),
  );

const LIBRARY = declarationsIn(derivatives, floats, exponentials, trigonometry, special, integers);
const FOR_ARRAYS = declarationsIn(atomics);

/** What every output starts with. */
export const LAUNCH = launch.trim();

export const isInLibrary = (name: string): boolean => LIBRARY.has(name);

/** Each is only ever called. */
const namesIn = (code: string) => (code.replace(/\/\/.*/g, '').match(/\w+(?=\()/g) ?? []).filter(isInLibrary);

/** The declarations that some code needs, in the library's order. */
export function libraryFor(code: string): string[] {
  const needed = closure(namesIn(code), (name) => namesIn(lookup(LIBRARY, name)));
  return [...LIBRARY].flatMap(([name, text]) => (needed.has(name) ? text : []));
}

export type ArrayFunction = 'add_to' | 'compare_exchange';

/** A function can take no pointer into a buffer, so each array gets its own. */
export const functionForArray = (kind: ArrayFunction, parts: { name: string; cell: string; word: string }): string =>
  lookup(FOR_ARRAYS, `${kind}_ARRAY`).replace(/\w+_ARRAY|CELL|WORD/g, (hole) =>
    hole === 'CELL' ? parts.cell : hole === 'WORD' ? parts.word : parts.name,
  );
