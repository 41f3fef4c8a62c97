import { invalid, type Location } from '../diagnostics';
import type { Func, Module } from '../module';
import type { Op } from '../ops';
import { STAGES } from '../stages';
import { InvalidIr, verifyModule } from '../verify';

const isNameList = (list: unknown) => Array.isArray(list) && list.every((name) => typeof name === 'string');

/** Verifies a module that was just parsed, and reports a fault at its place in the text, or else at `start`. */
export function checkParsed(module: Module, places: ReadonlyMap<Op | Func, Location>, start: Location): void {
  for (const key of ['entries', 'reservedNames'] as const)
    if (!isNameList(module[key])) invalid(start, `'${key}' must be a list of names`);
  if (module.stage !== undefined && !STAGES.includes(module.stage))
    invalid(start, `there is no stage '${module.stage}'`, `the stages are ${STAGES.join(', ')}`);

  const ids = new Set(module.functions.map(({ id }) => id));
  const requireFunction = (id: string, place: Location) =>
    ids.has(id) || invalid(place, `there is no function '${id}'`);
  for (const id of module.entries) requireFunction(id, start);
  for (const [part, place] of places) {
    if (part.kind === 'call' || part.kind === 'launch') requireFunction(part.callee, place);
    if (part.kind === 'accumulate' && part.operands[0]?.type.kind !== 'pointer') invalid(place, 'expected a pointer');
    if (part.kind === 'linear' && part.operands.length % 4 !== 1)
      invalid(place, "'linear' takes a primal, and four operands for each term");
  }

  try {
    verifyModule(module);
  } catch (error) {
    if (error instanceof InvalidIr) invalid(places.get(error.op ?? error.func) ?? start, error.problem);
    invalid(start, error instanceof Error ? error.message : String(error));
  }
}
