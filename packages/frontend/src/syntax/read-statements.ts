// From parse trees to the syntax of statements.
import { invariant } from '@kerngrad/ir';
import * as Tree from '../generated/CudaParser';
import type { Block, Condition, Statement } from './ast';
import { readDeclaration, readVariables } from './read-declarations';
import { readClause, readComma, readExpression, readList } from './read-expressions';
import { locate, optional, present } from './tree';

export const readBlock = (tree: Tree.BlockContext): Block => ({
  kind: 'block',
  statements: tree.statement().map(readStatement),
  location: locate(tree),
});

function readSimple(tree: Tree.SimpleStatementContext): Statement {
  const location = locate(tree);
  const expression = optional(tree.commaExpression(), readComma);
  if (expression) return { kind: 'expression', expression, location };
  return optional(tree.declaration(), readDeclaration) ?? { kind: 'block', statements: [], location };
}

const readCondition = (tree: Tree.ConditionContext): Condition =>
  optional(tree.commaExpression(), readComma) ?? readVariables(tree.specifier(), [present(tree.initDeclarator())]);

function readLoop(tree: Tree.StatementContext): Statement | undefined {
  const location = locate(tree);
  if (tree instanceof Tree.ForStatementContext) {
    const init = readSimple(tree.simpleStatement());
    const condition = optional(tree.condition(), readCondition);
    const step = optional(tree.commaExpression(), readComma);
    return { kind: 'for', init, condition, step, body: readStatement(tree.statement()), location };
  }
  if (tree instanceof Tree.WhileStatementContext) {
    return { kind: 'for', condition: readCondition(tree.condition()), body: readStatement(tree.statement()), location };
  }
  if (tree instanceof Tree.DoStatementContext) {
    return {
      kind: 'do',
      body: readStatement(tree.statement()),
      condition: readComma(tree.commaExpression()),
      location,
    };
  }
  if (!(tree instanceof Tree.RangeStatementContext)) return undefined;
  const variable = readVariables(tree.specifier(), [tree.initDeclarator()]);
  return { kind: 'range', variable, range: readClause(tree.clause()), body: readStatement(tree.statement()), location };
}

function readStatement(tree: Tree.StatementContext): Statement {
  if (tree instanceof Tree.PlainStatementContext) return readSimple(tree.simpleStatement());
  if (tree instanceof Tree.BlockStatementContext) return readBlock(tree.block());
  const location = locate(tree);
  if (tree instanceof Tree.IfStatementContext) {
    return {
      kind: 'if',
      isConstexpr: tree.Modifier() !== null,
      init: optional(tree.simpleStatement(), readSimple),
      condition: readCondition(tree.condition()),
      then: readStatement(present(tree.statement(0))),
      otherwise: optional(tree.statement()[1], readStatement),
      location,
    };
  }
  if (tree instanceof Tree.SwitchStatementContext) {
    const init = optional(tree.simpleStatement(), readSimple);
    const condition = readCondition(tree.condition());
    return { kind: 'switch', init, condition, body: readStatement(tree.statement()), location };
  }
  if (tree instanceof Tree.ReturnStatementContext) {
    const value = optional(tree.commaExpression(), readComma) ?? optional(tree.bracedList(), readList);
    return { kind: 'return', value, location };
  }
  if (tree instanceof Tree.JumpStatementContext) {
    return { kind: 'jump', keyword: present(tree._keyword?.text), label: tree.Identifier()?.getText(), location };
  }
  if (tree instanceof Tree.LabelStatementContext) {
    const name = tree.Identifier()?.getText();
    return name
      ? { kind: 'label', name, location }
      : { kind: 'case', value: optional(tree.expression(), readExpression), location };
  }
  if (tree instanceof Tree.PragmaStatementContext) {
    return {
      kind: 'pragma',
      text: present(tree.start?.text),
      statement: optional(tree.statement(), readStatement),
      location,
    };
  }
  const loop = readLoop(tree);
  invariant(loop, 'unknown statement');
  return loop;
}
