import { invariant } from '@kerngrad/ir';
import { preprocess, type Token } from '../preprocess';
import { PRELUDE_FILE } from '../semantics/classes';
import { memoize } from '../semantics/lazily';
import { split } from '../syntax/split';
import array from './include/array.cuh';
import complex from './include/complex.cuh';
import cubReduce from './include/cub_reduce.cuh';
import cubScan from './include/cub_scan.cuh';
import cubTransfer from './include/cub_transfer.cuh';
import maximum from './include/maximum.cuh';
import narrowPair from './include/narrow_pair.cuh';
import narrowScalar from './include/narrow_scalar.cuh';
import torchFloat from './include/torch_float.cuh';
import typeTraits from './include/type_traits.cuh';
import { wordsOf, type Library } from './library';

/** The files that a library may include. */
const PARTS: Readonly<Record<string, string>> = {
  'array.cuh': array,
  'complex.cuh': complex,
  'cub_reduce.cuh': cubReduce,
  'cub_scan.cuh': cubScan,
  'cub_transfer.cuh': cubTransfer,
  'maximum.cuh': maximum,
  'narrow_pair.cuh': narrowPair,
  'narrow_scalar.cuh': narrowScalar,
  'torch_float.cuh': torchFloat,
  'type_traits.cuh': typeTraits,
};

/** All of the prelude is in one file, as far as the rest of the front end can tell. */
const inPrelude = (token: Token): Token =>
  token.location.file === PRELUDE_FILE ? token : { ...token, location: { ...token.location, file: PRELUDE_FILE } };

/** A library's declarations, and the words by which it calls for other libraries. */
export const readLibrary = memoize(({ source }: Library) => {
  const readFile = (path: string) => PARTS[path];
  const { tokens, missingHeaders } = preprocess({ path: PRELUDE_FILE, text: source }, { readFile });
  invariant(missingHeaders.length === 0, `the prelude has no part '${missingHeaders[0]?.name}'`);
  return { pieces: split(tokens.map(inPrelude)), words: [...wordsOf(tokens)] };
});
