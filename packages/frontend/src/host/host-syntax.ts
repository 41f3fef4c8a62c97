// The grammar is that of device code. What only host code has is put in terms of calls, for the analysis alone.
import { at } from '@kerngrad/ir';
import type { Token } from '../preprocess';
import { BUILTIN_TYPES, isIdentifierAt, isOpener, skipAngles, skipBrackets, textAt } from '../syntax/tokens';

/** `k<<<g, b>>>(x)` is `k(LAUNCH(g, b), x)`. */
export const LAUNCH = 'kerngrad launch';
/** `new T[n]` is `NEW((T*)0, n)`, and `new T(x)` is `NEW(T(x))`. */
export const NEW = 'kerngrad new';
/** `delete p` is `DELETE = p`, and likewise for `throw`. */
export const DELETE = 'kerngrad delete';
export const THROW = 'kerngrad throw';

export const startsLaunch = (tokens: readonly Token[], index: number): boolean =>
  textAt(tokens, index) === '<<' && textAt(tokens, index + 1) === '<' && textAt(tokens, index - 1) !== 'operator';

/** Where the `>>>` of a launch starts, and where the bracket of its arguments is. */
export function endOfLaunch(tokens: readonly Token[], start: number): { closer: number; bracket: number } {
  for (let i = start + 2; i < tokens.length; i = isOpener(textAt(tokens, i)) ? skipBrackets(tokens, i) : i + 1) {
    for (const length of [2, 3]) {
      const spelled = tokens.slice(i, i + length + 1).map(({ text }) => text);
      if (spelled.join('') === '>>>(') return { closer: i, bracket: i + length };
    }
  }
  return { closer: tokens.length, bracket: tokens.length };
}

function endOfNewType(tokens: readonly Token[], start: number): number {
  let i = start;
  while (isIdentifierAt(tokens, i) || /^(::|\*)$/.test(textAt(tokens, i))) {
    const hasArguments = textAt(tokens, i + 1) === '<' && !BUILTIN_TYPES.has(textAt(tokens, i));
    i = (hasArguments ? skipAngles(tokens, i + 1) : undefined) ?? i + 1;
  }
  return i;
}

export function inDeviceGrammar(tokens: readonly Token[]): Token[] {
  const result: Token[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const token = at(tokens, i);
    const add = (...texts: string[]) => {
      for (const text of texts) {
        const kind = /^\d/.test(text) ? 'number' : /^\w/.test(text) ? 'identifier' : 'punctuator';
        result.push({ ...token, kind, text });
      }
    };
    const addRange = (start: number, end: number) => result.push(...inDeviceGrammar(tokens.slice(start, end)));
    const next = textAt(tokens, i + 1);
    if (token.kind === 'string' || token.kind === 'char') {
      result.push(token);
    } else if (startsLaunch(tokens, i)) {
      const { closer, bracket } = endOfLaunch(tokens, i);
      add('(', LAUNCH, '(');
      addRange(i + 2, closer);
      add(')', ...(textAt(tokens, bracket + 1) === ')' ? [] : [',']));
      i = bracket;
    } else if (token.text === 'new' && isIdentifierAt(tokens, i + 1)) {
      const end = endOfNewType(tokens, i + 1);
      const after = isOpener(textAt(tokens, end)) ? skipBrackets(tokens, end) : end;
      add(NEW, '(');
      if (textAt(tokens, end) === '[') {
        add('(');
        addRange(i + 1, end);
        add('*', ')', '0', ',');
        addRange(end + 1, after - 1);
        i = (textAt(tokens, after + 1) === ')' && textAt(tokens, after) === '(' ? after + 2 : after) - 1;
      } else {
        addRange(i + 1, after);
        if (after === end) add('(', ')');
        i = after - 1;
      }
      add(')');
    } else if (token.text === 'delete' && next !== ';') {
      add(DELETE, '=');
      if (next === '[') i += 2;
    } else if (token.text === 'throw') {
      add(...(next === ';' ? ['0'] : [THROW, '=']));
    } else if (token.text === 'catch') {
      add('if', '(', '0', ')');
      i = skipBrackets(tokens, i + 1) - 1;
    } else if (token.text === 'try') {
      add('if', '(', '0', ')');
    } else {
      result.push(token);
    }
  }
  return result;
}
