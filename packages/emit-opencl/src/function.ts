import { nameTemporaries, newVariable, printBody, read, structureBody, wrapCode } from '@kerngrad/codegen';
import type { Declare, SpacedPointer, Variable } from '@kerngrad/codegen';
import {
  VOID,
  alignmentOf,
  at,
  contains,
  isAggregate,
  isBool,
  lookup,
  nameOf,
  operandOf,
  pointerTo,
  refuse,
  resultOf,
  scalar,
  typeName,
  walk,
} from '@kerngrad/ir';
import type { Func, Location, Module, Operand, Type, Value } from '@kerngrad/ir';
import { isDynamicShared, synchronizes } from '@kerngrad/portable';
import { markLoopResults, markOverwrittenValues, rejoinInLoops } from './barriers';
import { openClDialect } from './dialect';
import { createNames } from './names';
import { retype } from './retype';
import { opaqueName, type Types } from './types';

/** What the functions of one output share. */
export interface Unit {
  readonly module: Module;
  readonly types: Types;
  readonly nameOf: (func: Func) => string;
  /** Whether a function has the name. */
  readonly isTaken: (name: string) => boolean;
  readonly mapsLines: boolean;
}

export interface PrintedFunction {
  readonly text: string;
  /** How a parameter, or a copy of the dynamic shared memory, is declared. */
  readonly spelled: (value: Value) => { readonly name: string; readonly type: string };
}

/** Its type makes the driver align the memory for anything. */
const DYNAMIC_SHARED: SpacedPointer = {
  ...pointerTo({ ...scalar('unsigned'), enumeration: 'uint4' }),
  space: '__local',
};

function foreignPart(type: Type): Type | undefined {
  if (type.kind === 'pointer') return foreignPart(type.to);
  if (type.kind === 'array') return foreignPart(type.element);
  if (type.kind === 'struct') return type.fields.map((field) => foreignPart(field.type)).find(Boolean);
  return type.kind === 'opaque' && opaqueName(type) === undefined ? type : undefined;
}

function refuseForeignTypes({ params, body, location }: Func): void {
  const check = (values: readonly Value[], place: Location) => {
    const foreign = values.map(({ type }) => foreignPart(type)).find(Boolean);
    if (foreign)
      refuse(place, `OpenCL has no ${typeName(foreign)}`, 'Use plain numbers and structs, or --target cuda.');
  };
  walk(body, (op) => check(op.results, op.location));
  check(
    params.map(({ value }) => value),
    location,
  );
}

const inGlobalMemory = ({ type }: Operand) => type.kind === 'pointer' && (type as SpacedPointer).space === '__global';

/** No thread can see another's store unless some array is written. The status is never read. */
const writesGlobals = ({ params, body }: Func) =>
  contains(
    body,
    (op) =>
      ['store', 'accumulate', 'atomic'].includes(op.kind) &&
      inGlobalMemory(operandOf(op)) &&
      operandOf(op) !== at(params, -1).value,
  );

export function printFunction(source: Func, unit: Unit): PrintedFunction {
  const { module, types } = unit;
  const { func: typed, replaced } = retype(rejoinInLoops(source));
  const func = markOverwrittenValues(markLoopResults(typed));
  refuseForeignTypes(func);
  const isKernel = func.kind === 'kernel';
  const { yields } = func.body;

  const own = new Map(
    func.params.map(({ name, value, restrict }) => [
      value,
      newVariable(name, value.type, restrict ? 'fixed' : 'parameter'),
    ]),
  );
  const sharedParameters = new Map(
    func.body.ops
      .filter(isDynamicShared)
      .map((op) => [resultOf(op), newVariable(`${resultOf(op).name ?? 'shared'}_memory`, DYNAMIC_SHARED, 'fixed')]),
  );
  const outputs = (yields.length > 1 ? yields : []).map((each) =>
    newVariable(`${nameOf(each) ?? 'result'}_out`, each.type, 'fixed'),
  );
  // A kernel's status comes last.
  const declared = [...own.values()].toSpliced(-1, 0, ...sharedParameters.values());
  const parameters = new Map([...own].map(([value, variable]) => [value, read(variable)]));

  const scope = {
    module,
    types,
    nameOfHelper: unit.nameOf,
    sharedParameters,
    fencesGlobals: isKernel && writesGlobals(func),
  };
  const statements = structureBody(
    func,
    { parameters, variables: declared, outputs, returned: undefined },
    module,
    (values) => openClDialect(values, scope),
    { keepsFlags: contains(func.body, synchronizes) },
  );

  function allocate({ target: { type }, shared, volatile, zeroed, alignment = 1 }: Declare, name: string): string[] {
    const aligned = alignment > alignmentOf(type) ? ` __attribute__((aligned(${alignment})))` : '';
    const zeros = !zeroed ? '' : isAggregate(type) || type.kind === 'opaque' ? ' = {0}' : ' = 0';
    return [`${shared ? '__local ' : ''}${volatile ? 'volatile ' : ''}${types.declare(type, name)}${aligned}${zeros}`];
  }

  const names = createNames(unit.isTaken);
  const given = new Map([
    ...declared.map((each) => [each, names.claim(each.hint)] as const),
    ...outputs.map((each) => [each, `*${names.claim(each.hint)}`] as const),
  ]);
  const style = { declare: types.declare, allocate, mapsLines: unit.mapsLines };
  const body = printBody(statements, given, names, nameTemporaries(statements).nameOf, style);

  // A kernel cannot take a bool.
  const typeOf = ({ type }: Variable) => (isKernel && isBool(type) ? scalar('unsigned char') : type);
  const isRestricted = (variable: Variable) =>
    func.params.some(({ value, restrict }) => restrict && own.get(value) === variable);
  const declarations = [...declared, ...outputs].map((each) =>
    types.declare(typeOf(each), `${isRestricted(each) ? 'restrict ' : ''}${lookup(given, each)}`),
  );
  const result = types.declare(yields.length === 1 ? at(yields, 0).type : VOID, '');
  const head = isKernel
    ? '__kernel void'
    : `static ${func.cold === 'apart' ? '__attribute__((noinline)) ' : ''}${result}`;
  return {
    text: [...wrapCode(`${head} ${unit.nameOf(source)}(${declarations.join(', ') || 'void'}) {`, 0), ...body, '}'].join(
      '\n',
    ),
    spelled(value) {
      const variable = lookup(new Map<Operand, Variable>([...own, ...sharedParameters]), lookup(replaced, value));
      return { name: lookup(given, variable), type: types.declare(typeOf(variable), '') };
    },
  };
}
