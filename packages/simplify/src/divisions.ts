import {
  DOUBLE,
  contains,
  intrinsic,
  isConstant,
  makeOp,
  mapRegions,
  mapShared,
  operandOf,
  resultOf,
  sameType,
  withBody,
  withOps,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, Op, Region } from '@kerngrad/ir';

const isDivision = (op: Op) => op.kind === 'binary' && op.operator === 'div' && sameType(resultOf(op).type, DOUBLE);

function share(ops: readonly Op[]): Op[] {
  const waiting = new Map<unknown, Op>();
  const joined = new Map<Op, Op[]>();
  for (const op of ops.filter(isDivision)) {
    const quotient = waiting.get(operandOf(op, 1));
    if (!isConstant(operandOf(op), 1)) waiting.set(operandOf(op, 1), op);
    else if (quotient && !joined.has(quotient)) {
      const call = intrinsic('divide', [...quotient.operands, zeroOf(DOUBLE)]);
      const both = { ...call, results: [...quotient.results, ...op.results] };
      joined.set(op, []).set(quotient, [makeOp(both, quotient.location)]);
    }
  }
  return ops.flatMap((op) => joined.get(op) ?? op);
}

/** A division's partial needs `1 / y`. Inside loops, one division then gives both. */
export function shareDivisions(func: Func): Func {
  function visit(region: Region, inLoop: boolean): Region {
    const visited = mapShared(region.ops, (op) =>
      mapRegions(op, (inner) => visit(inner, inLoop || op.kind === 'loop')),
    );
    return withOps(region, inLoop ? share(visited) : visited);
  }
  return contains(func.body, ({ kind }) => kind === 'loop') ? withBody(func, visit(func.body, false)) : func;
}
