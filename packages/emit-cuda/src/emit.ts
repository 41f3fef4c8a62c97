import { withOwnLines, wrapCode, wrapComment } from '@kerngrad/codegen';
import { alignmentOf, fieldAlignment, type Assumption, type Field, type Module, type StructType } from '@kerngrad/ir';
import { printAssumptions } from './unit/assumptions';
import { definition, printCompanion } from './unit/companion';
import { declareParameter, printFunction, type PrintedFunction } from './unit/function';
import { shortHash } from './unit/hash';
import { printHostFunction, printLaunched, printPrivateHostFunction } from './unit/host';
import { NAMES_IN_HELPERS, NAMES_OF_HELPERS, guarded, hiddenFromMacros, printSupport } from './unit/support';
import { OWN_NAMESPACE, createUnit, type Unit } from './unit/unit';
import { printWideTypes } from './unit/wide-types';
import { NVIDIA, type Vendor } from './vendor';

export interface EmitOptions {
  /** The source file, as the opening comment names it. */
  readonly sourceName: string;
  /** Code to put first, in place of the source that the output would otherwise follow. */
  readonly prologue?: string | undefined;
  /** What the compiler is to confirm about the build. */
  readonly assumptions?: readonly Assumption[] | undefined;
  /** The output's own name. With it, `#line` directives map each statement to the source line that it came from. */
  readonly lineDirectives?: string | undefined;
  /** For a part of a larger output: the support code that is there already. This part's is added. */
  readonly printed?: Set<string> | undefined;
}

/** An empty name is an anonymous namespace. */
export function inNamespace(path: readonly string[], declarations: readonly string[]): string[] {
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

/** A function that is kept out of line is `static`, since g++ warns of two declarations that are also `inline`. */
function headOf({ func, result }: PrintedFunction, unit: Unit): string {
  const specifiers = func.cold === 'apart' ? 'static __device__ KERNGRAD_OUT_OF_LINE' : '__device__ inline';
  return `${specifiers} ${result} ${unit.helperName(func)}`;
}

function printHelper(helper: PrintedFunction, unit: Unit): string {
  const { func, parameters, outputs, body } = helper;
  const declarations = [...parameters.map(({ declaration }) => declaration), ...outputs];
  const comment = func.purpose === undefined ? [] : wrapComment(func.purpose);
  return [...comment, definition(headOf(helper, unit), declarations, body)].join('\n');
}

function printPrototype(helper: PrintedFunction, unit: Unit): string {
  const types = [...helper.parameters.map(({ parameter }) => declareParameter(parameter, '', unit)), ...helper.outputs];
  return wrapCode(`${headOf(helper, unit)}(${types.join(', ')});`, 0).join('\n');
}

function inOwnNamespace(declarations: readonly string[]): string[] {
  const unqualified = declarations.map((text) => text.replaceAll(`${OWN_NAMESPACE}::`, ''));
  return inNamespace([OWN_NAMESPACE], unqualified);
}

/** The companions, after what they call. Cold functions are only declared there, and defined at the end. */
function printFunctions(unit: Unit): string[] {
  const warm = unit.helpers
    .filter(({ kind, cold }) => kind === 'device' && !cold)
    .map((func) => printFunction(func, false, unit));
  const kernels = unit.helpers.flatMap((func) => (func.kind === 'kernel' ? printLaunched(func, unit) : []));
  const hosts = unit.helpers.flatMap((func) => (func.kind === 'host' ? printPrivateHostFunction(func, unit) : []));
  const companions = printCompanions(unit);
  const cold = unit.helpers.filter(({ cold }) => cold).map((func) => printFunction(func, false, unit));
  if (cold.some(({ func }) => func.cold === 'apart')) unit.use('out_of_line');
  const recursive = warm.filter(({ func }) => unit.recursive.includes(func));
  const group = (lines: readonly string[], ...heading: string[]) =>
    lines.length ? [[...heading, ...lines].join('\n')] : [];
  return [
    ...inOwnNamespace([
      ...group(unit.mirrors.length > 1 ? unit.mirrors.map((type) => `struct ${unit.mirrorName(type)};`) : []),
      ...unit.mirrors.map((type) => printMirror(type, unit)),
      ...group(
        cold.map((each) => printPrototype(each, unit)),
        '// Checks and rare paths, defined at the end of the file.',
      ),
      ...group(recursive.map((each) => printPrototype(each, unit))),
      ...warm.map((each) => printHelper(each, unit)),
      ...kernels,
      ...hosts,
    ]),
    ...companions,
    ...inOwnNamespace(cold.map((each) => printHelper(each, unit))),
  ];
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

function headersFor(code: string, vendor: Vendor): string[] {
  if (vendor.includes.length > 0) return [vendor.includes.map((name) => `#include <${name}>`).join('\n')];
  // NVRTC has these functions built in, and no headers. Every other compiler needs them declared.
  const includes = Object.entries({ 'f?printf': 'stdio.h', memcpy: 'string.h' })
    .filter(([name]) => new RegExp(`\\b${name}\\(`).test(code))
    .map(([, header]) => `#include <${header}>`);
  const groups = code.includes('cooperative_groups::this_grid') ? ['#include <cooperative_groups.h>'] : [];
  return [...(includes.length ? [['#ifndef __CUDACC_RTC__', ...includes, '#endif'].join('\n')] : []), ...groups];
}

/** Prints the public companions of a module, with everything that they need and the source does not provide. */
export function emitCuda(module: Module, options: EmitOptions, vendor = NVIDIA): string {
  const { sourceName, prologue, lineDirectives, assumptions = [], printed } = options;
  const unit = createUnit(module, lineDirectives !== undefined, vendor);
  const functions = printFunctions(unit).map((text) => vendor.respell(text, unit.include));
  const wideTypes = printWideTypes(unit);
  if (assumptions.some(({ kind }) => kind === 'macro')) unit.use('assume_macro');
  const missing = [...unit.supports.values()].filter(({ name }) => !printed?.has(name));
  for (const { name } of missing) printed?.add(name);
  const supports = hiddenFromMacros(missing.map(printSupport), NAMES_IN_HELPERS, unit.reserved);
  const own = [
    ...inNamespace(['kerngrad'], supports),
    ...printAssumptions(assumptions, vendor),
    ...wideTypes,
    ...hiddenFromMacros(functions, NAMES_OF_HELPERS, unit.reserved),
  ].join('\n\n');
  const code = [...headersFor(own, vendor), ...(prologue === undefined ? [] : [prologue.trim()]), own].join('\n\n');
  const hash = shortHash(code);
  const usage = prologue === undefined ? 'Compile it after that file.' : 'It compiles alone.';
  const opening = wrapComment(`Generated by kerngrad from ${sourceName}. ${usage}`).join('\n');
  const named = guarded(hash, `\n${code.replaceAll(OWN_NAMESPACE, `kerngrad_${hash}`)}\n`);
  if (printed) return own === '' ? '' : named;
  const text = `${opening}\n${named}\n`;
  return lineDirectives === undefined ? text : withOwnLines(text, lineDirectives);
}
