// Whether a pullback gets a raised path beside its fallback.
import { shortPlace, type FieldPath, type Func, type Op } from '@kerngrad/ir';
import { recordParameter } from './fallback/record';
import { needsOldContents } from './fallback/uses';
import type { Pass, PassContext } from '@kerngrad/pipeline';
import type { Pullback } from './call';
import { isActive, type Datum } from './data';
import { NotRaised as Obstacle } from './expressions/graph';
import type { NotRaised, Raised } from './raised';
import { raisePullback } from './raising';
import { raiseRecurrence } from './recurrences';
import type { Request } from './request';

const isWhole = (fields: readonly FieldPath[]) => fields.length === 0 || fields.some(({ length }) => length === 0);

const isPlain = (datum: Datum) =>
  datum.kind !== 'global' && datum.param.passing === 'value' && isWhole(datum.inputs) && isWhole(datum.outputs);

/** A loop whose iterations do not become an axis may be a recurrence. */
function raise(request: Request): Raised | Obstacle {
  const outcome = raisePullback(request);
  if (!(outcome instanceof Obstacle) || request.adds) return outcome;
  const recurrence = raiseRecurrence(request) ?? outcome;
  // Most kernels with a loop are no recurrence, and the first obstacle tells their authors more.
  return recurrence instanceof Obstacle && !/one iteration to the next/.test(outcome.message) ? outcome : recurrence;
}

export function choosePath(
  { module, kernel, adjoint, data }: Pick<Pullback, 'module' | 'kernel' | 'adjoint' | 'data'>,
  linearize: Pass,
  context: PassContext,
  adds = false,
): Raised | NotRaised {
  const { options, target } = context;
  const other = data.find((datum) => isActive(datum) && !isPlain(datum));
  if (options.perThread) return { reason: "--per-thread, or a plugin's pass, asks for it" };
  if (other) return { reason: `'${other.id}' is a global, or a part of a struct` };
  if (recordParameter(adjoint)) return { reason: 'it uses what an atomic returns' };
  if (adjoint.companion?.restoresTerms)
    return { reason: 'it skips a term at a zero, whose derivative must be restored' };

  function linearizeOp(op: Op): readonly Op[] {
    const alone: Func = { ...adjoint, body: { ops: [op], yields: [] } };
    return linearize.run({ ...module, functions: [alone] }, context).functions.flatMap(({ body }) => body.ops);
  }
  const namesOf = (side: 'inputs' | 'outputs') =>
    new Set(data.flatMap((datum) => (datum[side].length > 0 ? datum.id : [])));
  const request = {
    module,
    kernel,
    target,
    inputs: namesOf('inputs'),
    outputs: namesOf('outputs'),
    linearize: linearizeOp,
    keepsOldContents: (array: string) =>
      data.some((datum) => datum.id === array && needsOldContents({ module, adjoint }, datum)),
  };
  const outcome = raise({ ...request, adds, allowsAtomics: !options.deterministic });
  if (!(outcome instanceof Obstacle)) return outcome;
  return { reason: outcome.location?.line ? `${outcome.message} (${shortPlace(outcome.location)})` : outcome.message };
}
