import { atom, first, isOperator, logical, second, type Expr } from '@kerngrad/codegen';
import { BOOL } from '@kerngrad/ir';
import type { Unit } from '../unit/unit';

const OTHER_EXTENTS = ['blockDim.y', 'blockDim.z', 'gridDim.y', 'gridDim.z'];

const conjunctsOf = (test: Expr): Expr[] =>
  isOperator(test, 'infix', '&&') ? test.operands.flatMap(conjunctsOf) : [test];

const isAtom = (expr: Expr, text: string) => expr.kind === 'atom' && expr.text === text;

const requiresOne = (test: Expr, extent: string) =>
  isOperator(test, 'infix', '==') && isAtom(first(test), extent) && isAtom(second(test), '1u');

/** Most companions ask whether their launch is one-dimensional. In a chain of `&&`, a helper stands for those four tests. */
export function withLaunchTestNamed(test: Expr, unit: Unit): Expr {
  const conjuncts = conjunctsOf(test);
  const positions = OTHER_EXTENTS.map((extent) => conjuncts.findIndex((each) => requiresOne(each, extent)));
  if (positions.includes(-1)) return test;
  unit.use('is_one_dimensional');
  const named = conjuncts.with(Math.min(...positions), atom('kerngrad::is_one_dimensional()', BOOL));
  return named
    .filter((each) => !OTHER_EXTENTS.some((extent) => requiresOne(each, extent)))
    .reduce((all, each) => logical('&&', all, each));
}
