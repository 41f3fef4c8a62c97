// A kernel's by-value parameters and globals are passive unless named. Where they carry state from one launch to the
// next, a chain of companions loses the derivative there, so the user is told. Numbers and constants are seldom state.
import { DEREFERENCE, memoryOf, type Access } from '@kerngrad/analysis';
import { holdsFloat, isTexture, pointee } from '@kerngrad/ir';
import type { Diagnostic, Func, Module } from '@kerngrad/ir';
import type { PassOptions } from '@kerngrad/pipeline';
import type { Role } from './roles';

const namesOf = (accesses: readonly Access[]) => [...new Set(accesses.map(({ place }) => place.root.name))];
const quoted = (names: readonly string[]) => names.map((name) => `'${name}'`).join(' and ');

/** Reports the structs and device variables whose floating-point data only the defaults leave without a shadow. */
export function passiveByDefault(
  module: Module,
  func: Func,
  roles: readonly Role[],
  { wrt, of }: PassOptions,
): Diagnostic[] {
  const accesses = memoryOf(module, func)
    .accessesIn(func.body)
    .filter(({ op, pointer, place: { root } }) => {
      const isFloating = op.kind === 'call' || holdsFloat(pointee(pointer));
      return isFloating && !roles.some(({ name }) => name === root.name);
    });
  const inStructs = accesses.filter(({ place: { root } }) =>
    func.params.some(({ passing, value }) => passing === 'copy' && value === root.value),
  );
  const inVariables = accesses.filter(
    ({ place: { root } }) =>
      root.space === 'global' && module.globals.some(({ name, space }) => name === root.name && space === 'device'),
  );
  const inArrays = inStructs.filter(({ place }) => place.path.includes(DEREFERENCE));
  const arrays = [...inArrays, ...inVariables.filter(({ writes }) => writes)];
  const isTexels = ({ place }: Access) => isTexture(pointee(place.root.value));
  const state = namesOf(arrays.filter((access) => !isTexels(access) && (access.writes ? !of : !wrt)));
  const values = wrt
    ? []
    : namesOf([...inStructs, ...inVariables].filter(({ reads }) => reads)).filter((name) => !state.includes(name));

  const report = (severity: Diagnostic['severity'], names: readonly string[], flags: string): Diagnostic[] =>
    names.length === 0
      ? []
      : [
          {
            severity,
            message: `'${func.name}' treats ${quoted(names)} as passive, so no derivative passes through ${names.length > 1 ? 'them' : 'it'} from one launch to the next`,
            location: func.location,
            remedy: `Name what is active in ${flags}. Once given, ${flags === '--wrt' ? 'it also silences' : 'they also silence'} this message.`,
          },
        ];
  return [...report('warning', state, '--wrt and --of'), ...report('note', values, '--wrt')];
}
