import { memoryOf } from '@kerngrad/analysis';
import { functionById, holdsFloat, isFloat, pointee, usageError, reachesFloat, sizeOf } from '@kerngrad/ir';
import type { Func, GlobalVariable, Module, Parameter, Type } from '@kerngrad/ir';
import type { PassOptions } from '@kerngrad/pipeline';
import { closest } from 'fastest-levenshtein';
import { fieldsOf } from './solve';

export const RESULT = 'return';

/** Something that gets a shadow, with the fields that were picked. */
export interface Role {
  readonly name: string;
  readonly global?: GlobalVariable | undefined;
  readonly fields: readonly (readonly string[])[];
  readonly independent: boolean;
  /** The fields that are in `--wrt`, and those that are in `--of`. */
  readonly inputs: readonly (readonly string[])[];
  readonly outputs: readonly (readonly string[])[];
}

type Flag = '--wrt' | '--of';

export const resultParameter = (func: Func): Parameter | undefined =>
  func.params.find(({ passing }) => passing === 'result');
const resultType = (func: Func): Type | undefined => resultParameter(func)?.value.type ?? func.body.yields[0]?.type;

const isByValue = ({ passing, value }: Parameter) => passing === 'copy' || value.type.kind !== 'pointer';
const isWritable = (type: Type): boolean =>
  type.kind === 'pointer' && (type.to.kind === 'pointer' ? isWritable(type.to) : !type.readOnly);

function defaultNames(func: Func, flag: Flag): string[] {
  const floating = func.params.filter(({ passing, value }) => passing !== 'result' && reachesFloat(value.type));
  if (flag === '--wrt')
    return floating.filter((param) => func.kind === 'device' || !isByValue(param)).map(({ name }) => name);
  const written = floating.filter((param) => !isByValue(param) && isWritable(param.value.type)).map(({ name }) => name);
  return returnsFloat(func) ? [...written, RESULT] : written;
}

function returnsFloat(func: Func): boolean {
  const type = resultType(func);
  return type !== undefined && (type.kind === 'pointer' && resultParameter(func) ? holdsFloat(type.to) : isFloat(type));
}

export const returnsAddress = (func: Func): boolean => func.body.yields[0]?.type.kind === 'pointer';

/** The type of a field, looking through the pointers and arrays on the way to it. */
export function fieldType(type: Type, path: readonly string[], name = ''): Type {
  const [first, ...rest] = path;
  if (first === undefined) return type;
  if (type.kind === 'pointer') return fieldType(type.to, path, name);
  if (type.kind === 'array') return fieldType(type.element, path, name);
  const fields = type.kind === 'struct' ? type.fields : [];
  const field = fields.find((each) => each.name === first);
  if (!field)
    usageError(
      `'${name}' has no field '${first}'`,
      suggestion(
        first,
        fields.map((each) => each.name),
      ),
    );
  return fieldType(field.type, rest, `${name}.${first}`);
}

export function suggestion(name: string, candidates: readonly string[]): string | undefined {
  return candidates.length
    ? `Did you mean '${closest(name, candidates)}'? The choices are: ${candidates.join(', ')}.`
    : undefined;
}

const findGlobal = (module: Module, name: string) =>
  module.globals.find((global) => `::${global.name.replace(/^::/, '')}`.endsWith(`::${name.replace(/^::/, '')}`));

function typeOfName(module: Module, func: Func, name: string): Type | undefined {
  if (name === RESULT) return returnsFloat(func) ? resultType(func) : undefined;
  return (
    func.params.find((param) => param.name === name && param.passing !== 'result')?.value.type ??
    findGlobal(module, name)?.type
  );
}

const isRawBytes = (type: Type): boolean =>
  type.kind === 'array' ? isRawBytes(type.element) : type.kind === 'pointer' && sizeOf(type.to) === 1;

