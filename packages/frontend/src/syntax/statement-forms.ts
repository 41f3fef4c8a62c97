// Some statements have two forms that differ only near their ends. A token type tells the parser early which one comes.
import { CudaParser } from '../generated/CudaParser';
import type { Token } from '../preprocess';
import { MODIFIERS, isCloser, isOpener, skipBrackets, textAt } from './tokens';

/** Whether the bracket at `start` holds `mark`, outside any inner brackets. */
function holds(tokens: readonly Token[], start: number, mark: string): boolean {
  let i = start + 1;
  while (i < tokens.length && !isCloser(textAt(tokens, i)) && textAt(tokens, i) !== mark)
    i = isOpener(textAt(tokens, i)) ? skipBrackets(tokens, i) : i + 1;
  return textAt(tokens, i) === mark;
}

/** The type of a token that begins a rarer form. */
export function formAt(tokens: readonly Token[], start: number): number | undefined {
  if (tokens[start]?.kind === 'pragma' && textAt(tokens, start + 1) === '}') return CudaParser.LastPragma;
  if (textAt(tokens, start) !== '(') return undefined;
  const keyword = textAt(tokens, start - (MODIFIERS.has(textAt(tokens, start - 1)) ? 2 : 1));
  if ((keyword === 'if' || keyword === 'switch') && holds(tokens, start, ';')) return CudaParser.InitHead;
  if (keyword === 'for' && !holds(tokens, start, ';') && holds(tokens, start, ':')) return CudaParser.RangeHead;
  return undefined;
}
