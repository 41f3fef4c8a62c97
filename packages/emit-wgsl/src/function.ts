import {
  addressOf,
  computedAs,
  nameTemporaries,
  newVariable,
  read,
  structureBody,
  wrapCode,
  wrapComment,
} from '@kerngrad/codegen';
import type { Expr, Variable } from '@kerngrad/codegen';
import { contains, countUses, lookup, nameOf, pointee, type Func, type Value } from '@kerngrad/ir';
import { cleanUp, synchronizes } from '@kerngrad/portable';
import { createDialect } from './dialect';
import { hideOperands } from './hide-operands';
import { isLaneCall, lowerLanes, splitKeys } from './lanes';
import { lowerPointers, type MemoryArray, type WithArrays } from './memory';
import { narrowIntegers } from './narrow-integers';
import { refuseWhatWgslLacks } from './refusals';
import { withStraightRounds } from './rings';
import { printBody, reassignedIn } from './text/statement';
import { typeText } from './text/types';
import { createNames } from './text/words';
import type { Declared, Unit } from './unit';

/** The function with no pointers, and with the arrays that it still uses. */
export function prepare(source: Func, { hasFloatAtomics }: Unit, status?: Value): WithArrays {
  const checked = cleanUp(source);
  refuseWhatWgslLacks(checked);
  const lowered = lowerPointers(cleanUp(lowerLanes(hideOperands(cleanUp(withStraightRounds(checked))))), {
    status,
    hasFloatAtomics,
  });
  const func = cleanUp(narrowIntegers(splitKeys(cleanUp(lowered.func))));
  const uses = countUses(func.body);
  const isUsed = ({ value, root }: MemoryArray) =>
    uses.has(value) || (root.value === status && contains(func.body, isLaneCall));
  return { ...lowered, func, arrays: lowered.arrays.filter(isUsed) };
}

interface Surroundings {
  readonly scalars: readonly { readonly value: Value; readonly name: string }[];
  readonly declared: ReadonlyMap<MemoryArray, Declared>;
  /** Further names that the body's variables must not hide. */
  readonly taken: readonly string[];
}

/** Prints a body, and says what it calls its scalar parameters and the pointers to its results. */
export function printLines({ func, arrays }: WithArrays, { scalars, declared, taken }: Surroundings, unit: Unit) {
  const variables = scalars.map(({ value, name }) => newVariable(name, computedAs(value.type), 'parameter'));
  const parameters = new Map<Value, Expr>(
    variables.flatMap((variable, i) => (scalars[i] ? [[scalars[i].value, read(variable)]] : [])),
  );
  const given = new Map<Variable, string>();
  for (const [{ value }, { name }] of declared) {
    const object = newVariable(name, pointee(value), 'fixed');
    parameters.set(value, addressOf(read(object), value.type));
    given.set(object, name);
  }
  const { yields } = func.body;
  const outputs = (yields.length > 1 ? yields : []).map((operand) =>
    newVariable(`${nameOf(operand) ?? 'result'}_out`, computedAs(operand.type), 'fixed'),
  );

  const mentioned = new Set([...given.values(), ...taken]);
  const scope = {
    module: unit.module,
    arrays: new Map(arrays.map((array) => [array.value, array])),
    mention: (name: string) => (mentioned.add(name), name),
    nameOfHelper: unit.nameOf,
    functionOfArray: (kind: Parameters<Unit['functionOfArray']>[0], array: MemoryArray) =>
      unit.functionOfArray(kind, array, lookup(declared, array)),
  };
  const boundary = { parameters, variables, outputs, returned: undefined };
  const restrictions = { choosesEagerly: true, keepsFlags: contains(func.body, synchronizes) };
  const body = structureBody(func, boundary, unit.module, (values) => createDialect(scope, values), restrictions);

  const names = createNames((name) => mentioned.has(name));
  const reassigned = reassignedIn(body);
  const named = variables.map((variable) => {
    given.set(variable, names.claim(variable.hint));
    return { name: lookup(given, variable), type: variable.type, isReassigned: reassigned.has(variable) };
  });
  const initial = named.map((each) => ({
    ...each,
    passedAs: each.isReassigned ? names.claim(`${each.name}_in`) : each.name,
  }));
  const pointers = outputs.map((variable) => {
    const name = names.claim(variable.hint);
    given.set(variable, `*${name}`);
    return `${name}: ptr<function, ${typeText(variable.type)}>`;
  });
  return { scalars: initial, pointers, mentioned, lines: printBody(body, given, names, nameTemporaries(body).nameOf) };
}

/** A function's parameters cannot be assigned, so one that the body assigns is copied. */
export function printHelper(source: Func, unit: Unit): string {
  const prepared = prepare(source, unit);
  const { scalars, pointers, lines } = printLines(
    prepared,
    { scalars: source.params, declared: new Map(), taken: [] },
    unit,
  );
  const parameters = [...scalars.map(({ passedAs, type }) => `${passedAs}: ${typeText(type)}`), ...pointers];
  const [only, other] = source.body.yields;
  const result = only && !other ? ` -> ${typeText(only.type)}` : '';
  return [
    ...(source.purpose === undefined ? [] : wrapComment(source.purpose)),
    ...wrapCode(`fn ${unit.nameOf(source)}(${parameters.join(', ')})${result} {`, 0),
    ...scalars.flatMap(({ name, passedAs, isReassigned }) => (isReassigned ? `  var ${name} = ${passedAs};` : [])),
    ...lines,
    '}',
  ].join('\n');
}
