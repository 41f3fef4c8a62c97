import { WORKSPACE_HOST, at, functionById, sharedBytesParameter } from '@kerngrad/ir';
import type { Func, WorkspaceLaunch } from '@kerngrad/ir';
import { createNames } from '../text/names';
import { wrapCode, wrapComment } from '../text/wrap';
import { INTERNAL, boundsOf, definition, storageOf } from './companion';
import { placeSharedCopies } from './dynamic-shared';
import { declareParameter, printFunction, type PrintedParameter } from './function';
import { shortHash } from './hash';
import { guarded } from './support';
import { genericDeclaration, templateParameters } from './templates';
import { OWN_NAMESPACE, type Unit } from './unit';

const onHost = (...texts: readonly string[]) => `#ifdef ${WORKSPACE_HOST}\n${texts.join('\n\n')}\n#endif`;

/** Overloads, instances and kernels of several namespaces may have one name. */
function privateName(func: Func, role: 'variant' | 'plan', unit: Unit): string {
  const index = unit.companions.filter(({ name }) => name === func.name).indexOf(func);
  return `${func.name}_${role}${index > 0 ? `_${index + 1}` : ''}`;
}

/** The kernel that a workspace launcher runs and the function that divides its workspace, for the output's own namespace. */
export function printVariant(func: Func, unit: Unit): string[] {
  const { companion } = func;
  if (!companion?.workspace) return [];
  const { kernel, plan, runtime } = companion.workspace;
  unit.use('launch');
  unit.use(runtime);
  const device = printFunction(placeSharedCopies(kernel), false, unit);
  const host = printFunction(plan, false, unit);
  const declared = (parameters: readonly PrintedParameter[]) => parameters.map(({ declaration }) => declaration);
  const head = `${INTERNAL}__global__ void${boundsOf(kernel, unit)} ${privateName(func, 'variant', unit)}`;
  const shape = ['dim3 gridDim', 'dim3 blockDim'];
  return [
    definition(head, declared(device.parameters), device.body),
    onHost(
      definition(`inline void ${privateName(func, 'plan', unit)}`, [...shape, ...declared(host.parameters)], host.body),
    ),
  ];
}

function describe({ name }: Func, { isExact }: WorkspaceLaunch, lengths: readonly string[]): string[] {
  const effect = isExact ? 'with the same bits on every run' : 'with its hot sums spread over replicas';
  const small = isExact ? 'Too little gives cudaErrorMemoryAllocation.' : 'With less it uses fewer replicas.';
  const counts = lengths.length ? ` Lengths count the elements of each array: ${lengths.join(', ')}.` : '';
  return wrapComment(
    `Does what ${name} does, ${effect}. The workspace is device memory, aligned as cudaMalloc does, of the size that ${name}_workspace_bytes gives. ${small}${counts}`,
  );
}

/** The size query and the launcher. Instances of a template repeat the declarations of the primary ones. */
export function printWorkspaceLauncher(func: Func, unit: Unit): string[] {
  if (!func.companion?.workspace) return [];
  const { workspace } = func.companion;
  const primal = functionById(unit.module, func.companion.primal);
  const names = createNames((name) => unit.reserved.has(name));
  const parameters = workspace.plan.params.slice(1).map((parameter): PrintedParameter => {
    const name = names.claim(parameter.name);
    return { parameter, name, declaration: declareParameter(parameter, name, unit) };
  });
  const [grid, block, stream, memory, bytes, plan, status] = 'grid block stream workspace workspace_bytes plan status'
    .split(' ')
    .map((hint) => names.claim(hint));
  const given = parameters.map(({ name }) => name);
  const parts = workspace.kernel.params.slice(func.params.length).map((_, i) => `${plan}.parts[${i}].sums`);
  const sharedBytes = func.params.findIndex((each) => each === sharedBytesParameter(func));
  const dynamic = sharedBytes < 0 ? '0' : `${func.name}_shared_bytes(${at(given, sharedBytes)})`;
  const own = (role: 'variant' | 'plan') => `::${OWN_NAMESPACE}::${privateName(func, role, unit)}`;

  const planning = [
    `::kerngrad::Plan<${parts.length}> ${plan}(${grid});`,
    `${own('plan')}(${[grid, block, `&${plan}`, ...given].join(', ')});`,
  ];
  const launch = [own('variant'), grid, block, dynamic, stream, ...given.slice(0, func.params.length), ...parts];
  const shape = [`dim3 ${grid}`, `dim3 ${block}`];
  const functions = [
    {
      comment: wrapComment(
        `The bytes of workspace that ${func.name}_launch_with_workspace can use with these arguments.`,
      ),
      head: `inline unsigned long long ${func.name}_workspace_bytes`,
      leading: shape,
      body: [...planning, `return ${plan}.bytes();`],
    },
    {
      comment: describe(func, workspace, given.slice(func.params.length)),
      head: `inline cudaError_t ${func.name}_launch_with_workspace`,
      leading: [...shape, `cudaStream_t ${stream}`, `void* ${memory}`, `unsigned long long ${bytes}`],
      body: [
        ...planning,
        `cudaError_t ${status} = ${plan}.begin(${memory}, ${bytes}, ${stream});`,
        `if (${status} != cudaSuccess) return ${status};`,
        `${status} = ::kerngrad::launch(${launch.join(', ')});`,
        `return ${status} != cudaSuccess ? ${status} : ${plan}.finish(${stream});`,
      ],
    },
  ];

  const template = func.template ?? primal.template;
  const definitions = functions.map(({ comment, head, leading, body }) => {
    const declarations = [...leading, ...parameters.map(({ declaration }) => declaration)];
    const lines = body.flatMap((line) => wrapCode(line, 2));
    const instance = template ? `<${template.arguments.join(', ')}>` : '';
    return [
      ...comment,
      ...(template ? ['template <>'] : []),
      definition((template ? '' : storageOf(func)) + head + instance, declarations, lines),
    ].join('\n');
  });
  if (!template) return [onHost(...definitions)];

  const generics = templateParameters(template.parameters).map(({ declaration }) => declaration);
  const generic = parameters.map((each) => genericDeclaration(each, primal, unit));
  const primaries = onHost(
    ...functions.map(({ head, leading }) =>
      [
        `template <${generics.join(', ')}>`,
        ...wrapCode(`${storageOf(func)}${head}(${[...leading, ...generic].join(', ')}) = delete;`, 0),
      ].join('\n'),
    ),
  );
  return [
    guarded(`HAS_${func.name}_workspace_${shortHash(func.namespace.join('::') + primaries)}`, primaries),
    onHost(...definitions),
  ];
}
