// `NDEBUG` drops the argument of `assert`, which matters only where evaluating it changes something.
import { at, type Assumption } from '@kerngrad/ir';
import type { Preprocessed, Token } from '../preprocess';
import type { Chunk } from '../syntax/split';
import { skipBrackets, joinTokens, textAt } from '../syntax/tokens';

const CHANGES = /^(\+\+|--|([-+*/%&|^]|<<|>>)?=|atomic[A-Z]\w*|curand\w*)$/;

/** Whether a function has a pointer or a reference among its parameters that is not to `const`. */
function mayWrite({ tokens, nameIndex }: Chunk): boolean {
  const parameters = nameIndex === undefined ? [] : joinTokens(tokens.slice(nameIndex)).split(',');
  return parameters.some((parameter) => /[*&[]/.test(parameter) && !/\bconst\b/.test(parameter));
}

/** `reached` are the tokens of the reached code, and `declarations` all of the file's. */
export function assertAssumptions(
  { tokens, trace }: Preprocessed,
  reached: readonly Token[],
  declarations: readonly Chunk[],
): Assumption[] {
  const writers = new Set(declarations.filter(mayWrite).flatMap(({ names }) => names.map(({ name }) => name)));
  const hasEffect = (argument: readonly Token[]) =>
    argument.some(({ text }) => CHANGES.test(text) || writers.has(text));
  const isDisabled = trace.finalBinding('NDEBUG').macro !== undefined;
  const kept = reached.flatMap(({ text }, i) =>
    text === 'assert' && textAt(reached, i + 1) === '(' ? [reached.slice(i, skipBrackets(reached, i + 1))] : [],
  );
  const dropped = trace.droppedAsserts
    .filter(({ argument, position }) => hasEffect(argument) && reached.includes(at(tokens, position)))
    .map(({ argument }) => argument);
  const first = (isDisabled ? dropped : kept).find(hasEffect)?.[0];
  if (!first) return [];
  const test = (isDefined: boolean) => `${isDefined ? '' : '!'}defined(NDEBUG)`;
  return [
    {
      kind: 'condition',
      expression: test(isDisabled),
      opposite: test(!isDisabled),
      location: first.location,
      isDeviceOnly: false,
    },
  ];
}
