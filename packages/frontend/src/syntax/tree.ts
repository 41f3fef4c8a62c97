// From the preprocessor's tokens to ANTLR's, and back from its trees.
import { at, invariant, type Location } from '@kerngrad/ir';
import {
  CommonToken,
  CommonTokenFactory,
  Token as AntlrToken,
  type ParserRuleContext,
  type TokenSource,
} from 'antlr4ng';
import type { Token } from '../preprocess';
import type { Tagged } from './tag';
import { joinTokens } from './tokens';

const origins = new WeakMap<TokenSource, readonly Tagged[]>();

export function tokenSource(tagged: readonly Tagged[]): TokenSource {
  let next = 0;
  const source: TokenSource = {
    line: 0,
    column: 0,
    inputStream: null,
    sourceName: '',
    tokenFactory: CommonTokenFactory.DEFAULT,
    nextToken() {
      const item = tagged[next++];
      const token = CommonToken.fromSource(pair, item?.type ?? AntlrToken.EOF, AntlrToken.DEFAULT_CHANNEL, 0, 0);
      token.text = item?.token.text ?? '';
      return token;
    },
  };
  const pair: [TokenSource, null] = [source, null];
  origins.set(source, tagged);
  return source;
}

const allAround = (token: AntlrToken) => present(origins.get(present(token.tokenSource)));

/** A part of a parse tree that the grammar guarantees. */
export function present<T>(part: T | null | undefined): T {
  invariant(part !== null && part !== undefined, 'the parse tree lacks a required part');
  return part;
}

export function taggedOf(token: AntlrToken | null | undefined): Tagged {
  const all = allAround(present(token));
  return all[present(token).tokenIndex] ?? at(all, -1);
}

export const locate = (tree: ParserRuleContext): Location => taggedOf(tree.start).token.location;

export function tokensOf(tree: ParserRuleContext): Token[] {
  const start = present(tree.start);
  const tokens = allAround(start)
    .slice(start.tokenIndex, present(tree.stop).tokenIndex + 1)
    .map(({ token }) => token);
  return tokens.filter(({ text }) => text !== '');
}

export const textOf = (tree: ParserRuleContext): string => joinTokens(tokensOf(tree));

export const optional = <Tree, Result>(
  tree: Tree | null | undefined,
  read: (tree: Tree) => Result,
): Result | undefined => (tree === null || tree === undefined ? undefined : read(tree));
