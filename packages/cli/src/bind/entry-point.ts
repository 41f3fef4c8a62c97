// The CUDA source of a binding. `_run` in torch_binding.py fills the three lists that its entry point reads.
import { PORTABLE_HEADERS } from '@kerngrad/check';
import type { CompanionEntry, HostEntry, HostParameterEntry, ParameterEntry, PullbackEntry } from '@kerngrad/emit-cuda';
import { invariant, isFloat, scalar, sizeOf } from '@kerngrad/ir';
import { isInput, isOutput, isPadded, type BoundParameter } from './parameters';

export interface BoundFunctions {
  readonly pullback: PullbackEntry;
  readonly tangent: CompanionEntry;
  readonly boundsChecker: CompanionEntry | undefined;
}

/** The integers start with the grid, the block and the bytes of shared memory. */
const SHAPE = 7;

/** The addresses after the arrays start with these, for the functions of a pullback. */
const BUFFERS = ['saved', 'saved-bytes', 'workspace', 'workspace-bytes'];

const cast = (type: string, operand: string) => `(${type.replace(/\s*__restrict__/, '')})${operand}`;
const call = (callee: string, operands: readonly string[]) => `::${callee}(\n        ${operands.join(',\n        ')})`;

/** Where the entry point finds each operand. */
function layoutOf(parameters: readonly BoundParameter[]) {
  const namesOf = (test: (parameter: BoundParameter) => boolean) => parameters.filter(test).map(({ name }) => name);
  const integers = namesOf((each) => each.byValue && !isFloat(scalar(each.scalar)));
  const reals = namesOf((each) => each.byValue && isFloat(scalar(each.scalar)));
  const arrays = namesOf(({ byValue }) => !byValue);
  const seeds = namesOf((each) => each.active && isOutput(each));
  const gradients = namesOf((each) => each.active && isInput(each));
  const activeReals = namesOf(({ active, byValue }) => active && byValue);
  const activeArrays = namesOf(({ active, byValue }) => active && !byValue);

  function item(list: string, start: number, names: readonly string[], name = ''): string {
    invariant(names.includes(name), `a binding passes '${name}'`);
    return `${list}[${start + names.indexOf(name)}]`;
  }
  return {
    argument(name: string): string {
      if (integers.includes(name)) return item('integers', SHAPE, integers, name);
      return reals.includes(name) ? item('reals', 0, reals, name) : item('addresses', 0, arrays, name);
    },
    length: (name?: string) => item('integers', SHAPE + integers.length, arrays, name),
    buffer: (role: string) => item('addresses', arrays.length, BUFFERS, role),
    seed: (name?: string) => item('addresses', arrays.length + BUFFERS.length, seeds, name),
    gradient: (name?: string) => item('addresses', arrays.length + BUFFERS.length + seeds.length, gradients, name),
    tangent: (name = '') =>
      activeReals.includes(name)
        ? item('reals', reals.length, activeReals, name)
        : item('addresses', arrays.length, activeArrays, name),
    bounds: `addresses[${arrays.length}]`,
  };
}

