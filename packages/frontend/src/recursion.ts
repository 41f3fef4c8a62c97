// C++ is recursive: a type may hold an expression, which may hold a lambda, which holds statements and types. So that
// imports still run one way, a module reaches those that import it through this record, which is part of the program.
import { constantInteger, constantValue, convertConstant, scratchLocal } from './lower/constants';
import { lowerExpression } from './lower/expression';
import { lowerFunction } from './lower/function';
import { takeAddress } from './lower/function-pointers';
import { construct } from './lower/initialize';
import { callInstance, callOverload, givenFunction } from './lower/invoke';
import { lowerStatement, lowerStatements } from './lower/statement';
import { typeOfExpression } from './lower/unevaluated';
import { classBody } from './semantics/classes';
import { resolveType, typeOfEntity } from './semantics/resolve-type';

export const RECURSION = {
  /** What name lookup, classes and templates need to know of types. */
  resolver: { classBody, resolveType, typeOfEntity },
  /** What `semantics` needs of `lower`: the values and types of the expressions inside types. */
  evaluator: { constantInteger, constantValue, convertConstant, givenFunction, scratchLocal, typeOfExpression },
  /** How one construct lowers those inside it. */
  lower: {
    expression: lowerExpression,
    statement: lowerStatement,
    statements: lowerStatements,
    function: lowerFunction,
    construct,
    callInstance,
    callOverload,
    takeAddress,
  },
};

export type Recursion = typeof RECURSION;
