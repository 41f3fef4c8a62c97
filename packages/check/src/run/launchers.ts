/** Runs an adjoint through its workspace launcher, as a user would. */
import type { Func } from '@kerngrad/ir';

/** What the generated launchers need of CUDA's runtime. They then run on the CPU unchanged. */
export const CPU_LAUNCHES = String.raw`
#define KERNGRAD_LAUNCHES
namespace kerngrad {
inline cpu::Order launch_order;
inline cudaError_t cudaMemsetAsync(void* memory, int byte, size_t bytes, cudaStream_t) {
  return memset(memory, byte, bytes), cudaSuccess;
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t) {
  return memcpy(to, from, bytes), cudaSuccess;
}
inline cudaError_t cudaGetSymbolAddress(void** address, const void* variable) {
  return *address = (void*)variable, cudaSuccess;
}
template <class... P>
cudaError_t launch(void (*kernel)(P...), dim3 grid, dim3 block, unsigned bytes, cudaStream_t, P... arguments) {
  return cpu::launch(grid, block, bytes, launch_order, [&] { kernel(arguments...); }), cudaSuccess;
}
}  // namespace kerngrad
`;

/** The part of the harness that gives a launcher its workspace. */
export const WORKSPACES = String.raw`
inline void add_launcher(decltype(Kernel::workspace_bytes) bytes, decltype(Kernel::launcher) launcher) {
  kernels[kernel_count - 1].workspace_bytes = bytes, kernels[kernel_count - 1].launcher = launcher;
}

// A workspace starts as all ones, and so does the guard after it.
inline void open_workspace(Shape& shape, Word bytes) {
  shape.workspace = allocate(bytes + guard_bytes), shape.workspace_bytes = bytes;
  if (bytes + guard_bytes) copy(shape.workspace, "\xff", 1), repeat(shape.workspace, 1, bytes + guard_bytes);
}
inline void close_workspace(const Shape& shape) {
  copy(staging(guard_bytes), shape.workspace + shape.workspace_bytes, guard_bytes);
  if (!is_guard(staging(guard_bytes), ~Word(0))) fail("it writes beyond its workspace");
  release(shape.workspace);
}
`;

/** The variables whose lengths a workspace launcher takes after the adjoint's arguments. */
export const lengthsOf = ({ companion }: Func): readonly string[] => companion?.workspace?.lengths ?? [];

/** The C++ that hands the harness the launcher of the kernel that it was given last. `types` are of its arguments. */
export function registerLauncher(func: Func, name: string, types: readonly string[]): string[] {
  if (!func.companion?.workspace) return [];
  const instance = func.template ? `<${func.template.arguments.join(', ')}>` : '';
  const given = [...types, ...lengthsOf(func).map(() => 'unsigned long long')].map(
    (type, i) => `, *(std::add_pointer_t<${type}>)kerngrad_arguments[${i}]`,
  );
  const calling = (suffix: string, more: string, passed: string) =>
    `[](const kerngrad::harness::Shape& kerngrad_shape, void** kerngrad_arguments${more}) { ` +
    `return ${name}${suffix}${instance}(kerngrad_shape.grid, kerngrad_shape.block${passed}${given.join('')}); }`;
  const launcher = calling(
    '_launch_with_workspace',
    ', void* kerngrad_memory, unsigned long long kerngrad_bytes',
    ', nullptr, kerngrad_memory, kerngrad_bytes',
  );
  return [`  kerngrad::harness::add_launcher(${calling('_workspace_bytes', '', '')}, ${launcher});`];
}
