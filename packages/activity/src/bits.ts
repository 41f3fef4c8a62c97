import { closure, definerIn, isBitCast } from '@kerngrad/analysis';
import { isFloat, operandOf, refuse, shownName } from '@kerngrad/ir';
import type { Func, Op } from '@kerngrad/ir';
import type { Node } from './graph';

/** Stops on a float that is made from the bits of active data, and names what happened to them on the way. */
export function refuseBits(func: Func, cast: Op, varied: ReadonlySet<Node>): never {
  const integers = closure([operandOf(cast)], (value) =>
    (definerIn(func, value)?.operands ?? []).filter((each) => varied.has(each) && !isFloat(each.type)),
  );
  const culprit = [...integers]
    .map((value) => definerIn(func, value))
    .find((op) => op?.kind === 'atomic' || (op?.kind === 'primitive' && !isBitCast(op)));
  const remedy =
    'If its derivative does not matter, as for a first guess or a hash, start from kerngrad::stop_gradient of the data. ' +
    'Otherwise give the function that does this a derivative of its own.';
  if (culprit?.kind === 'atomic' || culprit?.kind === 'primitive')
    refuse(
      culprit.location,
      `active data passes through '${shownName(culprit)}', whose derivative is not known`,
      remedy,
    );
  refuse(cast.location, 'this float is made from the bits of active data, in a way that has no derivative', remedy);
}
