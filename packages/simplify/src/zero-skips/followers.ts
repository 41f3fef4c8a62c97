import { closure, definerIn, operationOf, usersIn } from '@kerngrad/analysis';
import { VOID, at, isBool, operandOf, sameType } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';

/**
 * The results of a branch by which `followWrites` mirrors an element: a flag that goes back to a test that two arrays are
 * one, and the contents that it vouches for. Branches that leave memory the same agree on what these stand for.
 */
export function followersOf(func: Func, branch: Op): Operand[] {
  function sourcesOf(value: Operand): readonly Operand[] {
    const op = definerIn(func, value);
    if (op?.kind === 'if')
      return op.regions.map(({ yields }) =>
        at(
          yields,
          op.results.findIndex((each) => each === value),
        ),
      );
    return op && operationOf(op) === 'or' ? op.operands : [];
  }
  function comparesArrays(value: Operand): boolean {
    const op = definerIn(func, value);
    const type =
      op && operationOf(op) === 'eq' && op.operands.every(({ kind }) => kind === 'value') && operandOf(op).type;
    return !!type && type.kind === 'pointer' && sameType(type.to, VOID);
  }
  const flags: Operand[] = branch.results.filter(
    (each) => isBool(each.type) && [...closure([each], sourcesOf)].some(comparesArrays),
  );
  const isContents = (value: Operand) =>
    sourcesOf(value).some(({ kind }) => kind === 'undefined') ||
    usersIn(func)(value).some(
      (op) => op.kind === 'select' && flags.includes(operandOf(op)) && operandOf(op, 1) === value,
    );
  /** What a value is where the arrays are distinct. An element that was loaded before its first write has no flag. */
  function ifDistinct(value: Operand): Operand {
    const op = definerIn(func, value);
    if (op?.kind === 'select' && comparesArrays(operandOf(op))) return ifDistinct(operandOf(op, 2));
    const [then, otherwise] = op?.kind === 'if' ? sourcesOf(value).map(ifDistinct) : [];
    return then && then === otherwise ? then : value;
  }
  const flagged = flags.length > 0 ? [...flags, ...branch.results.filter(isContents)] : [];
  return [...flagged, ...branch.results.filter((each) => branch.kind === 'if' && ifDistinct(each) !== each)];
}
