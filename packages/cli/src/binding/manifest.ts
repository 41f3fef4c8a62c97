// All that Python knows of a kernel. packages/python/src/kerngrad/runtime/manifest.py has the same types.
import { declareCompanions } from '@kerngrad/activity';
import { rewriteForCpu } from '@kerngrad/check';
import { differentiate, type Differentiated, type DifferentiateOptions, type Plugin } from '@kerngrad/compiler';
import type { SourceFile } from '@kerngrad/frontend';
import { at, functionById, invariant, refuse, scalar, sharedBytesParameter, sizeOf } from '@kerngrad/ir';
import type { Func } from '@kerngrad/ir';
import { replacePass, type Pass } from '@kerngrad/pipeline';
import { boundsChecker } from './bounds';
import { driverTables, entryPoint, type BoundFunctions } from './entry-point';
import { refuseUnset } from './globals';
import { HEADERS } from './headers';
import { layoutOf, type Layout } from './layout';
import type { Subject } from './subject';

export const PARTS = ['pullback', 'tangent', 'second'] as const;
export type PartName = (typeof PARTS)[number];

/** What a caller needs to choose the roles and a template's instance. */
export interface Description extends Layout {
  readonly version: 1;
  readonly name: string;
  readonly template?: { readonly name: string; readonly parameters: string; readonly usesTorch: boolean };
  /** The globals that a call must set. */
  readonly required: readonly string[];
  readonly usesDynamicShared: boolean;
  readonly isHost: boolean;
  readonly headers: Readonly<Record<string, string>>;
}

/** One library of a binding. */
export interface Part extends Layout {
  readonly version: 1;
  readonly source: string;
  /** The source as a C++ compiler takes it, where that differs. */
  readonly hostSource?: string;
  /** C++'s names of what the host functions launch, and of the globals. */
  readonly kernels: readonly string[];
  readonly variables: readonly string[];
  /** The arrays whose contents the backward may read. */
  readonly reads: readonly string[];
  readonly checksBounds: boolean;
  /** For a host function: copies of its files under `cpu` and `gpu`, the folders to search in those, and what to link. */
  readonly program?: {
    readonly files: Readonly<Record<string, string>>;
    readonly includeDirs: readonly string[];
    readonly libraries: readonly string[];
  };
}

export interface PartRequest {
  readonly part: PartName;
  readonly wrt: readonly string[];
  readonly of: readonly string[];
  /** The globals that each call sets. */
  readonly set: readonly string[];
  readonly checksBounds: boolean;
}

export type Report = Pick<Differentiated, 'diagnostics' | 'timings'>;

