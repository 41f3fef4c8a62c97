// The module that `bind torch` writes: one function, the kernel's manifests, and a copy of the Python package's runtime.
import type { DifferentiateOptions } from '@kerngrad/compiler';
import type { SourceFile } from '@kerngrad/frontend';
import { at, type Func } from '@kerngrad/ir';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Layout, Variable } from './layout';
import { PARTS, describe, partOf, type Report } from './manifest';
import { isArray, isOutput, rolesOf, type BindingRequest } from './parameters';
import { refuseSeveral, subjectOf } from './subject';

const TAKEN = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield torch math`.split(/\s+/),
);

/** A function of one of these names would hide what an expression or a caller is likely to need. */
const USED = new Set(
  `ctypes functools hashlib os shutil subprocess tempfile any dict enumerate float getattr hasattr int isinstance iter len
  list map next open range staticmethod tuple type zip`.split(/\s+/),
);

/** A C++ name as Python can take it: `lambda` becomes `lambda_`, and `_bound` cannot hide the module's own. */
const pythonName = (name: string) => (TAKEN.has(name) || name.startsWith('_') ? `${name}_` : name);
const quoted = (text: string) => JSON.stringify(text);
const longString = (text: string) => `"""${text.replaceAll('\\', '\\\\').replace(/"(?=""|$)/g, '\\"')}"""`;

function literal(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'string') return value.includes('\n') ? longString(value) : quoted(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{${entries.map(([key, each]) => `${quoted(key)}: ${literal(each)}`).join(', ')}}`;
}

const FRAME = 'packages/cli/python/torch_binding.py';
const RUNTIME = 'packages/python/src/kerngrad/runtime';

function inFrame(docstring: string, definition: string, manifests: unknown): string {
  const root = dirname(createRequire(import.meta.url).resolve('kerngrad/package.json'));
  const names = readdirSync(join(root, RUNTIME)).filter((name) => name.endsWith('.py'));
  const modules = literal(
    Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(root, RUNTIME, name), 'utf8')])),
  );
  const own = [
    definition,
    `_MANIFESTS = ${literal(manifests)}`,
    `_PACKAGE = "_kerngrad_${createHash('sha256').update(modules).digest('hex').slice(0, 8)}"`,
    `_MODULES = ${modules}`,
  ];
  return readFileSync(join(root, FRAME), 'utf8')
    .replace(/^""".*"""$/m, () => longString(docstring))
    .replace(/^# BEGIN KERNEL[^]*?^# END KERNEL$/m, () => `\n${own.join('\n\n')}`);
}

function documentation(
  kernel: Func,
  layout: Layout,
  taken: readonly Variable[],
  returned: readonly Variable[],
): string {
  function row({ name, tree }: Variable): string {
    if (tree.kind === 'struct' || tree.kind === 'list') return `      ${pythonName(name)}: its fields, as a dict`;
    const array = tree.kind === 'array' || tree.kind === 'accessor' ? at(layout.arrays, tree.index) : undefined;
    const { dtype, active } = array ?? at(tree.kind === 'real' ? layout.reals : layout.integers, tree.index);
    const columns = array && array.columns.length > 1 ? `; its last dimension is ${array.columns.join(', ')}` : '';
    return `      ${pythonName(name)}: ${dtype} ${array ? 'tensor' : 'number'}${active ? ', differentiable' : ''}${columns}`;
  }
  const summary = `Runs the kernel ${kernel.id} on the current stream.`;
  return [summary, '', '    Takes:', ...taken.map(row), '    Returns:', ...returned.map(row), '    '].join('\n');
}

function definitionOf(kernel: Func, layout: Layout, request: BindingRequest): string {
  const { returns, computed, shapes, sizes, grid, block, sharedBytes } = request;
  const name = USED.has(kernel.name) ? `${kernel.name}_` : pythonName(kernel.name);
  const taken = layout.parameters.filter(
    (each) => !Object.hasOwn(returns, each.name) && !Object.hasOwn(computed, each.name),
  );
  const returned = layout.parameters.filter((each) => isOutput(each.name, request));
  const tensors = taken.filter(isArray).map((each) => each.name);
  const leader = tensors.length === 0 ? layout.reals.find(({ active }) => active)?.name : undefined;

  function argument({ name: each, tree }: Variable): string {
    if (Object.hasOwn(returns, each)) return `_bound.New((${returns[each]}))`;
    if (Object.hasOwn(computed, each) && tree.kind === 'integer')
      return `_bound.whole(${pythonName(each)}, ${quoted(each)})`;
    return each === leader ? `_bound.as_tensor(${pythonName(each)})` : pythonName(each);
  }
  const about = (each: string) => `${quoted(name)}, ${quoted(each)}, ${pythonName(each)}`;
  const body = [
    longString(documentation(kernel, layout, taken, returned)),
    ...tensors.map((each) => `_bound.require_tensor(${about(each)})`),
    ...Object.entries(computed).map(([each, expression]) => `${pythonName(each)} = ${expression}`),
    ...Object.entries(shapes).map(([each, shape]) => `_bound.require_shape(${about(each)}, (${shape}))`),
    `return _KERNEL[(${grid}), (${block}), (${sharedBytes ?? 0})](${layout.parameters.map(argument).join(', ')})`,
  ];
  const signature = [...taken.map((each) => each.name), ...sizes].map(pythonName).join(', ');
  return `def ${name}(${signature}):\n${body.map((line) => `    ${line}\n`).join('')}\n\n__all__ = [${quoted(name)}]`;
}

export function torchBinding(
  source: SourceFile,
  options: DifferentiateOptions,
  request: BindingRequest,
): Report & { readonly text: string } {
  const subject = subjectOf(source, options);
  const { kernel, instances } = subject;
  if (instances.length > 1) refuseSeveral(instances);
  const description = describe(subject);
  const roles = rolesOf(subject, description, request);
  const hasShape = (name: string) => Object.hasOwn(request.shapes, name) || Object.hasOwn(request.returns, name);
  const checksBounds = description.arrays.some(({ variable, count }) => count === undefined && !hasShape(variable));

  const parts = PARTS.filter((part) => part !== 'second' || options.order === 2).map((part) => {
    const { manifest, ...report } = partOf(source, subject, options, { part, ...roles, set: [], checksBounds });
    // An array in --updates is returned even if the kernel leaves it alone.
    const arrays = manifest.arrays.map((each) => ({ ...each, written: isOutput(each.variable, request) }));
    return { part, manifest: { ...manifest, arrays }, ...report };
  });
  const text = inFrame(
    `The kernel ${kernel.id} as a PyTorch operator. Generated by kerngrad.`,
    definitionOf(kernel, at(parts, 0).manifest, request),
    { parts: Object.fromEntries(parts.map(({ part, manifest }) => [part, manifest])), description },
  );
  const distinct = new Map(parts.flatMap(({ diagnostics }) => diagnostics).map((each) => [JSON.stringify(each), each]));
  return { text, diagnostics: [...distinct.values()], timings: parts.flatMap(({ timings }) => timings) };
}
