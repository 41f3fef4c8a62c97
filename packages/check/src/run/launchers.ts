/** Runs an adjoint through its workspace launcher, as a user would. */
import type { Func } from '@kerngrad/ir';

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
