import {
  DOUBLE,
  isConstant,
  makeOp,
  mapRegions,
  mapShared,
  operandOf,
  outlineOf,
  resultOf,
  sameType,
  supportCall,
  withBody,
  withOps,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, Op, Region, Support } from '@kerngrad/ir';

const DIVIDE: Support = {
  name: 'divide',
  code: `// a / b, by the steps that nvcc takes and so with its bits, and the 1 / b that those steps pass through.
__device__ inline double divide(double a, double b, double* inverse) {
#ifdef __CUDA_ARCH__
  const auto is_moderate = [](double x) { return (__double2hiint(x) & 0x7ff00000u) - 0x27000000u < 0x32000000u; };
  double y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(b));
  y = __hiloint2double(__double2hiint(y), 1);
  const double error = fma(-b, y, 1.0);
  y = fma(y, fma(error, error, error), y);
  *inverse = fma(y, fma(-b, y, 1.0), y);
  const double rough = __dmul_rn(a, *inverse);
  if (is_moderate(a) && is_moderate(b)) return fma(fma(-b, rough, a), *inverse, rough);
#endif
  *inverse = 1.0 / b;
  return a / b;
}`,
};

const isDivision = (op: Op) => op.kind === 'binary' && op.operator === 'div' && sameType(resultOf(op).type, DOUBLE);

function share(ops: readonly Op[]): Op[] {
  const waiting = new Map<unknown, Op>();
  const joined = new Map<Op, Op[]>();
  for (const op of ops.filter(isDivision)) {
    const quotient = waiting.get(operandOf(op, 1));
    if (!isConstant(operandOf(op), 1)) waiting.set(operandOf(op, 1), op);
    else if (quotient && !joined.has(quotient)) {
      const call = supportCall(DIVIDE, 'none', [...quotient.operands, zeroOf(DOUBLE)]);
      const both = { ...call, updates: [2], results: [...quotient.results, ...op.results] };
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
  return outlineOf(func.body).some(({ kind }) => kind === 'loop') ? withBody(func, visit(func.body, false)) : func;
}
