import type { Differentiated } from '@kerngrad/compiler';
import { functionById, invariant, isFloat, usageError, scalar, type Func, type ScalarName } from '@kerngrad/ir';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { tangentOf } from './companions';
import { bindingSource } from './entry-point';
import { refuseUnsetGlobals } from './globals';
import { bindParameters, isOutput, type BindingRequest, type BoundParameter } from './parameters';

/** Each scalar's names in torch and in ctypes. */
const TYPES: Readonly<Record<ScalarName, readonly [dtype: string, ctype: string]>> = {
  bool: ['bool', 'bool'],
  char: ['int8', 'int8'],
  'signed char': ['int8', 'int8'],
  'unsigned char': ['uint8', 'uint8'],
  short: ['int16', 'int16'],
  'unsigned short': ['uint16', 'uint16'],
  int: ['int32', 'int32'],
  unsigned: ['uint32', 'uint32'],
  long: ['int64', 'int64'],
  'unsigned long': ['uint64', 'uint64'],
  'long long': ['int64', 'int64'],
  'unsigned long long': ['uint64', 'uint64'],
  __half: ['float16', 'uint16'],
  __nv_bfloat16: ['bfloat16', 'uint16'],
  float: ['float32', 'float'],
  double: ['float64', 'double'],
};

