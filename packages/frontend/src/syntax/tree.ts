// The way back from ANTLR's tokens and trees to the preprocessor's tokens.
import { at, invariant, type Location } from '@kerngrad/ir';
import type { ParserRuleContext, Token as AntlrToken } from 'antlr4ng';
import type { Token } from '../preprocess';
import type { Tagged } from './tag';
import { spell } from './tokens';

const origins = new WeakMap<AntlrToken, { readonly all: readonly Tagged[]; readonly index: number }>();

export const attach = (token: AntlrToken, all: readonly Tagged[], index: number): void =>
  void origins.set(token, { all, index });

/** A part of a parse tree that the grammar guarantees. */
export function present<T>(part: T | null | undefined): T {
  invariant(part !== null && part !== undefined, 'the parse tree lacks a required part');
  return part;
}

export function taggedOf(token: AntlrToken | null | undefined): Tagged {
  const { all, index } = present(origins.get(present(token)));
  return at(all, index);
}

export const locate = (tree: ParserRuleContext): Location => taggedOf(tree.start).token.location;

export function tokensOf(tree: ParserRuleContext): Token[] {
  const { all, index } = present(origins.get(present(tree.start)));
  const tokens = all.slice(index, present(tree.stop).tokenIndex + 1).map(({ token }) => token);
  return tokens.filter(({ text }) => text !== '');
}

export const textOf = (tree: ParserRuleContext): string => spell(tokensOf(tree));

export const optional = <Tree, Result>(
  tree: Tree | null | undefined,
  read: (tree: Tree) => Result,
): Result | undefined => (tree === null || tree === undefined ? undefined : read(tree));
