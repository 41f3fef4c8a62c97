import type { PluginFactory } from 'kerngrad';
import type { Op, Operand } from 'kerngrad/ir';

/** The operators with which an adjoint applies partial derivatives. */
const PRODUCTS = ['times', 'scale', 'over', 'strictly_over'];

/** Makes each adjoint trap at its first NaN, and name the source line that it came from. */
const trapNan: PluginFactory = ({ ir }) => {
  function adjointsIn(op: Op): readonly Operand[] {
    if (op.kind === 'accumulate') return [ir.operandOf(op, 1)];
    return op.kind === 'binary' && PRODUCTS.includes(op.operator) ? op.results : [];
  }

  function withChecks(op: Op): Op[] {
    const b = ir.createBuilder(op.location);
    const message = `NaN adjoint at ${op.location.file}:${op.location.line}`;
    const checks = b.block(() => {
      for (const value of adjointsIn(op)) b.when(b.binary('ne', value, value), () => b.add({ kind: 'trap', message }));
    });
    return [op, ...checks.ops];
  }

  return {
    name: 'trap-nan',
    passes: [
      {
        name: 'trap-nan',
        description: 'Traps on the first NaN adjoint',
        // Later stages turn these into plain products and stores.
        stage: 'taped',
        run: (module) =>
          ir.mapFunctions(module, (func) =>
            func.companion?.mode === 'reverse' ? ir.withBody(func, ir.mapOps(func.body, withChecks)) : func,
          ),
      },
    ],
  };
};

export default trapNan;
