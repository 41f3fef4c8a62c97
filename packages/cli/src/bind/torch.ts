import type { CompanionEntry } from '@kerngrad/emit-cuda';
import { at, functionById, invariant, isFloat, misuse, scalar, type Func, type ScalarName } from '@kerngrad/ir';
import { createHash } from 'node:crypto';
import type { Differentiated } from '../differentiate';
import { bindParameters, type BindingRequest, type BoundParameter } from './parameters';
import { PRELUDE, RUNTIME } from './torch-runtime';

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
  `ctypes functools hashlib os shutil subprocess tempfile any dict enumerate float int isinstance iter len list map
  next open range staticmethod tuple type zip`.split(/\s+/),
);

/** A C++ name as Python can take it: `lambda` becomes `lambda_`, and `_plan` cannot hide the module's own. */
const pythonName = (name: string) => (TAKEN.has(name) || name.startsWith('_') ? `${name}_` : name);
const list = (items: readonly string[]) => `[${items.join(', ')}]`;
const quoted = (text: string) => JSON.stringify(text);
const dictionary = (entries: readonly (readonly [string, string])[]) =>
  `{${entries.map(([key, value]) => `${quoted(key)}: ${value}`).join(', ')}}`;
const longString = (text: string) => `"""${text.replaceAll('\\', '\\\\').replace(/"(?=""|$)/g, '\\"')}"""`;

/** One C function that launches the primal, the tangent or the adjoint, given the addresses of their arguments. */
function entryPoint(kernel: Func, companions: readonly CompanionEntry[]): string {
  const unpack = (parameters: CompanionEntry['parameters']) =>
    parameters.map(({ type, role }, i) =>
      role === 'shared-bytes' ? 'shape[6]' : `*(std::decay_t<${type.replace(/\s*__restrict__/, '')}>*)arguments[${i}]`,
    );
  const own = at(companions, 0).parameters.filter(({ role }) => role === 'active' || role === 'passive');
  const instance = kernel.template ? `<${kernel.template.arguments.join(', ')}>` : '';
  const primal = ['', ...kernel.namespace.filter(Boolean), kernel.name + instance].join('::');
  const calls = [
    [`kerngrad::launch(${primal}, grid, block, shape[6], stream`, ...unpack(own)],
    ...companions.map(({ launcher, parameters }) => [`::${launcher}(grid, block, stream`, ...unpack(parameters)]),
  ];
  return `#include <type_traits>

extern "C" __attribute__((visibility("default"))) const char* kerngrad_run(
    int which, int device, const unsigned* shape, cudaStream_t stream, void** arguments) {
  dim3 grid(shape[0], shape[1], shape[2]), block(shape[3], shape[4], shape[5]);
  cudaError_t status = cudaSetDevice(device);
${calls.map((call, i) => `  if (status == cudaSuccess && which == ${i})\n    status = ${call.join(',\n        ')});`).join('\n')}
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
`;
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
  const returns = parameters.filter(({ role }) => role === 'returned' || role === 'updated').map(row);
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
export function torchBinding({ code, module, manifest }: Differentiated, request: BindingRequest): string {
  const kernels = module.entries.map((id) => functionById(module, id)).filter(({ kind }) => kind === 'kernel');
  const [kernel, ...others] = kernels;
  if (!kernel) misuse('there is no __global__ function to bind');
  if (others.length)
    misuse('a binding is for one kernel', `choose one of ${kernels.map(({ id }) => id).join(', ')} with --kernel`);
  const adjoint = module.functions.find(
    ({ companion: c }) => c?.public && c.primal === kernel.id && c.mode === 'reverse',
  );
  const companions = ['forward', 'reverse'].flatMap((mode) =>
    manifest.companions.filter((each) => each.primal === kernel.id && each.mode === mode),
  );
  invariant(adjoint && companions.length === 2, 'a bound kernel has both companions');
  if (request.sharedBytes === undefined && at(companions, 0).parameters.at(-1)?.role === 'shared-bytes') {
    misuse(`${kernel.id} uses dynamic shared memory`, 'give its size with --shared-bytes');
  }

  const parameters = bindParameters(module, kernel, adjoint, request);
  const foreign = [kernel, ...parameters].find(({ name }) => name.includes('$'));
  if (foreign) misuse(`Python has no name like '${foreign.name}'`, 'rename it', kernel.location);
  const given = parameters.filter(({ name, role }) => role !== 'returned' && !Object.hasOwn(request.computed, name));
  const namesOf = (test: (parameter: BoundParameter) => boolean) => given.filter(test).map(({ name }) => name);
  const passed = [...namesOf(() => true), ...request.sizes];
  const tensors = namesOf(({ role }) => role !== 'number');
  const reals = namesOf((each) => each.role === 'number' && isFloat(scalar(each.scalar)));
  const integers = passed.filter((name) => !tensors.includes(name) && !reals.includes(name));
  const signature = passed.map(pythonName).join(', ');
  const source = `${code}\n${entryPoint(kernel, companions)}`;
  const name = USED.has(kernel.name) ? `${kernel.name}_` : pythonName(kernel.name);
  const computed = Object.entries(request.computed);
  const shapes = Object.entries({ ...request.shapes, ...request.returns });
  const key = createHash('sha256')
    .update(source + JSON.stringify(request))
    .digest('hex')
    .slice(0, 8);

  return `${longString(`The kernel ${kernel.id} as a PyTorch operator. Generated by kerngrad.`)}

${PRELUDE}

def ${name}(${signature}):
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

${RUNTIME}
_SOURCE = ${longString(source)}
`;
}
