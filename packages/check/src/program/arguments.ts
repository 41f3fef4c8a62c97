// The C++ that makes a host function's arguments: from `--arg` for numbers and arrays, and from `--setup` for the rest.
import { CompileError, at, usageError, type HostParameter, type HostProgram } from '@kerngrad/ir';
import { randomStream } from '../data/random';
import type { TempFolder } from '../run/temp-folder';
import { Arguments, WILDCARD, unusedArguments, type Argument } from '../spec/arguments';
import { namesIn } from '../spec/expression';
import type { Spec } from '../spec/spec';

const MOST_ELEMENTS = 2 ** 28;

const isFloating = ({ element }: HostParameter) => element === 'float' || element === 'double';

function valuesOf(
  parameter: HostParameter,
  argument: Argument,
  count: number,
  args: Arguments,
  seed: number,
): Float64Array {
  if (argument.kind !== 'fill') return argument.kind === 'file' ? argument.values : new Float64Array(0);
  const random = randomStream(seed, parameter.name);
  const items =
    argument.items.length > 0
      ? argument.items
      : [{ low: () => (isFloating(parameter) ? -1 : 0), high: () => (isFloating(parameter) ? 1 : 0) }];
  // The reference runs in double, from the same numbers.
  const round = parameter.element === 'float' ? Math.fround : Number;
  return new Float64Array(count).map((_, index) => {
    const lookup = (name: string, user: string) => (name === 'i' && !args.get('i') ? index : args.scalar(name, user));
    const item = at(items, index % items.length);
    const low = Number(item.low(lookup));
    const high = Number((item.high ?? item.low)(lookup));
    if (!(low <= high) && item.high) usageError(`the range of ${parameter.name}, ${low}..${high}, is empty`);
    return round(isFloating(parameter) ? low + (high - low) * random() : low + Math.floor((high - low + 1) * random()));
  });
}

function lengthOf(name: string, argument: Argument, args: Arguments): number | undefined {
  if (argument.kind === 'file') return argument.values.length;
  if (argument.kind !== 'fill') return 0;
  if (argument.length) return args.count(argument.length, `the length of ${name}`, 0, MOST_ELEMENTS);
  const wildcard = args.get(WILDCARD);
  const isList = argument.items.length > 1 && !argument.items.some(({ high }) => high);
  return isList
    ? argument.items.length
    : wildcard && wildcard !== argument
      ? lengthOf(name, wildcard, args)
      : undefined;
}

const literal = (value: number) =>
  Number.isFinite(value) ? String(value) : value > 0 ? 'INFINITY' : value < 0 ? '-INFINITY' : 'NAN';

function declaration(
  parameter: HostParameter,
  argument: Argument,
  args: Arguments,
  seed: number,
  tempFolder: TempFolder,
): string {
  const { name, form, element } = parameter;
  if (form === 'other')
    usageError(`--arg cannot make ${name}, whose type is ${parameter.type}`, `declare it in C++ with --setup`);
  if (form === 'integer' || form === 'number') {
    const value =
      form === 'integer'
        ? args.scalar(name, 'the function')
        : literal(at([...valuesOf(parameter, argument, 1, args, seed)], 0));
    return `${element} ${name} = ${value};`;
  }
  if (argument.kind === 'null') return `${element}* ${name} = nullptr;`;
  if (argument.kind === 'alias')
    usageError(`--arg cannot make ${name} another name for an array`, `declare it in C++ with --setup`);
  const count =
    lengthOf(name, argument, args) ?? usageError(`${name} has no length`, `give it one: --arg '${name}=[100] -1..1'`);
  const values = valuesOf(parameter, argument, count, args, seed);
  const path = JSON.stringify(
    tempFolder.write(
      tempFolder.freshPath('values'),
      new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
    ),
  );
  if (form === 'host-vector') return `auto ${name} = kerngrad::driver::read_values<${element}>(${path}, ${count});`;
  return `${element}* ${name} = kerngrad::driver::new_array<${element}>(${path}, ${count}, ${form === 'device-array'});`;
}

/** Statements after which each parameter is a variable of its own name. */
export function declareArguments(program: HostProgram, spec: Spec, tempFolder: TempFolder): string[] {
  const { setup = '', seed = 1 } = spec;
  const args = new Arguments(spec.args);
  const inSetup = new Set(namesIn(setup).flatMap((name) => name.split('.')));
  const own = new Set(program.parameters.map(({ name }) => name));
  const [unused] = unusedArguments(spec, new Set([...own, ...inSetup]));
  if (unused !== undefined)
    usageError(`nothing takes or uses the argument ${unused}`, `the arguments are ${[...own].join(', ')}`);
  const extra = Object.keys(spec.args ?? {}).filter((name) => inSetup.has(name) && !own.has(name));
  const before = extra.map((name) => `const auto ${name} = ${args.scalar(name, 'the setup')};`);
  const after: string[] = [];
  const missing: HostParameter[] = [];
  for (const parameter of program.parameters) {
    const { name, type, form, defaultArgument } = parameter;
    const argument =
      args.get(name) ??
      (inSetup.has(name) || defaultArgument || form === 'other' || form === 'integer' ? undefined : args.get(WILDCARD));
    if (argument) before.push(declaration(parameter, argument, args, seed, tempFolder));
    else if (!inSetup.has(name) && defaultArgument !== undefined) after.push(`${type} ${name} = ${defaultArgument};`);
    else if (!inSetup.has(name)) missing.push(parameter);
  }
  if (missing.length === 0) return [...before, `${setup};`, ...after];
  const flagFor = ({ name, type, form }: HostParameter) =>
    form === 'other'
      ? `--setup '${type.replace(/^const |\s*&$/g, '')} ${name} = ...;'`
      : `--arg '${name}=${form === 'integer' ? '100' : form === 'number' ? '0.5' : '[100] -1..1'}'`;
  const message = `running ${program.name} needs ${missing.map(({ name }) => name).join(', ')}`;
  const remedy = `add these, with your own sizes and ranges, or put them in a file for --spec: ${missing.map(flagFor).join(' ')}`;
  throw new CompileError('usage', [{ severity: 'error', message, location: program.location, remedy }]);
}
