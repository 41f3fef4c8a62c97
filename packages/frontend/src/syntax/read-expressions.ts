// From parse trees to the syntax of expressions.
import { invariant } from '@kerngrad/ir';
import type { Token as AntlrToken } from 'antlr4ng';
import * as Tree from '../generated/CudaParser';
import { simpleName, type Capture, type CastStyle, type Expression, type ExpressionOf, type Lambda } from './ast';
import { mentionsIn } from './mentions';
import { autoType, readName, readParameters, readSimpleTypes, readTypeId, textsOf } from './read-declarations';
import { readBlock } from './read-statements';
import { locate, optional, present, taggedOf, tokensOf } from './tree';

const expansion = (pattern: Expression): ExpressionOf<'expansion'> => ({
  kind: 'expansion',
  pattern,
  expands: mentionsIn(pattern),
  location: pattern.location,
});

export function readClause(tree: Tree.ClauseContext): Expression {
  const clause = optional(tree.expression(), readExpression) ?? readList(present(tree.bracedList()));
  return tree._pack ? expansion(clause) : clause;
}

const isDots = (expression: Expression) => expression.kind === 'literal' && expression.text === '...';

/** `(a + ...)`, `(... + b)` and `(a + ... + b)`, which the grammar takes for ordinary operators. */
function readFold(inner: Expression): Expression | undefined {
  const partsOf = (each: Expression) =>
    each.kind === 'binary' || each.kind === 'assignment' ? [each.left, each.right] : [];
  if (inner.kind !== 'binary' && inner.kind !== 'assignment') return undefined;
  const operands = partsOf(inner).flatMap((each) => (partsOf(each).some(isDots) ? partsOf(each) : each));
  const position = operands.findIndex(isDots);
  if (position < 0) return undefined;
  const sides = [operands[position - 1], operands[position + 1]].map((each) => optional(each, expansion));
  return { kind: 'fold', operator: inner.operator, sides, location: inner.location };
}

export const readArguments = (tree: Tree.ArgumentListContext): Expression[] => tree.clause().map(readClause);

export const readList = (tree: Tree.BracedListContext): Expression => ({
  kind: 'list',
  items: tree.listItem().map((item) => readClause(item.clause())),
  designators: tree.listItem().map((item) => item.Identifier()?.getText()),
  location: locate(tree),
});

export const readComma = (tree: Tree.CommaExpressionContext): Expression =>
  tree
    .expression()
    .map(readExpression)
    .reduce((left, right) => ({ kind: 'binary', operator: ',', left, right, location: right.location }));

function readCapture(tree: Tree.CaptureContext): Capture {
  const name = tree._variable?.text;
  const byReference = tree._how?.text === '&' || (name === 'this' && !tree._how);
  return { name, byReference, value: optional(tree.expression(), readExpression) };
}

function readLambda(tree: Tree.LambdaContext): Lambda {
  const location = locate(tree);
  const { parameters, invented } = readParameters(tree.parameters());
  return {
    kind: 'lambda',
    captures: tree.capture().map(readCapture),
    call: {
      heads: invented.length > 0 ? [invented] : [],
      modifiers: new Set(['constexpr']),
      name: simpleName('operator()', location),
      result: optional(tree.typeId(), readTypeId) ?? autoType(location),
      parameters,
      isConst: !textsOf(tree.Modifier()).has('mutable'),
      memberInitializers: [],
    },
    body: readBlock(tree.block()),
    mentions: new Set(tokensOf(tree).flatMap(({ kind, text }) => (kind === 'identifier' ? [text] : []))),
    location,
  };
}

