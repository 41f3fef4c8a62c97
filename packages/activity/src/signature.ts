import { isPrefix, memoryOf, type Place } from '@kerngrad/analysis';
import {
  SHARED_BYTES,
  UNSIGNED,
  at,
  holdsFloat,
  newValue,
  pointee,
  pointerTo,
  reachesNarrow,
  refuse,
  resultOf,
  widened,
} from '@kerngrad/ir';
import type {
  Companion,
  Func,
  GlobalVariable,
  Mode,
  Module,
  Parameter,
  Passing,
  Shadow,
  ShadowKind,
  Type,
} from '@kerngrad/ir';
import type { PassOptions } from '@kerngrad/pipeline';
import { RESULT, fieldType, resultParameter, type Role } from './roles';
import { shadowType } from './shadow-address';
import { isUntyped, narrowPlacesIn } from './shadow-layout';

export const SUFFIXES = { forward: '_d', reverse: '_b' } as const;
const SHADOW_SUFFIXES = { tangent: '_d', adjoint: '_b', second: '_b_d' } as const;

const modeOf = (kind: ShadowKind): Mode => (kind === 'tangent' ? 'forward' : 'reverse');

const belongsTo = (role: Role, { root }: Place) =>
  root.name === role.name && root.space === (role.global ? 'global' : 'parameter');

/** Whether there are 16-bit numbers in the data, by its type or, behind a `void*`, by the casts that the source makes. */
const hasNarrowNumbers = (module: Module, func: Func, role: Role, type: Type) =>
  reachesNarrow(type) || narrowPlacesIn(module, func).some((place) => belongsTo(role, place) && isUntyped(place));

function useOf(module: Module, func: Func, role: Role): Shadow['use'] {
  const own = memoryOf(module, func)
    .accessesIn(func.body)
    .filter(({ place }) => belongsTo(role, place));
  const writes = own.filter((access) => access.writes);
  if (role.name !== RESULT && writes.length === 0) return 'reads';
  return role.name !== RESULT && own.every(({ op }) => op.kind === 'accumulate') ? 'adds' : 'writes';
}

