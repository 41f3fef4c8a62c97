// The tangent and the adjoint of a host function.
import { wrapCode, wrapComment } from '@kerngrad/codegen';
import { unreachable, type Holding, type HostProgram, type HostShadow, type Mode } from '@kerngrad/ir';
import type { CompanionEntry, ParameterEntry } from '../manifest';
import { createNames } from '../text/names';
import { definition } from '../unit/companion';

const SUFFIX: Readonly<Record<Mode, string>> = { forward: '_d', reverse: '_b' };

interface Declared extends ParameterEntry {
  readonly defaultArgument?: string | undefined;
}

function parametersOf(program: HostProgram, mode: Mode): Declared[] {
  const role = mode === 'forward' ? 'tangent' : 'adjoint';
  const shadowOf = (of: string, shadow: HostShadow): Declared => ({
    name: of + SUFFIX[mode],
    type: shadow[role],
    role,
    of,
    use: shadow.outputs.length > 0 ? 'writes' : 'reads',
  });
  const { type, isActive } = program.result;
  const result: Declared = {
    name: `result${SUFFIX[mode]}`,
    type: mode === 'forward' ? `${type}&` : type,
    role,
    of: 'return',
    use: 'writes',
  };
  const declared = [
    ...program.parameters.flatMap(({ name, type: own, defaultArgument, shadow }): Declared[] => [
      { name, type: own, defaultArgument, role: shadow ? 'active' : 'passive' },
      ...(shadow ? [shadowOf(name, shadow)] : []),
    ]),
    ...(isActive ? [result] : []),
    ...program.globals.map((global) => shadowOf(global.name, global)),
  ];
  const names = createNames((name) => program.parameters.some((each) => each.name === name));
  return declared.map((each) => (each.of === undefined ? each : { ...each, name: names.claim(each.name) }));
}

const resultType = ({ result }: HostProgram, mode: Mode) => (mode === 'forward' ? result.type : 'void');

export function describeHostCompanion(program: HostProgram, mode: Mode): CompanionEntry {
  const instance = program.template ? `<${program.template.arguments.join(', ')}>` : '';
  return {
    name: [...program.namespace.filter(Boolean), program.name + SUFFIX[mode] + instance].join('::'),
    primal: program.primal + instance,
    mode,
    order: 1,
    kind: 'host',
    result: resultType(program, mode),
    parameters: parametersOf(program, mode).map(({ defaultArgument: _, ...entry }) => entry),
    tapeBytes: 0,
    scratch: [],
  };
}

interface Printing {
  readonly sweep: string;
  readonly mode: Mode;
  /** What the name of a variable's shadow adds to the variable's. */
  readonly suffixOf: (path: string) => string;
}

function printHolding(holding: Holding, printing: Printing): string[] {
  const { sweep, mode, suffixOf } = printing;
  const { primal } = holding;
  switch (holding.kind) {
    case 'state':
    case 'flat-state':
      return mode === 'reverse' ? [`${sweep}.${holding.kind === 'state' ? 'keep' : 'keep_bytes'}(${primal});`] : [];
    case 'passive-array':
      return [`${sweep}.is_passive("${holding.name}", ${primal}, ${!holding.isParameter});`];
    case 'guarded':
      return [`${sweep}.guard(${primal});`];
    case 'passive-host':
      return [`${sweep}.passive_host("${holding.name}", ${primal});`];
    case 'device-array':
    case 'host-array':
    case 'host-numbers':
    case 'host-vector': {
      const { kind, name, shadow, mayMove } = holding;
      return [
        `${sweep}.${kind.replace('-', '_')}("${name}", ${primal}, ${shadow?.(suffixOf(name)) ?? 'nullptr'});`,
        ...(mayMove ? [`${sweep}.stays("${name}", [&] { return (const void*)${primal}; });`] : []),
      ];
    }
    case 'if-present':
    case 'for-each': {
      const inner = holding.inner.flatMap((each) => printHolding(each, printing));
      const head = holding.kind === 'for-each' ? `for (auto& ${holding.each} : ${primal})` : `if (${primal})`;
      return inner.length === 0 ? [] : [`${head} {`, ...inner.map((line) => `  ${line}`), '}'];
    }
    default:
      return unreachable(holding);
  }
}