function readPrimary(tree: Tree.PrimaryContext): Expression {
  const location = locate(tree);
  if (tree instanceof Tree.NameReferenceContext) return { kind: 'name', name: readName(tree.name()), location };
  if (tree instanceof Tree.AtomContext) {
    const { kind, text } = taggedOf(tree.start).token;
    if (tree.Unsupported()) return { kind: 'unsupported', keyword: text, location };
    return { kind: 'literal', form: kind === 'number' || kind === 'char' ? kind : 'keyword', text, location };
  }
  if (tree instanceof Tree.ParenthesizedContext) {
    const inner = readComma(tree.commaExpression());
    return { kind: 'parenthesized', inner: readFold(inner) ?? inner, location };
  }
  if (tree instanceof Tree.StringLiteralContext) {
    return {
      kind: 'literal',
      form: 'string',
      text: tree
        .String()
        .map((node) => node.getText())
        .join(' '),
      location,
    };
  }
  if (tree instanceof Tree.ConstructionContext) {
    const given = optional(tree.argumentList(), readArguments) ?? [readList(present(tree.bracedList()))];
    return { kind: 'construct', type: readSimpleTypes([tree.simpleType()]), arguments: given, location };
  }
  if (tree instanceof Tree.NamedCastContext) {
    const style = present(tree._keyword?.text) as CastStyle;
    return {
      kind: 'cast',
      style,
      type: readTypeId(tree.typeId()),
      operand: readComma(tree.commaExpression()),
      location,
    };
  }
  invariant(tree instanceof Tree.LambdaContext, 'unknown primary expression');
  return readLambda(tree);
}

function readOperator(tree: { _operator?: AntlrToken | null }) {
  const { text, location } = taggedOf(tree._operator).token;
  return { operator: text, location };
}

/** `a + b + c + ...` leans left, and is read by a loop so that its length does not weigh on the stack. */
function readBinary(tree: Tree.BinaryExpressionContext): Expression {
  const chain: Tree.BinaryExpressionContext[] = [];
  let first: Tree.ExpressionContext = tree;
  for (; first instanceof Tree.BinaryExpressionContext; first = present(first.expression(0))) chain.push(first);
  return chain.reduceRight<Expression>(
    (left, link) => ({
      kind: 'binary',
      ...readOperator(link),
      left,
      right: readExpression(present(link.expression(1))),
    }),
    readExpression(first),
  );
}

export function readExpression(tree: Tree.ExpressionContext): Expression {
  if (tree instanceof Tree.PrimaryExpressionContext) return readPrimary(tree.primary());
  if (tree instanceof Tree.BinaryExpressionContext) return readBinary(tree);
  if (tree instanceof Tree.AssignmentExpressionContext) {
    const left = readExpression(present(tree.expression(0)));
    const right = readExpression(present(tree.expression(1)));
    const { operator, location } = readOperator(tree);
    const then = optional(tree.commaExpression(), readComma);
    if (then) return { kind: 'conditional', condition: left, then, otherwise: right, location };
    return { kind: 'assignment', operator, left, right, location };
  }
  const location = locate(tree);
  if (tree instanceof Tree.IndexExpressionContext) {
    return {
      kind: 'index',
      base: readExpression(tree.expression()),
      index: readComma(tree.commaExpression()),
      location,
    };
  }
  if (tree instanceof Tree.CallExpressionContext) {
    const callee = readExpression(tree.expression());
    return { kind: 'call', callee, arguments: readArguments(tree.argumentList()), location };
  }
  if (tree instanceof Tree.MemberExpressionContext) {
    const arrow = tree._operator?.text === '->';
    return { kind: 'member', base: readExpression(tree.expression()), arrow, name: readName(tree.name()), location };
  }
  if (tree instanceof Tree.PrefixExpressionContext || tree instanceof Tree.PostfixExpressionContext) {
    const operand = readExpression(tree.expression());
    const { operator } = readOperator(tree);
    const [pack] = operand.kind === 'call' && isDots(operand.callee) ? operand.arguments : [];
    if (pack?.kind === 'name') return { kind: 'count', pack: pack.name.text, location };
    if (operator === 'sizeof') return { kind: 'size', operator, of: { kind: 'value', value: operand }, location };
    return { kind: 'unary', operator, operand, postfix: tree instanceof Tree.PostfixExpressionContext, location };
  }
  if (tree instanceof Tree.CastExpressionContext) {
    const operand = readExpression(tree.expression());
    return { kind: 'cast', style: 'c', type: readTypeId(tree.typeId()), operand, location };
  }
  if (tree instanceof Tree.SizeExpressionContext) {
    return { kind: 'size', ...readOperator(tree), of: { kind: 'type', type: readTypeId(tree.typeId()) } };
  }
  if (tree instanceof Tree.CompoundLiteralContext) {
    return { kind: 'construct', type: readTypeId(tree.typeId()), arguments: [readList(tree.bracedList())], location };
  }
  invariant(tree instanceof Tree.ListAssignmentContext, 'unknown expression');
  const left = readExpression(tree.expression());
  const right = readList(tree.bracedList());
  return { kind: 'assignment', ...readOperator(tree), left, right };
}
