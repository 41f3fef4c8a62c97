// The fixed WGSL. An output gets only the declarations that it uses.
import { closure } from '@kerngrad/analysis';
import { at, lookup } from '@kerngrad/ir';
import atomics from './atomics.wgsl';
import derivatives from './derivatives.wgsl';
import exponentials from './exponentials.wgsl';
import floats from './floats.wgsl';
import integers from './integers.wgsl';
import launch from './launch.wgsl';
import singleLanes from './single-lanes.wgsl';
import special from './special.wgsl';
import subgroups from './subgroups.wgsl';
import trigonometry from './trigonometry.wgsl';

/** By name. Blank lines part them. */
const declarationsIn = (...files: string[]): ReadonlyMap<string, string> =>
  new Map(
    files
      .flatMap((file) => file.trim().split('\n\n'))
      .map((text) => [at(/^(?:fn|struct|var<private>) (\w+)/m.exec(text) ?? [], 1), text]),
  );

const LIBRARY = declarationsIn(derivatives, floats, exponentials, trigonometry, special, integers);
const SUBGROUPS = declarationsIn(subgroups);
const SINGLE_LANES = declarationsIn(singleLanes);
const FOR_ARRAYS = declarationsIn(atomics);

/** What every output starts with. */
export const LAUNCH = launch.trim();

export const isInLibrary = (name: string): boolean => LIBRARY.has(name);
export const isOnLanes = (name: string): boolean => SUBGROUPS.has(name);

/** The declarations that some code needs, in their own order. Each is only ever called, apart from two variables. */
function neededBy(code: string, declarations: ReadonlyMap<string, string>): string[] {
  const namesIn = (text: string) =>
    (text.replace(/\/\/ .*/g, '').match(/\w+(?=\()|\b(?:own_lane|stray_lanes)/g) ?? []).filter((name) =>
      declarations.has(name),
    );
  const needed = closure(namesIn(code), (name) => namesIn(lookup(declarations, name)));
  return [...declarations].flatMap(([name, text]) => (needed.has(name) ? text : []));
}

export const libraryFor = (code: string): string[] => neededBy(code, LIBRARY);

export const lanesFor = (code: string) => ({
  withSubgroups: neededBy(code, SUBGROUPS),
  alone: neededBy(code, SINGLE_LANES),
});

export type ArrayFunction = 'add_to' | 'fetch_add' | 'compare_exchange';

/** A function can take no pointer into a buffer, so each array gets its own. */
export const functionForArray = (kind: ArrayFunction, parts: { name: string; cell: string; word: string }): string =>
  lookup(FOR_ARRAYS, `${kind}_ARRAY`).replace(/\w+_ARRAY|CELL|WORD/g, (hole) =>
    hole === 'CELL' ? parts.cell : hole === 'WORD' ? parts.word : parts.name,
  );
