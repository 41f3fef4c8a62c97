// The part of a binding's C++ that depends on the kernel. include/binding.h has the rest.
import type { CompanionEntry, HostEntry, HostParameterEntry, ParameterEntry, PullbackEntry } from '@kerngrad/emit-cuda';
import { at, invariant, scalar, sizeOf } from '@kerngrad/ir';
import type { ArraySlot, Layout, Slot } from './layout';

export type BoundFunctions =
  | { readonly pullback: PullbackEntry; readonly boundsChecker: CompanionEntry | undefined }
  | { readonly companion: CompanionEntry };

export interface EntryPoint {
  readonly code: string;
  /** The kernels and the variables that it adds. */
  readonly kernels: readonly string[];
  readonly variables: readonly string[];
}

/** The column of the words in which each kind of parameter is. */
const COLUMNS = { argument: 0, seed: 1, gradient: 2, tangent: 1, adjoint: 2, second: 3 };

const plain = (type: string) => type.replace(/\s*__(restrict|grid_constant)__/g, '').trim();
const call = (callee: string, operands: readonly string[]) => `::${callee}(\n        ${operands.join(',\n        ')})`;
const step = (text: string, condition = '') => `    if (status == cudaSuccess${condition})\n      status = ${text};`;
const leaf = ({ scalar: type, offset }: Slot, value: string) => `.put<${type}>(${offset}, (${type})${value})`;

export function operandsOf({ integers, reals, arrays }: Layout) {
  const word = (column: number, index: number) => `call.words[${column * (arrays.length + reals.length) + index}]`;
  const address = (array: ArraySlot, column = 0) => `${word(column, arrays.indexOf(array))}.bits`;
  const real = (slot: Slot, column: number) => word(column, arrays.length + reals.indexOf(slot));
  const inside = <T extends Slot>(slots: readonly T[], name: string) =>
    slots.filter(({ variable }) => variable === name);
  const arrayNamed = (name?: string) => arrays.find((each) => each.name === name);

  /** A shadow has its primal's integers, such as an accessor's strides. */
  function byValue(type: string, name: string, column: number): string {
    const leaves = [
      ...inside(integers, name).map((slot) => leaf(slot, `call.integers[${integers.indexOf(slot)}]`)),
      ...inside(reals, name).map((slot) =>
        leaf(slot, `${sizeOf(scalar(slot.scalar)) < 4 ? '(float)' : ''}${real(slot, column)}.real`),
      ),
      ...inside(arrays, name).map((array) => `.put(${array.offset}, ${address(array, column)})`),
    ];
    return `kerngrad::binding::Value<${plain(type)}>()${leaves.join('')}.get()`;
  }

  function operand(type: string, name: string, column: number): string {
    const array = arrayNamed(name);
    if (array) return `(${plain(type)})${address(array, column)}`;
    if (!plain(type).endsWith('*')) return byValue(type, name, column);
    const first = at(
      inside(reals, name).filter(({ active }) => active),
      0,
    );
    return `(${plain(type)})kerngrad::binding::owner_of(${real(first, column)}, ${first.offset})`;
  }

  function lengthOf(name?: string): string {
    const array = arrayNamed(name);
    invariant(array, `a binding passes '${name}'`);
    return `call.integers[${integers.length + arrays.indexOf(array)}]`;
  }
  const isNew = (array: ArraySlot) => `call.integers[${integers.length + arrays.length + arrays.indexOf(array)}]`;
  return { address, real, byValue, operand, lengthOf, isNew };
}

