import { invalid } from '@kerngrad/ir';
import { sourceOf, type Token } from './token';

/** Bodies by name, which may have a parameter list. */
export type Definitions = Readonly<Record<string, string>>;

/** One element of a macro's body. */
export interface Part {
  readonly token: Token;
  /** The index of the parameter that the token names, or -1. */
  readonly parameter: number;
  /** What `__VA_OPT__` encloses. */
  readonly optional?: readonly Part[] | undefined;
  /** Follows `#`. */
  readonly stringified: boolean;
  /** Follows `##`. */
  readonly pasted: boolean;
}

export interface Macro {
  readonly name: string;
  /** None for an object-like macro. */
  readonly parameters?: readonly string[] | undefined;
  readonly variadic?: boolean;
  readonly body: readonly Part[];
}

type Signature = Pick<Macro, 'parameters' | 'variadic'>;

/** Reads from after the opening parenthesis through the closing one. */
function parseParameters(name: Token, next: () => Token | undefined): Signature {
  const parameters: string[] = [];
  const malformed: (token?: Token) => never = (token = name) =>
    invalid(token.location, `the parameter list of macro '${name.text}' is malformed`);
  for (let token = next(); token?.text !== ')' || parameters.length > 0; token = next()) {
    if (token?.text === '...') parameters.push('__VA_ARGS__');
    else if (token?.kind === 'identifier' && !parameters.includes(token.text)) {
      parameters.push(token.text);
      token = next();
    } else malformed(token);
    const variadic = token?.text === '...';
    if (variadic) token = next();
    if (token?.text === ')') return { parameters, variadic };
    if (variadic || token?.text !== ',') malformed(token);
  }
  return { parameters };
}

/** With `enclosing`, reads from after `__VA_OPT__(` through the matching parenthesis. */
function parseBody(next: () => Token | undefined, signature: Signature, enclosing?: Token): Part[] {
  const parts: Part[] = [];
  let paste: Token | undefined;
  let depth = 0;
  for (let token = next(); ; token = next()) {
    if (!token && enclosing) invalid(enclosing.location, "'__VA_OPT__' lacks its closing parenthesis");
    if (!token || (enclosing && token.text === ')' && depth === 0)) break;
    if (token.text === '##') {
      if (parts.length === 0) invalid(token.location, "'##' cannot begin a macro's body");
      paste = token;
      continue;
    }
    depth += Number(token.text === '(') - Number(token.text === ')');
    const stringified = token.text === '#' && signature.parameters !== undefined;
    const operand = (stringified ? next() : undefined) ?? token;
    const parameter = signature.parameters?.indexOf(operand.text) ?? -1;
    let optional: Part[] | undefined;
    if (signature.variadic && operand.text === '__VA_OPT__') {
      if (enclosing || next()?.text !== '(')
        invalid(operand.location, "'__VA_OPT__' needs parentheses and cannot nest");
      optional = parseBody(next, signature, operand);
    }
    if (stringified && parameter < 0 && !optional) invalid(token.location, "'#' must be followed by a macro parameter");
    parts.push({ token, parameter, optional, stringified, pasted: paste !== undefined });
    paste = undefined;
  }
  if (paste) invalid(paste.location, "'##' cannot end a macro's body");
  return parts;
}

/** The macro name that a directive starts with. */
export function macroName(directive: Token, [name]: readonly Token[]): Token {
  if (name?.kind !== 'identifier') invalid((name ?? directive).location, `#${directive.text} needs a macro name`);
  return name;
}

/** Reads what follows `#define`. */
export function parseMacro(directive: Token, tokens: readonly Token[]): Macro {
  const name = macroName(directive, tokens);
  if (name.text === 'defined') invalid(name.location, "'defined' cannot be a macro's name");
  const functionLike = tokens[1]?.text === '(' && !tokens[1].spaceBefore;
  const next = sourceOf(tokens.slice(functionLike ? 2 : 1));
  const signature = functionLike ? parseParameters(name, next) : {};
  return { name: name.text, ...signature, body: parseBody(next, signature) };
}
