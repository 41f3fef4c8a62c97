// The manifests of a host function. Its one library looks like a kernel's, and has the result as a last array.
import { rewriteForCpu, runLaunchesOnCpu } from '@kerngrad/check';
import { differentiate, type DifferentiateOptions } from '@kerngrad/compiler';
import type { CompanionEntry } from '@kerngrad/emit-cuda';
import type { SourceFile } from '@kerngrad/frontend';
import { at, invariant, isFloat, isScalarName, refuse, scalar, sizeOf } from '@kerngrad/ir';
import type { HostParameter, HostProgram, ScalarName } from '@kerngrad/ir';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { operandsOf } from './entry-point';
import { HEADERS } from './headers';
import { DTYPES, type ArraySlot, type Layout, type Slot, type Variable } from './layout';
import type { Description, Part, Report } from './manifest';

const RESULT = 'return';
const LIBRARIES = ['cublas', 'cufft', 'cusparse'];
const STAGED = { 'device-array': 'DeviceArray', 'host-array': 'HostArray', 'host-vector': 'HostVector' };

const INTEGERS: Readonly<Record<string, ScalarName>> = {
  int8_t: 'signed char',
  uint8_t: 'unsigned char',
  int16_t: 'short',
  uint16_t: 'unsigned short',
  int32_t: 'int',
  uint32_t: 'unsigned',
  'unsigned int': 'unsigned',
  int64_t: 'long',
  uint64_t: 'unsigned long',
  size_t: 'unsigned long',
};

function scalarOf(element = ''): ScalarName | undefined {
  const name = element.replace(/\bconst\b|std::/g, '').trim();
  return isScalarName(name) ? name : INTEGERS[name];
}

function layoutOf({ parameters, result, location, globals }: HostProgram): Layout {
  const integers: Slot[] = [];
  const reals: Slot[] = [];
  const arrays: ArraySlot[] = [];
  const refuseIt = (what: string): never =>
    refuse(
      location,
      `a binding cannot pass ${what}`,
      'Bind a function that calls this one. It may take numbers by value, and arrays and vectors of numbers.',
    );
  function slotOf(name: string, type: ScalarName, active: boolean): Slot {
    const position = { name, variable: name, variableBytes: sizeOf(scalar(type)), offset: 0 };
    return { ...position, scalar: type, dtype: DTYPES[type], active };
  }
  const addArray = (slot: Slot, written: boolean): Variable => ({
    name: slot.name,
    tree: { kind: 'array', index: arrays.push({ ...slot, columns: [''], alignment: 1, written }) - 1 },
  });

  function add({ name, type, form, element, isReference, shadow }: HostParameter): Variable {
    const isConstant = /^[^*]*\bconst\b/.test(type);
    const known = form === 'other' ? undefined : scalarOf(element);
    const isNumber = form === 'integer' || form === 'number';
    if (!known || (isReference && form !== 'host-vector' && !(isNumber && isConstant)))
      return refuseIt(`'${name}', of type ${type}`);
    const slot = slotOf(name, known, shadow !== undefined);
    if (!isNumber) return addArray(slot, !isConstant && (isReference || form !== 'host-vector'));
    const list = isFloat(scalar(known)) ? reals : integers;
    return { name, tree: { kind: list === reals ? 'real' : 'integer', index: list.push(slot) - 1 } };
  }

  if (globals.length > 0) refuseIt(`the global '${at(globals, 0).name}'`);
  const variables = parameters.map(add);
  if (result.type !== 'void') {
    const type = scalarOf(result.element ?? result.type) ?? refuseIt(`a result of type ${result.type}`);
    variables.push(addArray(slotOf(RESULT, type, result.isActive), true));
  }
  return { parameters: variables, globals: [], integers, reals, arrays };
}

