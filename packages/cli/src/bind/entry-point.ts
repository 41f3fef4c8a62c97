// The CUDA source of a binding.
import { PORTABLE_HEADERS } from '@kerngrad/check';
import type { CompanionEntry } from '@kerngrad/emit-cuda';
import type { Func } from '@kerngrad/ir';

export interface BoundCompanions {
  readonly tangent: CompanionEntry;
  readonly adjoint: CompanionEntry;
  readonly boundsChecker: CompanionEntry | undefined;
}

const argument = (type: string, index: number) =>
  `*(std::decay_t<${type.replace(/\s*__restrict__/, '')}>*)arguments[${index}]`;

/** The size of the dynamic shared memory comes with the launch's shape, and the rest in order. */
function unpack(parameters: CompanionEntry['parameters']): string[] {
  const passed = parameters.filter(({ role }) => role !== 'shared-bytes');
  return parameters.map((each) => (passed.includes(each) ? argument(each.type, passed.indexOf(each)) : 'shape[6]'));
}

const call = (callee: string, ...operands: readonly string[]) => `${callee}(${operands.join(',\n        ')})`;

const launch = ({ launcher, parameters }: CompanionEntry) =>
  `status = ${call(`::${launcher}`, 'grid, block, stream', ...unpack(parameters))}`;

/** The adjoint's launch, and the query of its workspace. The lengths, the bytes and the memory follow its arguments. */
function adjointStatements(adjoint: CompanionEntry): [string, string | undefined] {
  const { workspace, parameters } = adjoint;
  if (!workspace) return [launch(adjoint), undefined];
  const count = parameters.filter(({ role }) => role !== 'shared-bytes').length;
  const size = (index: number) => argument('unsigned long long', count + index);
  const given = [...unpack(parameters), ...workspace.lengths.map((_, i) => size(i))];
  const bytes = size(workspace.lengths.length);
  const memory = argument('void*', count + workspace.lengths.length + 1);
  return [
    `status = ${call(`::${workspace.launcher}`, 'grid, block, stream', memory, bytes, ...given)}`,
    `${bytes} = ${call(`::${workspace.bytes}`, 'grid, block', ...given)}`,
  ];
}

/** One C function that does what `which` says, numbered as in the Python, given the addresses of the arguments. */
function entryPoint(kernel: Func, { tangent, adjoint, boundsChecker }: BoundCompanions): string {
  const own = tangent.parameters.filter(({ role }) => role === 'active' || role === 'passive');
  const instance = kernel.template ? `<${kernel.template.arguments.join(', ')}>` : '';
  const primal = ['', ...kernel.namespace.filter(Boolean), kernel.name + instance].join('::');
  const statements = [
    `status = ${call('kerngrad::launch', `${primal}, grid, block, shape[6], stream`, ...unpack(own))}`,
    launch(tangent),
    ...adjointStatements(adjoint),
    boundsChecker && launch(boundsChecker),
  ];
  const cases = statements.flatMap((text, i) =>
    text ? `  if (status == cudaSuccess && which == ${i})\n    ${text};` : [],
  );
  return `#include <type_traits>

extern "C" __attribute__((visibility("default"))) const char* kerngrad_run(
    int which, int device, const unsigned* shape, cudaStream_t stream, void** arguments) {
  dim3 grid(shape[0], shape[1], shape[2]), block(shape[3], shape[4], shape[5]);
  cudaError_t status = cudaSetDevice(device);
${cases.join('\n')}
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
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

export const bindingSource = (code: string, kernel: Func, companions: BoundCompanions): string =>
  `${withoutTorchHeaders(code)}\n${entryPoint(kernel, companions)}`;
