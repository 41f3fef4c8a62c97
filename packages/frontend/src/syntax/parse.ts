import { at, refuse, reject, type Location } from '@kerngrad/ir';
import {
  BailErrorStrategy,
  CommonToken,
  CommonTokenFactory,
  CommonTokenStream,
  ParseCancellationException,
  PredictionMode,
  RecognitionException,
  Token as AntlrToken,
  type TokenSource,
} from 'antlr4ng';
import { CudaParser } from '../generated/CudaParser';
import type { Token } from '../preprocess';
import type { Block, Declaration, FunctionSyntax, Name, TemplateHead } from './ast';
import { readDeclaration, readFunction, readName, readTemplateHeads } from './read-declarations';
import { readBlock } from './read-statements';
import { tag, type Names, type Tagged } from './tag';
import { attach } from './tree';

export interface ParseContext extends Names {
  /** Stops with the likely cause, if it is a name among `tokens` that a missing header would have declared. */
  blameMissingHeader(tokens: readonly Token[], location: Location): void;
}

function tokenSource(tagged: readonly Tagged[]): TokenSource {
  let next = 0;
  const source: TokenSource = {
    line: 0,
    column: 0,
    inputStream: null,
    sourceName: '',
    tokenFactory: CommonTokenFactory.DEFAULT,
    nextToken() {
      const item = tagged[next++];
      const token = CommonToken.fromType(item?.type ?? AntlrToken.EOF, item?.token.text ?? '');
      attach(token, tagged, Math.min(next, tagged.length) - 1);
      return token;
    },
  };
  return source;
}

function syntaxError(tagged: readonly Tagged[], index: number, context: ParseContext): never {
  const tokens = tagged.map(({ token }) => token);
  const { location, text } = tokens[index] ?? at(tokens, -1);
  const line = tokens.filter((token) => token.location.line === location.line);
  if (line.some((token) => token.text === '...')) {
    refuse(location, 'variadic templates and functions are not supported', 'Write out the parameters.');
  }
  if (line.some((token) => token.text === 'try' || token.text === 'requires')) {
    refuse(location, 'exceptions and concepts are not supported', 'Remove them from the device code.');
  }
  context.blameMissingHeader(line, location);
  const found = index >= tokens.length ? 'end of the declaration' : `'${text || tokens[index + 1]?.text}'`;
  reject(location, `syntax error: unexpected ${found}`);
}

/** SLL prediction is fast and nearly always enough; full LL decides whether a failure is the source's. */
function parse<Tree>(tagged: readonly Tagged[], context: ParseContext, rule: (parser: CudaParser) => Tree): Tree {
  let failedAt = 0;
  for (const mode of [PredictionMode.SLL, PredictionMode.LL]) {
    const parser = new CudaParser(new CommonTokenStream(tokenSource(tagged)));
    parser.removeErrorListeners();
    parser.errorHandler = new BailErrorStrategy();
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

export function parseFunction(tokens: readonly Token[], nameIndex: number, context: ParseContext): FunctionSyntax {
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