function comment(program: HostProgram, mode: Mode, declared: readonly Declared[]): string[] {
  const meaning = ({ of, use }: Declared) => {
    const type = program.parameters.find(({ name }) => name === of)?.type;
    const mayBeWritten = type === undefined || /^(?!const\b).*[*&]/.test(type);
    if (of === 'return') return mode === 'forward' ? "gets the result's tangent" : 'the seed of the result';
    if (use === 'reads' && mayBeWritten)
      return mode === 'forward'
        ? `the tangent of ${of}, which is overwritten where ${of} is`
        : `gets the gradient with respect to ${of}: added to, but taken as a seed where ${of} is written`;
    if (mode === 'forward')
      return use === 'reads' ? `the tangent of ${of}` : `in: the tangent of ${of}; out: that of its last value`;
    return use === 'reads'
      ? `added to, never cleared: the gradient with respect to ${of}`
      : `in: the seed of ${of}; out: the gradient of its entry value`;
  };
  const shadows = declared.filter(({ of }) => of !== undefined);
  const width = Math.max(...shadows.map(({ name }) => name.length));
  const opening =
    mode === 'forward'
      ? `Tangent of ${program.name}: does what that does, and carries a tangent along.`
      : `Adjoint of ${program.name}: runs it once, goes back through its launches, and leaves the data as it found it.`;
  const closing = `${mode === 'reverse' ? 'It takes at most kerngrad::host::budget bytes of device memory. ' : ''}A failure throws kerngrad::host::Error.`;
  return [
    ...wrapComment(opening),
    ...shadows.map((each) => `//   ${each.name.padEnd(width)}  ${meaning(each)}`),
    ...wrapComment(closing),
  ];
}

function running(
  { result, recordedCall }: HostProgram,
  mode: Mode,
  sweep: string,
  value: string,
  seed: string,
): string[] {
  const call = result.isNumber ? `${sweep}.returned(${recordedCall})` : recordedCall;
  if (mode === 'reverse' || result.type === 'void')
    return [`${call};`, ...(result.isActive ? [`${sweep}.seed_result(${seed});`] : []), `${sweep}.finish();`];
  return [
    `${result.type} ${value} = ${call};`,
    `${sweep}.finish();`,
    ...(result.isActive ? [`${seed} = ${sweep}.result_tangent();`] : []),
    `return ${value};`,
  ];
}

export function printHostCompanion(program: HostProgram, mode: Mode): string {
  const declared = parametersOf(program, mode);
  const names = createNames((name) => declared.some((each) => each.name === name));
  const sweep = names.claim('sweep');
  const shadowName = (of: string) => declared.find((each) => each.of === of)?.name ?? '';
  const suffixOf = (path: string) => shadowName(path.replace(/\..*/, '')).slice(path.replace(/\..*/, '').length);
  const body = [
    `kerngrad::host::Sweep ${sweep}(kerngrad::host::${mode});`,
    ...program.holdings.flatMap((holding) => printHolding(holding, { sweep, mode, suffixOf })),
    `${sweep}.start();`,
    ...(program.watchesFiles ? [`kerngrad::host::FileWatch ${names.claim('files')};`] : []),
    ...running(program, mode, sweep, names.claim('result'), shadowName('return')),
  ];
  const lastRequired = declared.findLastIndex(({ defaultArgument }) => defaultArgument === undefined);
  const declarations = declared.map(({ name, type, defaultArgument }, i) => {
    const text = /\([*&]\)/.test(type) ? type.replace(/\(([*&])\)/, `($1${name})`) : `${type} ${name}`;
    return i > lastRequired ? `${text} = ${defaultArgument}` : text;
  });
  const head = `inline ${resultType(program, mode)} ${program.name}${SUFFIX[mode]}`;
  return [
    ...comment(program, mode, declared),
    ...(program.template ? [`template <${program.template.parameters}>`] : []),
    definition(
      head,
      declarations,
      body.flatMap((line) => wrapCode(line.trimStart(), 2 + line.search(/\S/))),
    ),
  ].join('\n');
}