export function entryPoint(layout: Layout, functions: BoundFunctions): EntryPoint {
  const { address, byValue, operand, lengthOf, isNew } = operandsOf(layout);

  function hostOperand({ name, type, role, of = name }: HostParameterEntry): string {
    if (role === 'argument' || role === 'seed' || role === 'gradient') return operand(type, of, COLUMNS[role]);
    return role === 'length' ? lengthOf(of) : `call.${role.replace('-', '_')}`;
  }
  const callHost = (entry: HostEntry) => call(entry.name, entry.parameters.map(hostOperand));

  function companionOperand({ name, type, role, of = name }: ParameterEntry): string {
    if (role === 'shared-bytes') return 'call.shared_bytes';
    if (role === 'tangent' || role === 'adjoint' || role === 'second') return operand(type, of, COLUMNS[role]);
    return layout.parameters.some((each) => each.name === name) ? operand(type, name, 0) : `(${type})call.workspace`;
  }
  const launch = ({ launcher = '', parameters }: CompanionEntry) =>
    step(
      call(launcher, ['call.grid, call.block, call.stream', ...parameters.map(companionOperand)]),
      ' && call.has_threads()',
    );

  const staged = layout.globals.flatMap(({ name, tree }, i) => {
    const type = `kerngrad_bytes_${i}`;
    return tree.kind === 'array' ? [] : { name, type, variable: `kerngrad_staged_${i}`, kernel: `kerngrad_stage_${i}` };
  });
  const setGlobals = [
    ...layout.arrays
      .filter(({ count }) => count !== undefined)
      .map((array) => `(const void*)&::${array.name}, (const void*)${address(array)}, ${array.variableBytes}`),
    ...staged.map(
      ({ name, type, variable, kernel }) =>
        `(const void*)&::${name}, ${kernel}, (const void*)&${variable}, ${byValue(type, name, 0)}`,
    ),
  ].map((operands) => step(`kerngrad::binding::set_global(${operands}, call.stream)`));

  function pullbackActions(pullback: PullbackEntry): Record<string, string[]> {
    // Assigning every element need not touch the padding in it, which an array shows.
    const clears = layout.arrays
      .filter(({ count }) => count === undefined)
      .map((array) => {
        const query = array.columns.includes('-') ? undefined : pullback.writesAll[array.name];
        const bytes = `${lengthOf(array.name)} * ${sizeOf(scalar(array.scalar)) * array.columns.length}`;
        const condition = ` && ${isNew(array)}${query ? ` && !${callHost(query)}` : ''}`;
        return step(`kerngrad::binding::clear_bytes(${address(array)}, ${bytes}, call.stream)`, condition);
      });
    return {
      forward: [...setGlobals, ...clears, step(callHost(pullback.forward))],
      saved_bytes: [`    result = ${callHost(pullback.savedBytes)};`],
      workspace_bytes: [`    result = ${callHost(pullback.workspaceBytes)};`],
      backward: [...setGlobals, step(callHost(pullback.backward))],
    };
  }

  const actions =
    'companion' in functions
      ? { companion: [...setGlobals, launch(functions.companion)] }
      : {
          ...pullbackActions(functions.pullback),
          ...(functions.boundsChecker && { bounds: [...setGlobals, launch(functions.boundsChecker)] }),
        };
  const stages = staged.map(
    ({ name, type, variable, kernel }) =>
      `struct ${type} { unsigned char bytes[sizeof(::${name})]; };\n__device__ ${type} ${variable};\n__global__ void ${kernel}(${type} value) { ${variable} = value; }\n`,
  );
  const code = `${stages.join('')}
#ifndef __CUDACC_RTC__
cudaError_t kerngrad_perform(const kerngrad::binding::Call& call, long long& result) {
  cudaError_t status = cudaSuccess;
${Object.entries(actions)
  .map(([name, lines]) => `  if (call.action == kerngrad::binding::${name}) {\n${lines.join('\n')}\n  }`)
  .join('\n')}
  return status;
}
#endif
`;
  return { code, kernels: staged.map(({ kernel }) => kernel), variables: staged.map(({ variable }) => variable) };
}

/** What include/driver.h tells kernels and variables apart by. */
export function driverTables(kernels: readonly string[], variables: readonly string[]): string {
  const table = (name: string, entries: readonly string[]) =>
    `const void* const* kerngrad::binding::${name}() {
  static const void* const table[] = {${[...entries.map((each) => `(const void*)&::${each}`), 'nullptr'].join(',\n      ')}};
  return table;
}\n`;
  return `#ifdef KERNGRAD_DRIVER\n${table('launched', kernels)}${table('variables', variables)}#endif\n`;
}