/** A pullback's shadows are its own, so it widens those of what the kernel reads, or may reach in place of that. */
function mayReceiveSums(module: Module, func: Func, role: Role): boolean {
  const { accessesIn, placesOf } = memoryOf(module, func);
  const own = accessesIn(func.body).filter(({ place }) => belongsTo(role, place));
  return own.length === 0 || own.some(({ reads, pointer }) => reads || placesOf(pointer).length > 1);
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

function resultForm(func: Func, kind: ShadowKind, { order }: Companion): [Type, Passing] {
  const struct = resultParameter(func);
  const type = struct ? pointee(struct.value) : at(func.body.yields, 0).type;
  if (kind === 'tangent') return [pointerTo(type), 'reference'];
  // In a second derivative, `result_b` seeds the result's tangent, which is in memory.
  return struct || (order === 2 && kind === 'adjoint') ? [pointerTo(type), 'copy'] : [type, 'value'];
}

function globalForm({ type, space }: GlobalVariable, kind: ShadowKind): [Type, Passing] {
  const to = type.kind === 'array' ? type.element : type;
  return [{ kind: 'pointer', to, readOnly: kind === 'tangent' && space === 'constant' }, 'value'];
}

/** Seeds that are kept can be `const` where the shadow points straight at them, and at no gradient beside them. */
function asSeeds([type, passing]: [Type, Passing], { fields, outputs }: Role): [Type, Passing] {
  const holdsOnlySeeds = fields.every((field) => outputs.some((output) => isPrefix(output, field)));
  const isDirect = type.kind === 'pointer' && type.to.kind !== 'pointer' && passing !== 'copy';
  return [isDirect && holdsOnlySeeds ? { ...type, readOnly: true } : type, passing];
}

function shadowKindsOf({ mode, order }: Companion): ShadowKind[] {
  if (order !== undefined) return order === 0 ? [] : ['tangent', 'adjoint', 'second'];
  return [mode === 'forward' ? 'tangent' : 'adjoint'];
}

/** Such as `_b`, `_b_d`, `_d_w8` or `_x4`, so that every kind of companion can share a translation unit. */
function suffixOf(companion: Companion): string {
  const { width, batch } = companion;
  const kind = shadowKindsOf(companion).at(-1);
  return [kind && SHADOW_SUFFIXES[kind], width && `_w${width}`, batch && `_x${batch.size}`].join('');
}

function checkOwnsSharedMemory({ name, location, body, usesDynamicShared }: Func): void {
  const outside = body.ops.find((op) => op.kind === 'alloc' && op.atFileScope);
  if (!usesDynamicShared && !outside) return;
  const what = outside ? `the __shared__ variable '${resultOf(outside).name}'` : 'dynamic shared memory';
  refuse(
    location,
    `'${name}' shares ${what} with its caller, where its companion has no shadow`,
    'Differentiate the kernel that calls it, or pass the memory in as a pointer.',
  );
}

/** A copy of `func` with the name and the parameters of its companion. The body is still the primal's. */
export function declareCompanion(
  module: Module,
  func: Func,
  roles: readonly Role[],
  companion: Companion,
  { keepSeeds }: PassOptions,
): Func {
  if (func.kind === 'device') checkOwnsSharedMemory(func);
  const isPullback = companion.purpose === 'pullback';
  function shadows(
    role: Role | undefined,
    base: string,
    form: (role: Role, kind: ShadowKind) => [Type, Passing],
  ): Parameter[] {
    if (!role) return [];
    return shadowKindsOf(companion).map((kind) => {
      const { fields, inputs, outputs, global } = role;
      const isKept = keepSeeds && !isPullback && kind !== 'tangent' && outputs.length > 0 && role.name !== RESULT;
      const [type, passing] = isKept ? asSeeds(form(role, kind), role) : form(role, kind);
      const isGradient = kind !== 'tangent' && role.independent;
      const receivesSums = isPullback ? mayReceiveSums(module, func, role) : isGradient;
      const isWidened = receivesSums && hasNarrowNumbers(module, func, role, type);
      const name = base + SHADOW_SUFFIXES[kind];
      const shadow = { kind, of: role.name, fields, use: useOf(module, func, role), isGradient, isWidened };
      return {
        name,
        value: newValue(isWidened ? widened(type) : type, name),
        passing,
        shadow: {
          ...shadow,
          ...(global && { isGlobal: true }),
          ...(isKept && { kept: outputs }),
          ...(isPullback && { inputs, outputs }),
        },
      };
    });
  }
  const local = (name: string) => roles.find((role) => role.name === name && !role.global);
  const sharedBytes: Parameter = { name: SHARED_BYTES, value: newValue(UNSIGNED, SHARED_BYTES), passing: 'value' };
  const params = [
    ...func.params
      .filter(({ passing }) => passing !== 'result')
      .flatMap((param) => [
        param,
        ...shadows(local(param.name), param.name, (role, kind) => shadowForm(func, param, role, modeOf(kind))),
      ]),
    ...shadows(local(RESULT), 'result', (_, kind) => resultForm(func, kind, companion)),
    ...roles.flatMap(({ global, name }, i) =>
      global ? shadows(roles[i], at(name.split('::'), -1), (_, kind) => globalForm(global, kind)) : [],
    ),
    ...(func.usesDynamicShared ? [sharedBytes] : []),
    ...func.params.filter(({ passing }) => passing === 'result'),
  ];
  return {
    ...func,
    id: `${func.id}.${companion.purpose ?? companion.mode}${companion.order ?? ''}`,
    name: func.name + (isPullback ? '_adjoint' : suffixOf(companion)),
    params,
    spelling: undefined,
    launchBounds: func.launchBounds?.slice(0, 1),
    companion,
  };
}
