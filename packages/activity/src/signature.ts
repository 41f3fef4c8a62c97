import { memoryOf } from '@kerngrad/analysis';
import { UNSIGNED, at, holdsFloat, newValue, pointee, pointerTo, refuse } from '@kerngrad/ir';
import type { Func, Mode, Module, Parameter, Passing, Shadow, Type } from '@kerngrad/ir';
import { aliasGuards } from './alias-guard';
import { RESULT, fieldType, resultParameter, type Role } from './roles';

export const SUFFIXES = { forward: '_d', reverse: '_b' } as const;
export const SHARED_BYTES = 'shared_bytes';

/** A shadow pointer's type: an adjoint is written even where its primal is only read. */
export function shadowType(type: Type, mode: Mode): Type {
  if (type.kind !== 'pointer' || mode === 'forward') return type;
  return type.to.kind === 'pointer' ? { ...type, to: shadowType(type.to, mode) } : pointerTo(type.to);
}

function useOf(module: Module, func: Func, role: Role): Shadow['use'] {
  const own = memoryOf(module, func)
    .accessesIn(func.body)
    .filter(({ place: { root } }) => root.name === role.name && root.space === (role.global ? 'global' : 'parameter'));
  const writes = own.filter((access) => access.writes);
  if (role.name !== RESULT && writes.length === 0) return 'reads';
  return role.name !== RESULT && own.every(({ op }) => op.kind === 'accumulate') ? 'adds' : 'writes';
}

/** How the shadow of a declared parameter is typed and passed. */
function shadowForm(func: Func, { passing, value: { type } }: Parameter, role: Role, mode: Mode): [Type, Passing] {
  if (mode === 'forward') return [type, passing];
  const accumulator = func.kind === 'kernel' ? 'value' : 'reference';
  if (type.kind !== 'pointer') return [pointerTo(type), accumulator];
  if (passing !== 'copy') return [shadowType(type, mode), passing];
  const isBehindPointer = (path: readonly string[]) =>
    path.some((_, i) => fieldType(type.to, path.slice(0, i + 1)).kind === 'pointer');
  const holdsActive = role.fields.some((path) => !isBehindPointer(path) && holdsFloat(fieldType(type.to, path)));
  return holdsActive ? [pointerTo(type.to), accumulator] : [type, 'copy'];
}

function resultForm(func: Func, mode: Mode): [Type, Passing] {
  const struct = resultParameter(func);
  const type = struct ? pointee(struct.value) : at(func.body.yields, 0).type;
  if (mode === 'forward') return [pointerTo(type), 'reference'];
  return struct ? [pointerTo(type), 'copy'] : [type, 'value'];
}

/** A copy of `func` with the name and the parameters of its companion. The body is still the primal's. */
export function declareCompanion(module: Module, func: Func, roles: readonly Role[], mode: Mode): Func {
  if (func.kind === 'device' && func.usesDynamicShared) {
    refuse(
      func.location,
      `'${func.name}' shares dynamic shared memory with its caller, where its companion has no shadow`,
      'Differentiate the kernel that calls it, or pass the memory in as a pointer.',
    );
  }
  const suffix = SUFFIXES[mode];
  function shadow(role: Role | undefined, base: string, form: (role: Role) => [Type, Passing]): Parameter[] {
    if (!role) return [];
    const [type, passing] = form(role);
    const name = base + suffix;
    const { fields, global } = role;
    return [
      {
        name,
        value: newValue(type, name),
        passing,
        shadow: { of: role.name, fields, use: useOf(module, func, role), ...(global && { isGlobal: true }) },
      },
    ];
  }
  const local = (name: string) => roles.find((role) => role.name === name && !role.global);
  const sharedBytes: Parameter = { name: SHARED_BYTES, value: newValue(UNSIGNED, SHARED_BYTES), passing: 'value' };
  const params = [
    ...func.params
      .filter(({ passing }) => passing !== 'result')
      .flatMap((param) => [
        param,
        ...shadow(local(param.name), param.name, (role) => shadowForm(func, param, role, mode)),
      ]),
    ...shadow(local(RESULT), 'result', () => resultForm(func, mode)),
    ...roles.flatMap(({ global, name }, i) => {
      if (!global) return [];
      const to = global.type.kind === 'array' ? global.type.element : global.type;
      const readOnly = mode === 'forward' && global.space === 'constant';
      return shadow(roles[i], at(name.split('::'), -1), () => [{ kind: 'pointer', to, readOnly }, 'value']);
    }),
    ...(func.usesDynamicShared ? [sharedBytes] : []),
    ...func.params.filter(({ passing }) => passing === 'result'),
  ];
  const guards = func.kind === 'device' && mode === 'reverse' ? aliasGuards(module, func) : [];
  return {
    ...func,
    id: func.id + '.' + mode,
    name: func.name + suffix,
    params,
    body: { ...func.body, ops: [...guards, ...func.body.ops] },
    spelling: undefined,
    launchBounds: func.launchBounds?.slice(0, 1),
    companion: { mode, primal: func.id, public: true },
  };
}
