import type { Pass, PluginFactory } from 'kerngrad';
import type { Op, Operand } from 'kerngrad/ir';

/** Makes each adjoint trap at its first NaN, and name the source line that it came from. */
const trapNan: PluginFactory = ({ ir }) => {
  const isAdjoint = (operand: Operand) => ir.isFloat(operand.type) && ir.nameOf(operand)?.endsWith('_b');

  function withChecks(op: Op): Op[] {
    const b = ir.createBuilder(op.location);
    const suspects = op.kind === 'accumulate' ? [ir.operandOf(op, 1)] : op.results.filter(isAdjoint);
    const message = `NaN adjoint at ${op.location.file}:${op.location.line}`;
    const checks = b.block(() => {
      for (const value of suspects) b.when(b.binary('ne', value, value), () => b.add({ kind: 'trap', message }));
    });
    return [op, ...checks.ops];
  }

  const pass: Pass = {
    name: 'trap-nan',
    description: 'Traps on the first NaN adjoint',
    run: (module) =>
      ir.mapFunctions(module, (func) =>
        func.companion?.mode === 'reverse' ? { ...func, body: ir.mapOps(func.body, withChecks) } : func,
      ),
  };
  return { name: 'trap-nan', passes: [pass], pipeline: (passes) => [...passes, pass] };
};

export default trapNan;