/** Whether the function keeps floats in an array of integers. */
const isUsedForFloats = (module: Module, func: Func, name: string, path: readonly string[]): boolean =>
  memoryOf(module, func)
    .accessesIn(func.body)
    .some(
      ({ place, pointer }) =>
        place.root.name === name && fieldsOf(place.path).join() === path.join() && isFloat(pointee(pointer)),
    );

function roleOf(module: Module, func: Func, text: string, flag: Flag): Role | undefined {
  const [name = '', ...path] = text.split('.');
  const whole = typeOfName(module, func, name);
  if (!whole) return undefined;
  const type = fieldType(whole, path, name);
  const param = func.params.find((each) => each.name === name);
  const fail = (problem: string, remedy: string) => usageError(`${flag} ${text}: ${problem}`, remedy, func.location);
  if (!reachesFloat(type) && !isRawBytes(type) && !isUsedForFloats(module, func, name, path))
    fail(`'${text}' holds no floating-point data`, `Leave it out of ${flag}.`);
  if (flag === '--wrt' && name === RESULT) fail('the result is not an input', 'Name it in --of.');
  if (flag === '--of' && param && isFloat(param.value.type))
    fail(`'${name}' is passed by value, so it is not an output`, 'Name it in --wrt.');
  const global = param || name === RESULT ? undefined : findGlobal(module, name);
  return {
    name: global?.name ?? name,
    global,
    fields: [path],
    independent: flag === '--wrt',
    inputs: flag === '--wrt' ? [path] : [],
    outputs: flag === '--of' ? [path] : [],
  };
}

/** What gets a shadow in one function, in the order of naming. Names that belong to other functions are passed over. */
export function rolesOf(module: Module, func: Func, options: PassOptions): Role[] {
  const roles = new Map<string, Role>();
  for (const [flag, names] of [
    ['--wrt', options.wrt],
    ['--of', options.of],
  ] as const) {
    for (const role of (names ?? defaultNames(func, flag)).flatMap((text) => roleOf(module, func, text, flag) ?? [])) {
      const earlier = roles.get(role.name);
      roles.set(
        role.name,
        earlier
          ? {
              ...role,
              fields: [...earlier.fields, ...role.fields],
              inputs: [...earlier.inputs, ...role.inputs],
              outputs: [...earlier.outputs, ...role.outputs],
              independent: earlier.independent || role.independent,
            }
          : role,
      );
    }
  }
  return [...roles.values()];
}

export const entriesOf = (module: Module) => module.entries.map((id) => functionById(module, id));

function isNamedIn(module: Module, text: string): boolean {
  const [name = ''] = text.split('.');
  return entriesOf(module).some((func) => typeOfName(module, func, name));
}

/** The options for some of a module's functions, without the names that belong only to the others. */
export function optionsForPart(whole: Module, part: Module, options: PassOptions): PassOptions {
  checkNames(whole, options);
  const own = (names?: readonly string[]) => names?.filter((text) => isNamedIn(part, text));
  return { ...options, wrt: own(options.wrt), of: own(options.of) };
}

/** Stops on a name that none of the functions has. */
export function checkNames(module: Module, options: PassOptions): void {
  const entries = entriesOf(module);
  for (const text of [...(options.wrt ?? []), ...(options.of ?? [])]) {
    const [name = ''] = text.split('.');
    if (entries.length === 0 || isNamedIn(module, text)) continue;
    const choices = entries.flatMap((func) => [
      ...func.params
        .filter(({ passing, value }) => passing !== 'result' && reachesFloat(value.type))
        .map((param) => param.name),
      ...(returnsFloat(func) ? [RESULT] : []),
    ]);
    const globals = module.globals.filter(({ type }) => reachesFloat(type)).map((global) => global.name);
    const owners = entries.map((func) => `'${func.name}'`).join(' or ');
    usageError(
      `'${name}' is not a parameter of ${owners}, nor a global that it uses`,
      suggestion(name, [...new Set([...choices, ...globals])]),
      entries[0]?.location,
    );
  }
}
