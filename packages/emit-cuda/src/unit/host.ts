// Host functions, and the kernels that only they launch.
import { wrapCode } from '@kerngrad/codegen';
import { functionById, invariant, type Func } from '@kerngrad/ir';
import { INTERNAL, boundsOf, definition, storageOf } from './companion';
import { placeSharedCopies } from './dynamic-shared';
import { printFunction, type PrintedFunction } from './function';
import { shortHash } from './hash';
import { describeHostFunction } from './host-comments';
import { guarded } from './support';
import { genericDeclaration, templateParameters } from './templates';
import type { Unit } from './unit';

/** The macro is defined for nvcc's host pass, and by the CPU runner, which imitates it. */
function onHost(unit: Unit, lines: readonly string[]): string {
  unit.use('host');
  return ['#ifdef KERNGRAD_LAUNCHES', ...lines, '#endif'].join('\n');
}

const declarationsOf = ({ parameters }: PrintedFunction) => parameters.map(({ declaration }) => declaration);

export function printLaunched(func: Func, unit: Unit): string {
  const printed = printFunction(placeSharedCopies(func), false, unit);
  const head = `${INTERNAL}__global__ void${boundsOf(func, unit)} ${unit.helperName(func)}`;
  return definition(head, declarationsOf(printed), printed.body);
}

export function printPrivateHostFunction(func: Func, unit: Unit): string {
  const printed = printFunction(func, false, unit);
  const head = `inline ${printed.result} ${unit.helperName(func)}`;
  return onHost(unit, [definition(head, declarationsOf(printed), printed.body)]);
}

/** A host function that the user calls. Instances of a template repeat the declaration of the primary one. */
export function printHostFunction(func: Func, unit: Unit): string[] {
  const { exported, template } = func;
  invariant(exported, 'not an exported function');
  const printed = printFunction(func, true, unit);
  const comment = describeHostFunction(printed, exported, unit.module);
  const head = `inline ${printed.result} ${func.name}`;
  if (!template)
    return [onHost(unit, [...comment, definition(storageOf(func) + head, declarationsOf(printed), printed.body)])];

  const primal = functionById(unit.module, exported.primal);
  const generics = templateParameters(template.parameters).map(({ declaration }) => declaration);
  const generic = printed.parameters.map((each) => genericDeclaration(each, primal, unit));
  const primary = onHost(unit, [
    `template <${generics.join(', ')}>`,
    ...wrapCode(`${storageOf(func)}${head}(${generic.join(', ')}) = delete;`, 0),
  ]);
  const instance = definition(`${head}<${template.arguments.join(', ')}>`, declarationsOf(printed), printed.body);
  return [
    guarded(`HAS_${func.name}_${shortHash(func.namespace.join('::') + primary)}`, primary),
    onHost(unit, [...comment, 'template <>', instance]),
  ];
}
