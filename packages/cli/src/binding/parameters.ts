// What the flags of `bind torch` make of each of a kernel's parameters.
import { at, refuse, usageError, type Func } from '@kerngrad/ir';
import type { Layout, Variable } from './layout';
import type { Subject } from './subject';

/** How a binding gets each of the kernel's arguments. The expressions are in the binding's language. */
export interface BindingRequest {
  /** Arrays that the binding allocates, as zeros of this shape, and returns. */
  readonly returns: Readonly<Record<string, string>>;
  /** Arrays that the kernel changes in place. The binding takes them, and returns changed copies. */
  readonly updates: readonly string[];
  /** Numbers that are computed instead of passed. */
  readonly computed: Readonly<Record<string, string>>;
  /** The shapes that input arrays must have. */
  readonly shapes: Readonly<Record<string, string>>;
  /** More integer arguments, which only the expressions use. */
  readonly sizes: readonly string[];
  readonly grid: string;
  readonly block: string;
  readonly sharedBytes: string | undefined;
}

export const isArray = ({ tree }: Variable): boolean => tree.kind === 'array' || tree.kind === 'accessor';
export const isNumber = ({ tree }: Variable): boolean => tree.kind === 'integer' || tree.kind === 'real';

export const isOutput = (name: string, { returns, updates }: BindingRequest): boolean =>
  Object.hasOwn(returns, name) || updates.includes(name);

function checkNames(kernel: Func, { parameters }: Layout, request: BindingRequest): void {
  const expect = (names: readonly string[], test: (parameter: Variable) => boolean, what: string) => {
    const known = parameters.filter(test).map(({ name }) => name);
    const stray = names.find((name) => !known.includes(name));
    if (stray !== undefined)
      usageError(`${kernel.id} has no ${what} '${stray}'`, `its ${what}s are: ${known.join(', ') || 'none'}`);
  };
  const inputs = [...request.updates, ...Object.keys(request.shapes)];
  expect([...Object.keys(request.returns), ...inputs], isArray, 'array');
  expect(Object.keys(request.computed), isNumber, 'number');
  const twice = inputs.find((name) => Object.hasOwn(request.returns, name));
  if (twice !== undefined) usageError(`'${twice}' is given to --returns, and also as an input`);
  const clash = request.sizes.find((name) => kernel.params.some((param) => param.name === name));
  if (clash !== undefined) usageError(`--size ${clash} is already a parameter of ${kernel.id}`);
  const foreign = [kernel, ...parameters].find(({ name }) => name.includes('$'));
  if (foreign) usageError(`Python has no name like '${foreign.name}'`, 'rename it', kernel.location);
}

function checkWritten(kernel: Func, { parameters, arrays }: Layout, request: BindingRequest): void {
  const stray = arrays.find(({ written, variable }) => written && !isOutput(variable, request));
  if (!stray) return;
  const { name, variable } = stray;
  if (!parameters.some((each) => each.name === variable && isArray(each)))
    refuse(kernel.location, `a binding cannot return '${name}'`, 'Make it a parameter, or use the Python package.');
  usageError(
    `${kernel.id} writes '${variable}'`,
    `give its shape, as in --returns '${variable}=(n, 3)', or pass it in with --updates ${variable}`,
  );
}

/** Whichever flag named an array, the bound function has a gradient for it if it takes it, and a seed if it returns it. */
export function rolesOf(subject: Subject, layout: Layout, request: BindingRequest): { wrt: string[]; of: string[] } {
  const { kernel } = subject;
  checkNames(kernel, layout, request);
  if (request.sharedBytes === undefined && kernel.usesDynamicShared)
    usageError(`${kernel.id} uses dynamic shared memory`, 'give its size with --shared-bytes');
  checkWritten(kernel, layout, request);

  const variableOf = (name: string) => at(name.split('.'), 0);
  const active = [...new Set(subject.activeNames())];
  for (const name of active.map(variableOf)) {
    if (!kernel.params.some((param) => param.name === name))
      refuse(kernel.location, `a binding cannot pass the global '${name}'`, 'make it a parameter');
    if (Object.hasOwn(request.computed, name)) usageError(`'${name}' is in --wrt, so it cannot be computed by --let`);
  }
  const wrt = active.filter((name) => !Object.hasOwn(request.returns, variableOf(name)));
  const of = active.filter((name) => isOutput(variableOf(name), request));
  if (wrt.length === 0) usageError('the binding would have no differentiable input', 'name one with --wrt');
  if (of.length === 0) usageError('the binding would have no differentiable output', 'name one with --returns');
  return { wrt, of };
}
