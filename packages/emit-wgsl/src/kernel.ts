// An entry point, with the struct of its scalars and its part of the manifest.
import { wrapCode, type ArgumentEntry } from '@kerngrad/codegen';
import { at, contains, countUses, isBool, isFloat, leavesOf, pointee, resultOf, sizeOf } from '@kerngrad/ir';
import type { Module, ScalarName, Type, Value } from '@kerngrad/ir';
import { commentFor, describeKernel, isDynamicShared, type LegalKernel } from '@kerngrad/portable';
import { WITH_SUBGROUPS, type WgslArgument, type WgslKernel } from '@kerngrad/webgpu';
import { needsOf } from './aliases';
import { prepare, printLines } from './function';
import { isLaneCall } from './lanes';
import type { MemoryArray } from './memory';
import { isLong } from './narrow-integers';
import { typeText } from './text/types';
import { createNames } from './text/words';
import { STATUS_HINT, type Declared, type Unit } from './unit';

const BUILT_INS = {
  blockIdx: 'launch.first_block + workgroup_id',
  blockDim: 'vec3u(block_x, block_y, block_z)',
  gridDim: 'launch.grid',
};

const INPUTS = {
  threadIdx: '@builtin(local_invocation_id) threadIdx: vec3u',
  blockIdx: '@builtin(workgroup_id) workgroup_id: vec3u',
};

const SHORT_FLOATS = ['half_value', 'half_bits', 'bfloat16_value', 'bfloat16_bits'];

/** A uniform holds no bool, and a 16-bit number comes as a float that is not yet rounded. */
function fromUniform(field: string, type: Type): string {
  if (isBool(type)) return `${field} != 0u`;
  if (!isFloat(type) || sizeOf(type) === 4) return field;
  const format = type.kind === 'scalar' && type.name === '__half' ? 'half' : 'bfloat16';
  return `${format}_value(${format}_bits(${field}))`;
}

const uniformType = (type: Type) => (isBool(type) ? 'u32' : typeText(type));

/** The one type of all the numbers in a value or an array, if they have one. */
function scalarIn({ type, ...value }: Value): ScalarName | undefined {
  const leaves = leavesOf(type.kind === 'pointer' ? pointee({ ...value, type }) : type);
  const [only, other] = new Set(leaves.map((leaf) => (leaf.type.kind === 'scalar' ? leaf.type.name : undefined)));
  return other === undefined ? only : undefined;
}

/** The scalars that a kernel uses, as WGSL lays them out. */
function layOut(scalars: readonly { readonly value: Value; readonly name: string }[]) {
  const names = createNames(() => false);
  let end = 0;
  return scalars.map(({ value, name }) => {
    const bytes = isLong(value) ? 8 : 4;
    const offset = Math.ceil(end / bytes) * bytes;
    end = offset + bytes;
    return { value, name, field: names.claim(name), offset };
  });
}

/** Each cell takes at least a word, and each array a multiple of 16 bytes. */
function staticBytesOf({ root, value, cell }: MemoryArray): number {
  const cells = root.alloc?.space === 'shared' ? sizeOf(pointee(value)) / sizeOf(cell) : 0;
  return 16 * Math.ceil((cells * Math.max(4, sizeOf(cell))) / 16);
}