export function describe({ module, kernel, globals, files }: Subject): Description {
  refuseUnset(globals.filter(({ isSettable }) => !isSettable));
  const settable = globals.filter(({ isSettable }) => isSettable);
  const template = kernel.template && {
    name: kernel.id.replace(/<.*/, ''),
    parameters: kernel.template.parameters,
    usesTorch: files.some(({ text }) => /\b(at|c10|torch)::|<(ATen|c10|torch)\//.test(text)),
  };
  return {
    version: 1,
    name: kernel.name,
    ...(template && { template }),
    ...layoutOf(
      module,
      kernel,
      settable.map(({ global }) => global),
      [],
    ),
    required: settable.filter(({ isUnset }) => isUnset).map(({ global }) => global.name),
    usesDynamicShared: kernel.usesDynamicShared === true,
    isHost: false,
    headers: HEADERS,
  };
}

function checkingBounds(id: string, { arrays }: Layout): Plugin {
  const declare: Pass = {
    ...declareCompanions,
    run(source, context) {
      const module = declareCompanions.run(source, context);
      const more = module.functions.flatMap((func) => sharedBytesParameter(func) ?? []).slice(0, 1);
      return {
        ...module,
        functions: [...module.functions, boundsChecker(module, functionById(module, id), arrays, more)],
      };
    },
  };
  return { name: 'bind', pipeline: (passes) => replacePass(passes, declare.name, declare) };
}

/** Stops on the shadows of by-value data that Python has no way to lay out. */
function refuseShadows(kernel: Func, { reals, arrays }: Layout, part: PartName): void {
  for (const { name, variable } of reals.filter(({ active }) => active)) {
    const isNarrow = reals.some((each) => each.variable === variable && sizeOf(scalar(each.scalar)) < 4);
    const hasArrays = arrays.some((each) => each.variable === variable && each.active);
    if (isNarrow)
      refuse(
        kernel.location,
        `a binding has no derivative for '${name}', as '${variable}' has 16-bit numbers`,
        'Pass a float.',
      );
    if (hasArrays && part === 'second')
      refuse(
        kernel.location,
        `a binding has no second derivative where both '${name}' and an array of '${variable}' are active`,
        'Make one of them a parameter of its own.',
      );
  }
}

const PRIVATE_KERNEL = /^\[\[maybe_unused\]\] static (__global__ void(?: \w+\(\d+\))?\s+(\w+)\([^{]*\{\n)([^]*?)^\}$/gm;

const LAUNCHER_GUARD =
  /^#if defined\(__CUDACC__\) && !defined\(__CUDACC_RTC__\)$(?=[^{#]*cudaError_t\s+\w+_launch\()/gm;

/** Gives every platform the companions' launchers, and spares the host's compiler the kernels that only NVRTC needs. */
const forEveryPlatform = (code: string) =>
  code
    .replace(LAUNCHER_GUARD, '#ifdef KERNGRAD_LAUNCHES')
    .replace(PRIVATE_KERNEL, '$1#ifndef KERNGRAD_DRIVER\n$3#endif\n}');

const MODES = { pullback: 'pullback', tangent: 'forward', second: 'reverse' } as const;

export function partOf(
  source: SourceFile,
  subject: Subject,
  options: DifferentiateOptions,
  { part, wrt, of, set, checksBounds }: PartRequest,
): Report & { readonly manifest: Part } {
  const { kernel, globals } = subject;
  const isSet = (name: string) => set.includes(name);
  refuseUnset(globals.filter(({ global, isSettable }) => !isSettable || !isSet(global.name)));
  const setGlobals = globals.map(({ global }) => global).filter(({ name }) => isSet(name));
  const layout = layoutOf(subject.module, kernel, setGlobals, [...wrt, ...of]);
  refuseShadows(kernel, layout, part);

  const checks = checksBounds && part === 'pullback' ? [checkingBounds(kernel.id, layout)] : [];
  const { code, manifest, module, diagnostics, timings } = differentiate(source, {
    ...options,
    standalone: true,
    kernels: [kernel.id],
    wrt,
    of,
    modes: [MODES[part]],
    order: part === 'second' ? 2 : 1,
    // These are about adjoints.
    ...(part === 'tangent' && { workspace: false, deterministic: false }),
    plugins: [...checks, ...(options.plugins ?? [])],
  });
  const [pullback] = manifest.pullbacks;
  const functions: BoundFunctions = pullback
    ? { pullback, boundsChecker: manifest.companions.find(({ order }) => order === 0) }
    : { companion: at(manifest.companions, -1) };
  const entry = entryPoint(layout, functions);
  const namespace = /^#ifndef (KERNGRAD_\w+)$/m.exec(code)?.[1]?.toLowerCase();
  invariant(namespace, 'an output starts with its guard');
  const kernels = [
    ...(pullback ? [kernel.spelling ?? kernel.id] : []),
    ...manifest.companions.map(({ name }) => name),
    ...Array.from(code.matchAll(PRIVATE_KERNEL), ([, , name]) => `${namespace}::${name}`),
    ...entry.kernels,
  ];
  const variables = [...module.globals.map(({ name }) => name), ...entry.variables];
  const text = [forEveryPlatform(code), entry.code, driverTables(kernels, variables)].join('\n');
  const hostSource = rewriteForCpu(text);
  const reads = pullback?.reads ?? [];
  return {
    manifest: {
      version: 1,
      ...layout,
      source: text,
      ...(hostSource !== text && { hostSource }),
      kernels,
      variables,
      reads,
      checksBounds: checks.length > 0,
    },
    diagnostics,
    timings,
  };
}
