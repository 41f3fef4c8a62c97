import { FLOAT, descriptionName, sharedBytesParameter, sizeOf, type Func, type GlobalVariable } from '@kerngrad/ir';
import type { ParameterRole, StructType, Type } from '@kerngrad/ir';
import { slotsOf, type Slot } from '../subject';
import describeSurfaces from './include/describe_surfaces.h';
import describeTextures from './include/describe_textures.h';
import { registerLauncher } from './launchers';

/** What a program can launch and set, each by its index. */
export interface Catalogue {
  readonly kernels: readonly Func[];
  readonly globals: readonly GlobalVariable[];
}

/** Declares `inner` with a type. nvcc's host stubs cannot take an array that is spelled through an alias. */
function declare(type: Type, inner = '', qualifiers = ''): string {
  switch (type.kind) {
    case 'pointer': {
      const own = `${type.readOnly ? 'const ' : ''}${type.volatile ? 'volatile ' : ''}`;
      return declare(type.to, `*${qualifiers}${inner}`, own);
    }
    case 'array':
      return declare(type.element, `${inner.startsWith('*') ? `(${inner})` : inner}[${type.length}]`, qualifiers);
    case 'scalar':
      return `${qualifiers}${type.enumeration ?? type.name} ${inner}`;
    case 'struct':
    case 'opaque':
      return `${qualifiers}${descriptionName(type) ? `kerngrad::${descriptionName(type)}` : type.name} ${inner}`;
  }
}

function declareSlot({ type, passing, members }: Slot, name = ''): string {
  if (!members) return declare(type, name);
  const packed = (member: Type) =>
    (members[0] ?? []).reduceRight((inner, { size }) => `kerngrad::Pack<${inner}, ${size}>`, declare(member));
  return passing === 'reference' && type.kind === 'pointer' ? `${packed(type.to)}* ${name}` : `${packed(type)} ${name}`;
}

const qualified = (func: Func) => [...func.namespace.filter(Boolean), func.name].join('::');

function nameOf(func: Func): string {
  if (func.companion ?? func.exported)
    return qualified(func) + (func.template ? `<${func.template.arguments.join(', ')}>` : '');
  // The id of a method or an operator is its C++ name, followed by its parameters if it is overloaded.
  return func.spelling ?? func.id.replace(/(?<!operator)\([^()]*\)(?: ?const)?$/, '');
}

/** A kernel that calls a `__device__` function. */
function wrapper(func: Func, name: string): string {
  const slots = slotsOf(func).map((slot, i) => ({ ...slot, name: `kerngrad_${i}` }));
  const parameters = slots.map((slot) => declareSlot(slot, slot.name));
  const passed = slots.flatMap(({ passing, name }) =>
    passing === 'result' ? [] : passing === 'reference' ? `*${name}` : name,
  );
  const isMethod = !func.companion && func.spelling === undefined && func.params[0]?.name === 'self';
  const call = isMethod
    ? `(${passed[0]}).${nameOf(func)}(${passed.slice(1).join(', ')})`
    : `${nameOf(func)}(${passed.join(', ')})`;
  const result = slots.find((slot) => slot.passing === 'result');
  return `__global__ void ${name}(${parameters.join(', ')}) { ${result ? `*${result.name} = ` : ''}${call}; }`;
}

const SUPPLIED: Partial<Record<ParameterRole, string>> = {
  grid: 'kerngrad_shape.grid',
  block: 'kerngrad_shape.block',
  'shared-bytes': 'kerngrad_shape.shared_bytes',
  stream: 'nullptr',
};

function registerHostFunction(func: Func): string {
  let given = 0;
  const passed = slotsOf(func).map(
    (slot) =>
      (slot.role && SUPPLIED[slot.role]) ?? `*(std::add_pointer_t<${declareSlot(slot)}>)kerngrad_arguments[${given++}]`,
  );
  const parameters = 'const kerngrad::harness::Shape& kerngrad_shape, void** kerngrad_arguments';
  const call = `kerngrad::harness::result_of(${nameOf(func)}(${passed.join(', ')}))`;
  return `  kerngrad::harness::add_host([](${parameters}) { return ${call}; });`;
}

const IN_SOFTWARE = '  kerngrad::harness::samples_in_software = true;';

/** The source's kernel takes only the object, which comes first in its description. */
const registerTextures = (func: Func): string[] =>
  slotsOf(func)
    .filter(({ role }) => !(role && SUPPLIED[role]))
    .flatMap(({ type, shadow }, i) => {
      const description = !shadow && descriptionName(type);
      return description ? `  kerngrad::harness::add_${description.toLowerCase()}(${i});` : [];
    });

/** What the harness must be told before it makes such objects. Only the program in float has the generated code. */
function prepareTextures(kernels: readonly Func[], isInFloat: boolean): string[] {
  const names = new Set(kernels.flatMap(slotsOf).flatMap(({ type }) => descriptionName(type) ?? []));
  if (!isInFloat) return names.size > 0 ? [IN_SOFTWARE] : [];
  return [...names].map((name) => (name === 'Texture' ? describeTextures : describeSurfaces));
}

function structsIn(type: Type, found: Map<string, StructType>): void {
  if (type.kind === 'pointer') structsIn(type.to, found);
  if (type.kind === 'array') structsIn(type.element, found);
  if (type.kind === 'struct' && type.declarable !== false && !descriptionName(type) && type.fields.length > 0)
    found.set(type.name, type);
}

/** The C++ that follows the source and hands its kernels to the harness. `layOut` gives a type as it is compiled. */
export function glue({ kernels, globals }: Catalogue, layOut: (type: Type) => Type): string {
  const structs = new Map<string, StructType>();
  for (const func of kernels) for (const slot of slotsOf(func)) structsIn(slot.type, structs);
  for (const global of globals) structsIn(global.type, structs);

  const registrations = kernels.flatMap((func, i) => {
    if (func.kind === 'host') return [registerHostFunction(func), ...registerTextures(func)];
    const signature = `void(${slotsOf(func).map((slot) => (descriptionName(slot.type) && !func.companion ? 'cudaTextureObject_t' : declareSlot(slot)))})`;
    const kernel =
      func.kind === 'kernel' ? `kerngrad::harness::pick<${signature}>(${nameOf(func)}, 0)` : `kerngrad_call_${i}`;
    const sharedBytes = !sharedBytesParameter(func)
      ? 'nullptr'
      : `[](unsigned kerngrad_bytes) -> unsigned { return ${qualified(func)}_shared_bytes(kerngrad_bytes); }`;
    const launcher = registerLauncher(
      func,
      qualified(func),
      slotsOf(func).map((slot) => declareSlot(slot)),
    );
    return [
      `  kerngrad::harness::add_kernel(${kernel}, ${sharedBytes});`,
      ...(func.syncsGrid ? ['  kerngrad::harness::make_cooperative();'] : []),
      ...launcher,
      ...registerTextures(func),
    ];
  });
  return [
    ...[...structs.values()].map(
      (type) => `static_assert(sizeof(${type.name}) == ${sizeOf(layOut(type))}, "the layout differs from kerngrad's");`,
    ),
    ...kernels.flatMap((func, i) => (func.kind === 'device' ? wrapper(func, `kerngrad_call_${i}`) : [])),
    'int main(int kerngrad_count, char** kerngrad_words) {',
    ...prepareTextures(kernels, layOut(FLOAT) === FLOAT),
    ...registrations,
    ...globals.map((global) => `  kerngrad::harness::add_global(${global.name});`),
    '  return kerngrad::harness::serve(kerngrad_count, kerngrad_words);',
    '}\n',
  ].join('\n');
}
