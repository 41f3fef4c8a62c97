import { at, refuse, invalid, type Location } from '@kerngrad/ir';
import {
  BailErrorStrategy,
  CommonTokenStream,
  ParseCancellationException,
  PredictionMode,
  RecognitionException,
  type ParserATNSimulator,
  type ParserRuleContext,
} from 'antlr4ng';
import { CudaParser } from '../generated/CudaParser';
import { LIMITS, refuseDeepOperators } from '../limits';
import type { Token } from '../preprocess';
import type { Block, Declaration, FunctionSyntax, Name, TemplateHead } from './ast';
import { Predictor } from './predictor';
import { readDeclaration, readFunction, readName, readTemplateHeads } from './read-declarations';
import { readBlock } from './read-statements';
import { tag, type Names, type Tagged } from './tag';
import { taggedOf, tokenSource } from './tree';

export interface ParseContext extends Names {
  /** Stops with the likely cause, if it is a name among `tokens` that a missing header would have declared. */
  blameMissingHeader(tokens: readonly Token[], location: Location): void;
}

/** Valid C++ that the grammar leaves out, told by the line on which parsing fails. */
const BEYOND_GRAMMAR: readonly (readonly [pattern: RegExp, what: string, remedy: string])[] = [
  [/\.\.\./, "this use of '...' is", 'Write out the parameters, the bases or the captures.'],
  [/\b(try|requires|concept)\b/, 'exceptions and concepts are', 'Remove them from the device code.'],
  [/(\.|->) ~/, 'calling a destructor is', 'Do its work in an ordinary method.'],
  [/decltype \( auto \)/, "'decltype(auto)' is", "Use 'auto' or 'auto&'."],
  [/\( \{ .*;/, 'statement expressions are', 'Use a function or a lambda.'],
  [/\? :(?!:)/, "'?:' without its middle operand is", 'Write the operand out.'],
  [/:: \*|\.\*|->\*/, 'pointers to members are', 'Use a lambda.'],
];

function syntaxError(tagged: readonly Tagged[], index: number, context: ParseContext): never {
  const tokens = tagged.map(({ token }) => token);
  const { location, text } = tokens[index] ?? at(tokens, -1);
  const line = tokens.filter((token) => token.location.line === location.line);
  const spelled = line
    .map((token) => token.text)
    .filter(Boolean)
    .join(' ');
  for (const [pattern, what, remedy] of BEYOND_GRAMMAR) {
    if (pattern.test(spelled)) refuse(location, `${what} not supported`, remedy);
  }
  context.blameMissingHeader(line, location);
  const found = index >= tokens.length ? 'end of the declaration' : `'${text || tokens[index + 1]?.text}'`;
  invalid(location, `syntax error: unexpected ${found}`);
}

/** Refuses an absurd chain of casts or assignments early, since ANTLR takes quadratic time over one. */
class BoundedParser extends CudaParser {
  override enterRecursionRule(context: ParserRuleContext, state: number, rule: number, precedence: number): void {
    if (this.precedenceStack.length > LIMITS.operatorDepth)
      refuseDeepOperators(taggedOf(this.getCurrentToken()).token.location);
    super.enterRecursionRule(context, state, rule, precedence);
  }
}

let shared: CudaParser | undefined;

/** One parser serves every declaration: tagging, which may need other declarations parsed, is over before it starts. */
function sharedParser(): CudaParser {
  if (shared) return shared;
  shared = new BoundedParser(new CommonTokenStream(tokenSource([])));
  shared.interpreter = new Predictor(shared) as unknown as ParserATNSimulator;
  shared.removeErrorListeners();
  shared.errorHandler = new BailErrorStrategy();
  return shared;
}

/** SLL prediction is fast and nearly always enough; full LL decides whether a failure is the source's. */
function parse<Tree>(tagged: readonly Tagged[], context: ParseContext, rule: (parser: CudaParser) => Tree): Tree {
  let failedAt = 0;
  const parser = sharedParser();
  for (const mode of [PredictionMode.SLL, PredictionMode.LL]) {
    parser.tokenStream = new CommonTokenStream(tokenSource(tagged));
    parser.interpreter.predictionMode = mode;
    try {
      return rule(parser);
    } catch (error) {
      if (!(error instanceof ParseCancellationException)) throw error;
      const offending = error.cause instanceof RecognitionException ? error.cause.offendingToken : undefined;
      failedAt = (offending ?? parser.getCurrentToken()).tokenIndex;
    }
  }
  syntaxError(tagged, failedAt, context);
}

/** A destructor's head is read as a constructor's, without its `~`. */
export function parseFunction(written: readonly Token[], nameIndex: number, context: ParseContext): FunctionSyntax {
  const isTilde = ({ text }: Token, i: number) =>
    text === '~' && (i === nameIndex || (i > nameIndex && written[i - 1]?.text === '::'));
  const tokens = written.filter((token, i) => !isTilde(token, i));
  return readFunction(parse(tag(tokens, context, tokens[nameIndex]), context, (parser) => parser.functionUnit()));
}

export interface TemplatedDeclaration {
  readonly heads: readonly TemplateHead[];
  readonly declaration: Declaration;
}

export function parseDeclaration(tokens: readonly Token[], context: ParseContext): TemplatedDeclaration {
  const unit = parse(tag(tokens, context), context, (parser) => parser.declarationUnit());
  return { heads: readTemplateHeads(unit.templateHead()), declaration: readDeclaration(unit.declaration()) };
}

export const parseBody = (tokens: readonly Token[], context: ParseContext): Block =>
  readBlock(parse(tag(tokens, context), context, (parser) => parser.bodyUnit()).block());

export const parseName = (tokens: readonly Token[], context: ParseContext): Name =>
  readName(parse(tag(tokens, context), context, (parser) => parser.nameUnit()).name());