const TAKEN = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield torch math`.split(/\s+/),
);

/** What the runtime calls, which the bound function must not hide at the top of the module. */
const USED = new Set(
  `ctypes functools hashlib os shutil subprocess tempfile any dict enumerate float getattr hasattr int isinstance iter len
  list map next open range staticmethod tuple type zip`.split(/\s+/),
);

/** A C++ name as Python can take it: `lambda` becomes `lambda_`, and `_plan` cannot hide the module's own. */
const pythonName = (name: string) => (TAKEN.has(name) || name.startsWith('_') ? `${name}_` : name);
const list = (items: readonly string[]) => `[${items.join(', ')}]`;
const quoted = (text: string) => JSON.stringify(text);
const dictionary = (entries: readonly (readonly [string, string])[]) =>
  `{${entries.map(([key, value]) => `${quoted(key)}: ${value}`).join(', ')}}`;
const longString = (text: string) => `"""${text.replaceAll('\\', '\\\\').replace(/"(?=""|$)/g, '\\"')}"""`;

const RUNTIME = 'packages/cli/python/torch_binding.py';

/** The fixed Python, with the kernel's description and source in place of their stand-ins. */
function inRuntime(docstring: string, description: string, source: string): string {
  const manifest = createRequire(import.meta.url).resolve('kerngrad/package.json');
  return readFileSync(join(dirname(manifest), RUNTIME), 'utf8')
    .replace(/^_SOURCE = ""$/m, () => `_SOURCE = ${longString(source)}`)
    .replace(/^# BEGIN KERNEL[^]*?^# END KERNEL$/m, () => description)
    .replace(/^""".*"""$/m, () => longString(docstring));
}

function describe({ name, role, scalar: type, active, byValue, columns, alignment }: BoundParameter): string {
  const [dtype, ctype] = TYPES[type];
  const extras = [
    ...(active ? ['active=True'] : []),
    ...(byValue ? [`ctype=ctypes.c_${ctype}`] : []),
    ...(columns.length > 1 ? [`width=${columns.length}`, `alignment=${alignment}`] : []),
  ];
  return `    _Parameter(${[quoted(name), quoted(role), `torch.${dtype}`, ...extras].join(', ')}),`;
}

function documentation(kernel: Func, parameters: readonly BoundParameter[], passed: readonly string[]): string {
  const row = ({ name, scalar: type, active, byValue, columns }: BoundParameter) =>
    `      ${pythonName(name)}: ${TYPES[type][0]} ${byValue ? 'number' : 'tensor'}${active ? ', differentiable' : ''}` +
    (columns.length > 1 ? `; its last dimension is ${columns.join(', ')}` : '');
  const takes = parameters.filter(({ name }) => passed.includes(name)).map(row);
  const returns = parameters.filter(isOutput).map(row);
  return [
    `Runs the kernel ${kernel.id} on the current stream.`,
    '',
    '    Takes:',
    ...takes,
    '    Returns:',
    ...returns,
    '    ',
  ].join('\n');
}

/** A Python module with one function, which runs the kernel as a PyTorch operator with both derivatives. */
export function torchBinding({ code, module, manifest, files }: Differentiated, request: BindingRequest): string {
  const kernels = module.entries.map((id) => functionById(module, id)).filter(({ kind }) => kind === 'kernel');
  const [kernel, ...others] = kernels;
  if (!kernel) usageError('there is no __global__ function to bind');
  if (others.length)
    usageError('a binding is for one kernel', `choose one of ${kernels.map(({ id }) => id).join(', ')} with --kernel`);
  const entryOf = (order: number) =>
    manifest.companions.find((each) => each.primal === kernel.id && each.order === order);
  const tangent = entryOf(1);
  const boundsChecker = entryOf(0);
  const pullback = manifest.pullbacks.find(({ primal }) => primal === kernel.id);
  const tangentFunc = tangentOf(module, kernel);
  invariant(tangentFunc && tangent && pullback, 'a bound kernel has a tangent and a pullback');
  if (request.sharedBytes === undefined && tangent.parameters.some(({ role }) => role === 'shared-bytes')) {
    usageError(`${kernel.id} uses dynamic shared memory`, 'give its size with --shared-bytes');
  }

  const parameters = bindParameters(module, kernel, tangentFunc, request);
  refuseUnsetGlobals(module, kernel, files);
  const foreign = [kernel, ...parameters].find(({ name }) => name.includes('$'));
  if (foreign) usageError(`Python has no name like '${foreign.name}'`, 'rename it', kernel.location);
  const given = parameters.filter(({ name, role }) => role !== 'returned' && !Object.hasOwn(request.computed, name));
  const namesOf = (test: (parameter: BoundParameter) => boolean) => given.filter(test).map(({ name }) => name);
  const passed = [...namesOf(() => true), ...request.sizes];
  const tensors = namesOf(({ role }) => role !== 'number');
  const reals = namesOf((each) => each.role === 'number' && isFloat(scalar(each.scalar)));
  const integers = passed.filter((name) => !tensors.includes(name) && !reals.includes(name));
  const signature = passed.map(pythonName).join(', ');
  const source = bindingSource(code, parameters, { pullback, tangent, boundsChecker });
  const name = USED.has(kernel.name) ? `${kernel.name}_` : pythonName(kernel.name);
  const computed = Object.entries(request.computed);
  const shapes = Object.entries({ ...request.shapes, ...request.returns });
  const key = createHash('sha256')
    .update(source + JSON.stringify(request))
    .digest('hex')
    .slice(0, 8);

  const description = `def ${name}(${signature}):
    ${longString(documentation(kernel, parameters, passed))}
    return _call(${[tensors, integers, reals].map((names) => list(names.map(pythonName))).join(', ')})


def _plan(${signature}):
${computed.map(([each, expression]) => `    ${pythonName(each)} = ${expression}\n`).join('')}    return (
        ${dictionary(computed.map(([each]) => [each, pythonName(each)]))},
        ${dictionary(shapes.map(([each, shape]) => [each, `(${shape})`]))},
        ((${request.grid}), (${request.block}), (${request.sharedBytes ?? 0})),
    )


__all__ = [${quoted(name)}]
_NAME = ${quoted(name)}
_NAMESPACE = "kerngrad_${key}"
_ARGUMENTS = ${list(passed.map(quoted))}
_INTEGERS = ${list(integers.map(quoted))}
_REALS = ${list(reals.map(quoted))}
_PARAMETERS = [
${parameters.map(describe).join('\n')}
]
_READS = ${list(pullback.reads.map(quoted))}
_CHECKS_BOUNDS = ${boundsChecker ? 'True' : 'False'}`;
  return inRuntime(`The kernel ${kernel.id} as a PyTorch operator. Generated by kerngrad.`, description, source);
}
