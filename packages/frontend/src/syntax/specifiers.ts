// `override` and `final` are keywords only after a method's parameters or a class's name. Elsewhere they are names.
import type { Token } from '../preprocess';
import { ATTRIBUTES, CLASS_KEYS, isCloser, isOpener, textAt, words } from './tokens';

const SPECIFIERS = words('override final');
const QUALIFIERS = words('const volatile & && noexcept () override final');
const STATEMENTS = words('if while for switch return else do case');

/** The words of the declaration or the statement before `end`, with `()` for all that is in brackets. None inside brackets. */
function wordsBefore(tokens: readonly Token[], end: number): string[] {
  const found: string[] = [];
  for (let i = end - 1, depth = 0; i >= 0; i--) {
    const text = textAt(tokens, i);
    if (depth === 0 && (text === ';' || text === '{' || text === '}')) break;
    if (isOpener(text) && depth === 0) return [];
    if (isOpener(text)) depth--;
    else if (isCloser(text) && depth++ === 0) found.unshift(text === ')' ? '()' : '[]');
    else if (depth === 0) found.unshift(text);
  }
  return found;
}

function endsMethodHead(before: readonly string[]): boolean {
  const isAssignment = (text: string, i: number) => text.endsWith('=') && before[i - 1] !== 'operator';
  if (before.some((text, i) => STATEMENTS.has(text) || isAssignment(text, i))) return false;
  const parameters = before.findIndex((text, i) => text === '()' && i > 0 && !ATTRIBUTES.has(before[i - 1] ?? ''));
  const rest = before.slice(parameters + 1);
  const arrow = rest.indexOf('->');
  if (parameters < 0 || /^(->|\.|::)$/.test(rest.at(-1) ?? '')) return false;
  return rest.slice(0, arrow < 0 ? undefined : arrow).every((text) => QUALIFIERS.has(text));
}

export function isSpecifier(tokens: readonly Token[], index: number): boolean {
  const next = textAt(tokens, index + 1);
  if (!SPECIFIERS.has(textAt(tokens, index)) || !(SPECIFIERS.has(next) || /^[{;=:]?$/.test(next))) return false;
  const before = wordsBefore(tokens, index);
  const namesClass = /^[{:]$/.test(next) && before.slice(0, -1).some((text) => CLASS_KEYS.has(text));
  return namesClass || endsMethodHead(before);
}