export function printKernel(kernel: LegalKernel, module: Module, unit: Unit) {
  const { func: source, status } = kernel;
  const isNeeded = needsOf(kernel.unlowered);
  const prepared = prepare(source, unit, status);
  const entryPoint = unit.nameOf(source);
  const uses = countUses(prepared.func.body);
  const fields = layOut(
    source.params.flatMap(({ value, name }) => {
      const identity = prepared.identities.get(value);
      return uses.has(identity ?? value) ? { value: identity ?? value, name: identity ? `${name}_id` : name } : [];
    }),
  );
  const declared = new Map<MemoryArray, Declared>();
  for (const array of prepared.arrays.filter(({ root }) => root.alloc?.space !== 'private')) {
    const hint = source.params.find(({ value }) => value === array.root.value)?.name ?? array.value.name;
    declared.set(
      array,
      unit.declareArray(array, array.root.value === status ? STATUS_HINT : hint, [...declared.values()]),
    );
  }

  const uniform = unit.claim(`${entryPoint}_args`);
  const taken = [uniform, 'find_own_lane', ...SHORT_FLOATS];
  const { scalars, mentioned, lines } = printLines(prepared, { scalars: fields, declared, taken }, unit);
  const struct = unit.claim(`${entryPoint}_Args`);
  const members = fields.map(({ field, value }) => `  ${field}: ${uniformType(value.type)},`);
  const scalarsText = [
    `struct ${struct} {`,
    ...members,
    '}',
    `@group(0) @binding(1) var<uniform> ${uniform}: ${struct};`,
  ];
  const used = <Text>(table: Readonly<Record<string, Text>>) =>
    Object.entries(table).filter(([name]) => mentioned.has(name));
  const start = [
    ...used(BUILT_INS).map(([name, value]) => `let ${name} = ${value};`),
    ...scalars.map(({ name, type, isReassigned }, i) => {
      return `${isReassigned ? 'var' : 'let'} ${name} = ${fromUniform(`${uniform}.${at(fields, i).field}`, type)};`;
    }),
  ];

  const arrayOf = (value: Value) => [...declared].find(([{ root }]) => root.value === value);
  const offsetOf = (value: Value | undefined) => fields.find((each) => each.value === value)?.offset;
  const spelled = (value: Value) =>
    arrayOf(value)?.[1] ?? {
      name: source.params.find((each) => each.value === value)?.name ?? value.name ?? '',
      type: value.type.kind === 'pointer' ? 'array' : uniformType(value.type),
    };
  const described = describeKernel(kernel, unit.listedNameOf(source), (value) => ({
    name: spelled(value).name,
    type: spelled(value).type,
  }));
  const values = [
    ...source.params.map(({ value }) => value).filter((value) => value !== status),
    ...source.body.ops.filter(isDynamicShared).map((op) => resultOf(op)),
    status,
  ];

  function place(argument: ArgumentEntry, value: Value): WgslArgument {
    const [array, { binding } = { binding: undefined }] = arrayOf(value) ?? [];
    const scalar = 'variable' in argument ? scalarIn(value) : undefined;
    const offset = offsetOf(prepared.identities.get(value) ?? value);
    return {
      ...argument,
      ...(scalar && { scalar }),
      ...(array && binding !== undefined && { binding, access: array.isWritten ? 'read_write' : 'read' }),
      ...(offset !== undefined && { offset }),
      ...(offset !== undefined && argument.kind === 'buffer' && !isNeeded(value) && { optional: true }),
    };
  }

  const entry: WgslKernel = {
    ...described,
    entryPoint,
    staticSharedBytes: [...declared.keys()].reduce((bytes, array) => bytes + staticBytesOf(array), 0),
    arguments: described.arguments.map((each, i) => place(each, at(values, i))),
  };
  // No caller passes shared memory, or a status that nothing writes.
  const commented = entry.arguments.filter((each) => 'variable' in each || each.binding !== undefined);
  const inputs = used(INPUTS).map(([, text]) => text);
  const definition = [
    ...commentFor(kernel, { ...entry, arguments: commented }, module),
    '@compute @workgroup_size(block_x, block_y, block_z)',
    ...wrapCode(`fn ${entryPoint}(${inputs.join(', ')}) {`, 0),
    ...(contains(prepared.func.body, isLaneCall) ? [`  ${WITH_SUBGROUPS} find_own_lane();`] : []),
    ...start.map((line) => `  ${line}`),
    ...lines,
    '}',
  ];
  return {
    entry,
    text: [...(fields.length ? [scalarsText] : []), definition].map((part) => part.join('\n')).join('\n\n'),
  };
}