function entryPoint(parameters: readonly BoundParameter[], { pullback, tangent, boundsChecker }: BoundFunctions) {
  const layout = layoutOf(parameters);

  function hostOperand({ name, type, role, of }: HostParameterEntry): string {
    if (role === 'grid' || role === 'block' || role === 'stream') return role;
    if (role === 'shared-bytes') return 'shared_bytes';
    if (role === 'argument') return cast(type, layout.argument(name));
    if (role === 'length' || role === 'seed' || role === 'gradient') return cast(type, layout[role](of));
    return cast(type, layout.buffer(role));
  }
  const callHost = (entry: HostEntry) => call(entry.name, entry.parameters.map(hostOperand));

  function companionOperand({ name, type, role, of }: ParameterEntry): string {
    if (role === 'shared-bytes') return 'shared_bytes';
    if (role === 'tangent') return cast(type, layout.tangent(of));
    return cast(type, parameters.some((each) => each.name === name) ? layout.argument(name) : layout.bounds);
  }
  const launch = ({ launcher = '', parameters: own }: CompanionEntry) =>
    `!has_threads ? cudaSuccess : ${call(launcher, ['grid, block, stream', ...own.map(companionOperand)])}`;

  const step = (text: string, condition = '') => `    if (status == cudaSuccess${condition})\n      status = ${text};`;
  function clear({ name, scalar: type, columns }: BoundParameter, address: string, condition?: string): string {
    const bytes = `${layout.length(name)} * ${sizeOf(scalar(type)) * columns.length}`;
    return step(`kerngrad::clear_array(${address}, ${bytes}, stream)`, condition);
  }

  // Assigning every element need not touch the padding in it, which a tensor shows.
  function clearUnlessWritten(array: BoundParameter): string {
    const query = isPadded(array) ? undefined : pullback.writesAll[array.name];
    return clear(array, layout.argument(array.name), query && ` && !${callHost(query)}`);
  }
  const returned = parameters.filter(({ role }) => role === 'returned');
  const clearOutputs = returned.map((each) => clear(each, layout.argument(each.name)));
  const paddedGradients = parameters.filter((each) => each.active && isInput(each) && isPadded(each));

  // In the order of their numbers in the Python.
  const actions = [
    [...returned.map(clearUnlessWritten), step(callHost(pullback.forward))],
    [...clearOutputs, step(launch(tangent))],
    [...paddedGradients.map((each) => clear(each, layout.gradient(each.name))), step(callHost(pullback.backward))],
    [`    bytes = ${callHost(pullback.savedBytes)};`],
    [`    bytes = ${callHost(pullback.workspaceBytes)};`],
    ...(boundsChecker ? [[...clearOutputs, step(launch(boundsChecker))]] : []),
  ];
  return `namespace kerngrad {
inline cudaError_t clear_array(unsigned long long address, long long bytes, cudaStream_t stream) {
  return address != 0 && bytes > 0 ? cudaMemsetAsync((void*)address, 0, (size_t)bytes, stream) : cudaSuccess;
}
}  // namespace kerngrad

extern "C" __attribute__((visibility("default"))) const char* kerngrad_error(int status) {
  return cudaGetErrorString((cudaError_t)status);
}

// Gives the bytes that a query asks for, 0 after a launch, or minus the status of a failure.
extern "C" __attribute__((visibility("default"))) long long kerngrad_run(
    int action, int device, cudaStream_t stream, const long long* integers, const double* reals,
    const unsigned long long* addresses) {
  const dim3 grid(integers[0], integers[1], integers[2]), block(integers[3], integers[4], integers[5]);
  const unsigned shared_bytes = (unsigned)integers[6];
  const bool has_threads = grid.x > 0 && grid.y > 0 && grid.z > 0;
  long long bytes = 0;
  cudaError_t status = cudaSetDevice(device);
${actions.map((lines, i) => `  if (action == ${i}) {\n${lines.join('\n')}\n  }`).join('\n')}
  return status == cudaSuccess ? bytes : -(long long)status;
}
`;
}

/** Puts our stand-ins in place of PyTorch's headers, which take a minute to compile and need its libraries to link. */
function withoutTorchHeaders(code: string, included = new Set<string>()): string {
  const headers = new Map(Object.entries(PORTABLE_HEADERS));
  return code.replace(/^#include <((?:ATen|c10|torch)\/.*)>$/gm, (line, name: string) => {
    const text = headers.get(name);
    if (text === undefined) return line;
    if (included.has(name)) return '';
    return withoutTorchHeaders(text.replace('#pragma once\n', ''), included.add(name));
  });
}

export const bindingSource = (code: string, parameters: readonly BoundParameter[], functions: BoundFunctions): string =>
  `${withoutTorchHeaders(code)}\n${entryPoint(parameters, functions)}`;
