// A host function runs a kernel again in replays, traces and adjoints. Only its first run may print.
import { allOps, constant, functionById, makeOp, mapFunctions, mapOps } from '@kerngrad/ir';
import type { Func, Module, Op } from '@kerngrad/ir';
import { withCallees } from './kernel-arrays';

const isPrint = (op: Op) => op.kind === 'primitive' && op.name === 'printf';

export const prints = (module: Module, { id }: Func): boolean =>
  [...withCallees(module, functionById(module, id))].some(({ body }) => allOps(body).some(isPrint));

/** On the device, `printf` gives the number of arguments after its format. */
const countOnly = ({ operands, results, location }: Op): Op[] =>
  results.map((result) =>
    makeOp({ kind: 'convert', operands: [constant(result.type, operands.length - 1)], results: [result] }, location),
  );

/** A function that printed loses its spelling, so that the source's own is not called. */
export const withoutPrinting = (module: Module): Module =>
  mapFunctions(module, (func) =>
    prints(module, func)
      ? {
          ...func,
          spelling: func.kind === 'kernel' ? func.spelling : undefined,
          body: mapOps(func.body, (op) => (isPrint(op) ? countOnly(op) : op)),
        }
      : func,
  );
