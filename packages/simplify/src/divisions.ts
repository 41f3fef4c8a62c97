import { DOUBLE, isConstant, makeOp, operandOf, resultOf, sameType, supportCall } from '@kerngrad/ir';
import type { Func, Op, Region, Support } from '@kerngrad/ir';

const QUOTIENT: Support = {
  name: 'quotient',
  code: `// a / b, bit for bit, from inverse = 1 / b: one correction rounds it correctly (Markstein) if nothing overflows.
__device__ inline double quotient(double a, double b, double inverse) {
#ifdef __CUDA_ARCH__
  const auto is_moderate = [](double x) { return (__double2hiint(x) & 0x7ff00000u) - 0x27000000u < 0x32000000u; };
  const double rough = __dmul_rn(a, inverse);
  if (is_moderate(a) && is_moderate(b)) return fma(fma(-b, rough, a), inverse, rough);
#endif
  return (void)inverse, a / b;
}`,
};

const isDivision = (op: Op) => op.kind === 'binary' && op.operator === 'div' && sameType(resultOf(op).type, DOUBLE);
const isReciprocal = (op: Op) => isDivision(op) && isConstant(operandOf(op), 1);

function share(ops: readonly Op[]): Op[] {
  const reciprocals = new Map(ops.filter(isReciprocal).map((op) => [operandOf(op, 1), op]));
  const shared = ops.flatMap((op) => {
    const inverse = isDivision(op) && !isReciprocal(op) ? reciprocals.get(operandOf(op, 1)) : undefined;
    if (!inverse) return op;
    return [
      inverse,
      makeOp(
        { ...supportCall(QUOTIENT, 'none', [...op.operands, resultOf(inverse)]), results: op.results },
        op.location,
      ),
    ];
  });
  // A reciprocal now stands before the first quotient that uses it, and nowhere else.
  return [...new Set(shared)];
}

/** A division's slope needs `1 / y`. Inside loops, the quotient is then taken from that instead of dividing again. */
export function shareDivisions(func: Func): Func {
  function visit({ ops, yields }: Region, inLoop: boolean): Region {
    const visited = ops.map((op) => ({
      ...op,
      regions: op.regions.map((inner) => visit(inner, inLoop || op.kind === 'loop')),
    }));
    return { ops: inLoop ? share(visited) : visited, yields };
  }
  return { ...func, body: visit(func.body, false) };
}