function entryPoint(program: HostProgram, layout: Layout, companions: readonly CompanionEntry[]): string {
  const { integers, reals, arrays } = layout;
  const { address, real, lengthOf, isNew } = operandsOf(layout);
  const result = arrays.find(({ name }) => name === RESULT);
  const updated = arrays.filter((array) => array.written && array !== result);
  const bytesOf = (array: ArraySlot) => `(${isNew(array)} ? 0 : ${lengthOf(array.name)} * ${array.variableBytes})`;
  // The saved buffer holds what the function's arrays were before it wrote them.
  const savedBefore = (count: number) => ['0', ...updated.slice(0, count).map(bytesOf)].join(' + ');
  const savedAt = (array: ArraySlot) => `(unsigned long long)call.saved + ${savedBefore(updated.indexOf(array))}`;
  const variable = (name: string, suffix = '') => `kerngrad_${name}${suffix}`;

  function stage(array: ArraySlot, suffix: string, from: string): string {
    const name = variable(array.name, suffix);
    if (array === result) return `Number<${array.scalar}> ${name}(${from});`;
    const form = program.parameters.find((each) => each.name === array.name)?.form;
    invariant(form && form !== 'integer' && form !== 'number' && form !== 'other', 'an array is staged');
    return `${STAGED[form]}<${array.scalar}> ${name}(${lengthOf(array.name)}, ${from});`;
  }
  const stageArrays = (from: (array: ArraySlot) => string) =>
    arrays.map((array) => stage(array, '', array === result ? '0' : `${isNew(array)} ? 0 : ${from(array)}`));
  const activeArrays = arrays.filter(({ active }) => active);
  const activeReals = reals.filter(({ active }) => active);
  const stageShadows = activeArrays.map((array) => stage(array, '_shadow', address(array, 1)));

  function argument(name: string): string {
    const integer = integers.findIndex((each) => each.name === name);
    if (integer >= 0) return `(${at(integers, integer).scalar})call.integers[${integer}]`;
    const slot = reals.find((each) => each.name === name);
    return slot ? `(${slot.scalar})${real(slot, 0)}.real` : `${variable(name)}.value`;
  }
  const invoke = (name: string, operands: readonly string[], hasResult: boolean) => [
    'kerngrad::binding::finish();',
    `${hasResult ? `${variable(RESULT)}.value = ` : ''}::${name}(${operands.join(', ')});`,
    'kerngrad::binding::finish();',
  ];
  function invokeCompanion(mode: CompanionEntry['mode']): string[] {
    const { name, parameters } = at(
      companions.filter((each) => each.mode === mode),
      0,
    );
    const operands = parameters.map(({ name: own, of }) =>
      of === undefined ? argument(own) : `${variable(of, '_shadow')}.value`,
    );
    return invoke(name, operands, false);
  }
  const primal = at(companions, 0).primal.replace(/^::/, '');
  const bodies = {
    forward: [
      ...stageArrays((array) => address(array)),
      ...updated.map(
        (array) => `if (call.saved && !${isNew(array)}) ${variable(array.name)}.copy_to(${savedAt(array)});`,
      ),
      ...invoke(
        primal,
        program.parameters.map(({ name }) => argument(name)),
        result !== undefined,
      ),
      ...arrays.filter(({ written }) => written).map((array) => `${variable(array.name)}.copy_to(${address(array)});`),
    ],
    backward: [
      ...stageArrays((array) => (array.written ? savedAt(array) : address(array))),
      ...stageShadows,
      ...activeReals.map((slot) => `Number<${slot.scalar}> ${variable(slot.name, '_shadow')}(0);`),
      ...invokeCompanion('reverse'),
      ...activeArrays.map((array) => `${variable(array.name, '_shadow')}.copy_to(${address(array, 2)});`),
      ...activeReals.map((slot) => `${variable(slot.name, '_shadow')}.copy_to(${real(slot, 2)}.bits);`),
    ],
    companion: [
      ...stageArrays((array) => address(array)),
      ...stageShadows,
      ...activeReals.flatMap((slot) => [
        `Number<${slot.scalar}> ${variable(slot.name, '_shadow')}(0);`,
        `${variable(slot.name, '_shadow')}.value = ${real(slot, 1)}.real;`,
      ]),
      ...invokeCompanion('forward'),
      ...activeArrays
        .filter(({ written }) => written)
        .map((array) => `${variable(array.name, '_shadow')}.copy_to(${address(array, 1)});`),
    ],
  };
  const actions = Object.entries(bodies).map(
    ([
      action,
      lines,
    ]) => `  if (call.action == kerngrad::binding::${action}) return kerngrad::binding::synchronously([&] {
${lines.map((line) => `    ${line.replace(/^[A-Z]/, 'kerngrad::binding::$&')}\n`).join('')}  });\n`,
  );
  return `cudaError_t kerngrad_perform(const kerngrad::binding::Call& call, long long& result) {
${actions.join('')}  if (call.action == kerngrad::binding::saved_bytes) result = ${savedBefore(updated.length)};
  return cudaSuccess;
}\n`;
}

export function manifestsOfHostFunction(
  source: SourceFile,
  options: DifferentiateOptions,
): Report & { readonly description: Description; readonly part: Part } {
  const { code, manifest, program, files, diagnostics, timings } = differentiate(source, {
    ...options,
    modes: ['forward', 'reverse'],
  });
  invariant(program, 'a host function has a program');
  const { name, macroNames } = program.host;
  const layout = layoutOf(program.host);
  const entry = entryPoint(program.host, layout, manifest.companions);

  // The source is built as it is, from copies of its files at their own paths in a folder of ours.
  const copyOf = (folder: string, path: string) => `${folder}${resolve(path)}`;
  function unit(folder: string, lent: Readonly<Record<string, string>>): string {
    const included = [...(options.includes ?? []), source.path].map((path) => {
      const isCopied = path === source.path || existsSync(path);
      return `#include "${isCopied ? copyOf(folder, path) : path}"`;
    });
    const macros = { ...lent, main: 'kerngrad_users_main' };
    return [
      '#include "staging.h"',
      ...Object.entries({ ...macros, ...options.defines }).map(([name, value]) => `#define ${name} ${value}`),
      ...(options.undefines ?? []).map((name) => `#undef ${name}`),
      ...included,
      ...Object.keys(macros).map((name) => `#undef ${name}`),
      code,
      ...macroNames.filter((name) => !name.startsWith('_')).map((name) => `#undef ${name}`),
      entry,
    ].join('\n');
  }
  const forCpu = (text: string) => rewriteForCpu(runLaunchesOnCpu(text));
  const copies = files.flatMap(({ path, text }) => [
    [copyOf('gpu', path), text],
    [copyOf('cpu', path), forCpu(text)],
  ]);
  const part: Part = {
    version: 1,
    ...layout,
    source: unit('gpu', {}),
    hostSource: rewriteForCpu(unit('cpu', program.cudaMacros)),
    kernels: [],
    variables: [],
    reads: layout.arrays.filter(({ written }) => !written).map(({ name }) => name),
    checksBounds: false,
    program: {
      files: Object.fromEntries(copies),
      includeDirs: (options.includeDirs ?? []).map((path) => resolve(path)),
      libraries: LIBRARIES.filter((name) => files.some(({ text }) => text.includes(name))),
    },
  };
  const description: Description = {
    version: 1,
    name,
    ...layout,
    required: [],
    usesDynamicShared: false,
    isHost: true,
    headers: HEADERS,
  };
  return { description, part, diagnostics, timings };
}
