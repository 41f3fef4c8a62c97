import { memoryOf } from '@kerngrad/analysis';
import { VOID, createBuilder, reachesFloat, zeroOf } from '@kerngrad/ir';
import type { Func, Module, Op, Parameter } from '@kerngrad/ir';

/** A device function's adjoint is built for arguments that are distinct, so it traps on a call where they are not. */
export function aliasGuards(module: Module, func: Func): readonly Op[] {
  const b = createBuilder(func.location);
  const accesses = memoryOf(module, func).accessesIn(func.body);
  const own = ({ value }: Parameter) => accesses.filter(({ place }) => place.root.value === value);
  const isWritten = (param: Parameter) => own(param).some(({ writes }) => writes);
  const onlyAdds = (param: Parameter) => own(param).every(({ op }) => op.kind === 'accumulate');
  const shared = func.params.filter(
    (param) =>
      param.passing !== 'copy' && param.passing !== 'result' && reachesFloat(param.value.type) && own(param).length > 0,
  );
  const address = ({ value }: Parameter) => b.convert(value, { kind: 'pointer', to: VOID, readOnly: true });

  function guard(first: Parameter, second: Parameter): void {
    const same = b.binary('eq', address(first), address(second));
    const message = `kerngrad: the adjoint of ${func.name} needs ${first.name} and ${second.name} to be distinct; differentiate its caller instead`;
    const mayBeNull = first.passing === 'value' && second.passing === 'value';
    b.when(mayBeNull ? b.and(same, b.binary('ne', first.value, zeroOf(first.value.type))) : same, () =>
      b.add({ kind: 'trap', message }),
    );
  }
  const conflict = (first: Parameter, second: Parameter) =>
    (isWritten(first) || isWritten(second)) && !(onlyAdds(first) && onlyAdds(second));
  return b.block(() =>
    shared.forEach((first, i) =>
      shared.slice(i + 1).forEach((second) => conflict(first, second) && guard(first, second)),
    ),
  ).ops;
}
