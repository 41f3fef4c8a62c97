import { alignmentOf, fieldAlignment, type Assumption, type Field, type Module, type StructType } from '@kerngrad/ir';
import { stringLiteral } from './text/literals';
import { wrapCode, wrapComment } from './text/wrap';
import { printAssumptions } from './unit/assumptions';
import { definition, printCompanion } from './unit/companion';
import { printFunction, type PrintedFunction } from './unit/function';
import { shortHash } from './unit/hash';
import { printHostFunction, printLaunched, printPrivateHostFunction } from './unit/host';
import { NAMES_IN_HELPERS, NAMES_OF_HELPERS, guarded, hiddenFromMacros, printSupport } from './unit/support';
import { OWN_LINE, OWN_NAMESPACE, createUnit, type Unit } from './unit/unit';
import { printWideTypes } from './unit/wide-types';

export { CUDA } from './target';
export { manifestOf, type CompanionEntry, type Manifest, type ParameterEntry } from './manifest';

export interface EmitOptions {
  /** The source file, as the opening comment names it. */
  readonly sourceName: string;
  /** Code to put first, in place of the source that the output would otherwise follow. */
  readonly prologue?: string | undefined;
  /** What the compiler is to confirm about the build. */
  readonly assumptions?: readonly Assumption[] | undefined;
  /** The output's own name. With it, `#line` directives map each statement to the source line that it came from. */
  readonly lineDirectives?: string | undefined;
}

/** An empty name is an anonymous namespace. */
function inNamespace(path: readonly string[], declarations: readonly string[]): string[] {
  if (!declarations.length || !path.length) return [...declarations];
  const heads = (path.includes('') ? path : [path.join('::')]).map((name) => `namespace ${name}`.trim());
  const closings = heads.map((head) => `}  // ${head}`).reverse();
  return [heads.map((head) => `${head} {`).join('\n'), ...declarations, closings.join('\n')];
}

function placement(field: Field): string {
  const alignment = fieldAlignment(field);
  if (alignment > alignmentOf(field.type)) return `alignas(${alignment}) `;
  return alignment < alignmentOf(field.type) ? `__attribute__((packed, aligned(${alignment}))) ` : '';
}

function printMirror(type: StructType, unit: Unit): string {
  const fields = type.fields.map(
    (field) => `  ${placement(field)}${unit.declare(field.type, unit.fieldName(type, field))};`,
  );
  const alignment = type.alignment === undefined ? '' : `alignas(${alignmentOf(type)}) `;
  return [`struct ${alignment}${unit.mirrorName(type)} {`, ...fields, '};'].join('\n');
}

const COLD = '// Repeats derivative arithmetic whose result was not finite: in double, and so that zero wins.\n';

function printHelpers(unit: Unit): string[] {
  const head = ({ func, result }: PrintedFunction) =>
    `__device__ ${func.cold === 'apart' ? 'KERNGRAD_OUT_OF_LINE ' : ''}inline ${result} ${unit.helperName(func)}`;
  const parameters = (each: PrintedFunction) => [
    ...each.parameters.map(({ declaration }) => declaration),
    ...each.outputs,
  ];
  const helpers = unit.helpers.flatMap((func) => (func.kind === 'device' ? printFunction(func, false, unit) : []));
  if (unit.helpers.some(({ cold }) => cold === 'apart')) unit.use('out_of_line');
  const prototypes = helpers
    .filter(({ func }) => unit.recursive.includes(func))
    .map((each) => wrapCode(`${head(each)}(${parameters(each).join(', ')});`, 0).join('\n'));
  return [
    ...(unit.mirrors.length > 1 ? [unit.mirrors.map((type) => `struct ${unit.mirrorName(type)};`).join('\n')] : []),
    ...unit.mirrors.map((type) => printMirror(type, unit)),
    ...prototypes,
    ...helpers.map((each) => (each.func.cold ? COLD : '') + definition(head(each), parameters(each), each.body)),
    ...unit.helpers.flatMap((func) => (func.kind === 'kernel' ? printLaunched(func, unit) : [])),
    ...unit.helpers.flatMap((func) => (func.kind === 'host' ? printPrivateHostFunction(func, unit) : [])),
  ].map((text) => text.replaceAll(`${OWN_NAMESPACE}::`, ''));
}

function printCompanions(unit: Unit): string[] {
  const byNamespace = new Map<string, { path: readonly string[]; declarations: Set<string> }>();
  for (const func of [...unit.companions, ...unit.hostFunctions]) {
    const key = JSON.stringify(func.namespace);
    const group = byNamespace.get(key) ?? { path: func.namespace, declarations: new Set() };
    byNamespace.set(key, group);
    for (const text of (func.kind === 'host' ? printHostFunction : printCompanion)(func, unit))
      group.declarations.add(text);
  }
  return [...byNamespace.values()].flatMap(({ path, declarations }) => inNamespace(path, [...declarations]));
}

/** NVRTC has these functions built in, and no headers. Every other compiler needs them declared. */
function standardHeaders(code: string): string[] {
  const includes = Object.entries({ 'f?printf': 'stdio.h', memcpy: 'string.h' })
    .filter(([name]) => new RegExp(`\\b${name}\\(`).test(code))
    .map(([, header]) => `#include <${header}>`);
  return includes.length ? [['#ifndef __CUDACC_RTC__', ...includes, '#endif'].join('\n')] : [];
}

/** Prints the public companions of a module, with everything that they need and the source does not provide. */
export function emitCuda(module: Module, options: EmitOptions): string {
  const { sourceName, prologue, lineDirectives, assumptions = [] } = options;
  const unit = createUnit(module, lineDirectives !== undefined);
  const functions = [...inNamespace([OWN_NAMESPACE], printHelpers(unit)), ...printCompanions(unit)];
  const wideTypes = printWideTypes(unit);
  if (assumptions.some(({ kind }) => kind === 'macro')) unit.use('assume_macro');
  const supports = hiddenFromMacros([...unit.supports.values()].map(printSupport), NAMES_IN_HELPERS, unit.reserved);
  const own = [
    ...inNamespace(['kerngrad'], supports),
    ...printAssumptions(assumptions),
    ...wideTypes,
    ...hiddenFromMacros(functions, NAMES_OF_HELPERS, unit.reserved),
  ].join('\n\n');
  const code = [...standardHeaders(own), ...(prologue === undefined ? [] : [prologue.trim()]), own].join('\n\n');
  const hash = shortHash(code);
  const usage = prologue === undefined ? 'Compile it after that file.' : 'It compiles alone.';
  const opening = wrapComment(`Generated by kerngrad from ${sourceName}. ${usage}`).join('\n');
  const text = `${opening}\n${guarded(hash, `\n${code.replaceAll(OWN_NAMESPACE, `kerngrad_${hash}`)}\n`)}\n`;
  if (lineDirectives === undefined) return text;
  return text
    .split('\n')
    .map((line, i) => (line === OWN_LINE ? `#line ${i + 2} ${stringLiteral(lineDirectives)}` : line))
    .join('\n');
}
