// A stencil's result that the kernel keeps in a tile is marked, so that the backward can compute it once too.
import { reachable, type Expr } from '../expressions/graph';
import { calculate, operandsIf } from '../expressions/nodes';

/** No function of a source can have this name. */
const STAGED = 'in a tile';

export const staged = (value: Expr): Expr =>
  calculate({ kind: 'primitive', name: STAGED, effect: 'none' }, value.type, [value]);

/** The value that a mark stands for. */
export const stagedIn = (expr: Expr): Expr | undefined => operandsIf(expr, STAGED)?.[0];

/** The marks that lie within no other. */
export const outermostStaged = (roots: readonly Expr[]): Expr[] =>
  reachable(roots, (expr) => !stagedIn(expr)).filter(stagedIn);
