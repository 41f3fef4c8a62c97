// Writes conditions and macros so that they can be tested after the source, where some names have changed.
import type { Binding, Condition, Macro, Token, Trace } from '../preprocess';
import {
  HEADER_QUERIES,
  createExpander,
  createMacroState,
  expandAll,
  isDefined,
  sourceOf,
  tokenize,
} from '../preprocess';
import { orNothing } from '../semantics/lazily';
import { joinTokens } from '../syntax/tokens';

export interface Restated {
  readonly expression: string;
  /** What it has been written without. */
  readonly replaced: readonly Binding[];
}

/** `isVisible` tells whether the output can still ask for a name, and `seesHeaders` whether it can for a header. */
export function restateCondition(
  { expression, bindings, headers }: Condition,
  isVisible: (binding: Binding) => boolean,
  seesHeaders: boolean,
): Restated {
  const all = [...bindings.values()];
  // A macro of the source's may hide the name that has changed.
  const replaced = all.every(isVisible) ? [] : all.filter((each) => each.origin === 'source' || !isVisible(each));
  const replacedNamed = (name: string | undefined) => replaced.find((each) => each.name === name);
  const input = createExpander(
    sourceOf(expression),
    createMacroState((name) => replacedNamed(name)?.macro),
  );
  const asked = [...headers];

  /** The name or the parentheses that come next. */
  function operand(): Token[] {
    const tokens: Token[] = [];
    let depth = 0;
    for (let token = input.nextUnexpanded(); token; token = depth > 0 ? input.nextUnexpanded() : undefined) {
      tokens.push(token);
      depth += Number(token.text === '(') - Number(token.text === ')');
    }
    return tokens;
  }

  function restate(token: Token): Token[] {
    const truth = (holds: boolean): Token[] => [{ ...token, kind: 'number', text: String(Number(holds)) }];
    if (token.text === 'defined') {
      const rest = operand();
      const binding = replacedNamed(rest.find(({ kind }) => kind === 'identifier')?.text);
      return binding ? truth(isDefined(binding)) : [token, ...rest];
    }
    if (HEADER_QUERIES.includes(token.text)) {
      const rest = operand();
      const header = asked.shift();
      // A quoted name may have been found beside the source, where the output does not look.
      const isAskable = seesHeaders && token.text === '__has_include' && !(header?.isFound && !header.system);
      return isAskable || !header ? [token, ...rest] : truth(header.exists);
    }
    if (!replacedNamed(token.text)) return [token];
    if (expression[expression.indexOf(token) + 1]?.text === '(') operand();
    return truth(false);
  }

  const tokens: Token[] = [];
  for (let token = input.next(); token; token = input.next()) tokens.push(...restate(token));
  return { expression: joinTokens(tokens), replaced };
}

export const expandAfterSource = (tokens: readonly Token[], trace: Trace): Token[] | undefined =>
  orNothing(() =>
    expandAll(
      tokens,
      createMacroState((name) => trace.finalBinding(name).macro),
    ),
  );

function isBalanced(tokens: readonly Token[]): boolean {
  let depth = 0;
  return tokens.every(({ text }) => (depth += Number(text === '(') - Number(text === ')')) >= 0) && depth === 0;
}

/** A use of the macro, and one step of its expansion. Nothing, unless both can be arguments and expand alike. */
export function restateMacro(macro: Macro, trace: Trace): { use: string; replacement: string } | undefined {
  const use = macro.parameters
    ? `${macro.name}(${macro.parameters.map((_, i) => `_${i + 1}`).join(', ')})`
    : macro.name;
  const tokens = tokenize({ path: '', text: use });
  const alone = createMacroState((name) => (name === macro.name ? macro : undefined));
  const step = orNothing(() => expandAll(tokens, alone));
  if (!step || macro.body.some(({ token }) => /^__(LINE|FILE|COUNTER)__$/.test(token.text))) return undefined;
  const replacement = joinTokens(step);
  const whole = expandAfterSource(tokens, trace);
  const stepwise = expandAfterSource(tokenize({ path: '', text: replacement }), trace);
  const isPlain = ({ kind, text }: Token) => kind !== 'other' && !['#', '_Pragma', '__pragma'].includes(text);
  const textOf = (expanded: readonly Token[]) => expanded.map(({ text }) => text).join(' ');
  if (!whole?.every(isPlain) || !stepwise || !isBalanced(whole) || !isBalanced(step)) return undefined;
  return textOf(whole) === textOf(stepwise) ? { use, replacement } : undefined;
}
