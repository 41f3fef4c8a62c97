import {
  addressOf,
  coerce,
  computedAs,
  nameTemporaries,
  newVariable,
  printBody,
  qualifiersOf,
  read,
  structureBody,
  type Expr,
  type Variable,
} from '@kerngrad/codegen';
import {
  VOID,
  at,
  declaredParameters,
  lookup,
  nameOf,
  pointee,
  type Func,
  type Parameter,
  type Type,
  type Value,
} from '@kerngrad/ir';
import { cudaDialect } from '../body/dialect';
import { DIM3, shapesOf } from '../body/launch';
import { styleOf } from '../text/style';
import { createNames } from '../text/names';
import { packType, subscriptsOf } from './packs';
import { DYNAMIC_SHARED } from './support';
import { createScope, type Unit } from './unit';

export interface PrintedParameter {
  /** For a pack, its first member. */
  readonly parameter: Parameter;
  readonly name: string;
  /** Without its default argument. */
  readonly declaration: string;
}

export interface PrintedFunction {
  readonly func: Func;
  readonly result: string;
  readonly parameters: readonly PrintedParameter[];
  /** The declarations of the references that receive several yields. */
  readonly outputs: readonly string[];
  readonly body: readonly string[];
}

export function declareParameter(parameter: Parameter, name: string, unit: Unit): string {
  const { value, passing, restrict, extent, pack } = parameter;
  const { type } = value;
  if (pack) {
    unit.use('Pack');
    return `${packType(parameter, unit.declare(passing === 'value' ? type : pointee(value), ''))} ${name}`;
  }
  if (parameter.axis) return unit.declare(DIM3, name);
  if (passing === 'copy') return unit.declare(pointee(value), name);
  if (passing !== 'value') return unit.declare(pointee(value), `&${name}`, qualifiersOf(type));
  if (type.kind !== 'pointer') return unit.declare(type, name);
  if (restrict) return unit.declare(type, `__restrict__ ${name}`);
  if (extent === undefined) return unit.declare(type, name);
  return unit.declare({ kind: 'array', element: type.to, length: extent }, name, qualifiersOf(type));
}

export function resultType({ params, body }: Func): Type {
  const struct = params.find(({ passing }) => passing === 'result');
  return struct ? pointee(struct.value) : (body.yields[0]?.type ?? VOID);
}

function variableFor({ name, value, passing, restrict, pack }: Parameter, isReturned: boolean): Variable {
  if (passing === 'value') return newVariable(name, value.type, restrict || pack ? 'fixed' : 'parameter');
  return newVariable(name, pointee(value), isReturned ? 'object' : 'fixed');
}

/** A parameter that the source does not name takes its name from the caller. */
function namedParameters(func: Func, unit: Unit): readonly Parameter[] {
  const names = unit.argumentNames.get(func);
  if (!names) return func.params;
  return func.params.map((each, i) =>
    each.value.name === undefined ? { ...each, name: names[i] ?? each.name } : each,
  );
}

/** A helper takes the struct that it returns by reference; a public companion returns it as its primal does. */
export function printFunction(source: Func, isPublic: boolean, unit: Unit): PrintedFunction {
  const func = { ...source, params: namedParameters(source, unit) };
  const scope = createScope(unit, func, isPublic);
  const returnedStruct = isPublic ? func.params.find(({ passing }) => passing === 'result') : undefined;
  const shapes = shapesOf(func);
  const variables = new Map(
    func.params.map((each) => [each, shapes.get(each)?.variable ?? variableFor(each, each === returnedStruct)]),
  );
  const { yields } = func.body;
  const packs = func.cold !== undefined && yields.length > 1;
  const outputs = (yields.length > 1 && !packs ? yields : []).map((operand) =>
    newVariable(`${nameOf(operand) ?? 'result'}_out`, operand.type, 'fixed'),
  );
  const parameters = new Map<Value, Expr>();
  for (const [{ value, passing }, variable] of variables) {
    const object = read(variable);
    parameters.set(value, passing === 'value' ? coerce(object, computedAs(value.type)) : addressOf(object, value.type));
  }
  for (const [{ value }, { extent }] of shapes) parameters.set(value, extent);
  const returned = returnedStruct && lookup(variables, returnedStruct);

  const boundary = { parameters, variables: [...variables.values()], outputs, returned };
  const statements = structureBody(func, boundary, unit.module, (values) => cudaDialect(values, scope));

  const names = createNames((name) => unit.reserved.has(name) || scope.mentioned.has(name));
  const declared = declaredParameters(func.params.filter((each) => each !== returnedStruct)).map((members) => ({
    members,
    name: names.claim(at(members, 0).name),
  }));
  const given = new Map([
    ...declared.flatMap(({ members, name }) =>
      members.map((each) => [lookup(variables, each), name + subscriptsOf(each)] as const),
    ),
    ...outputs.map((each) => [each, names.claim(each.hint)] as const),
  ]);
  const temporaries = nameTemporaries(statements);
  for (const [callee, names] of temporaries.argumentNames) unit.argumentNames.set(callee, names);
  const body = printBody(statements, given, names, temporaries.nameOf, styleOf(unit));
  const needsDynamicShared = body.some((line) => line.includes(DYNAMIC_SHARED));
  return {
    func: source,
    result: packs
      ? `kerngrad::Results<${yields.length}>`
      : unit.declare(isPublic || yields.length === 1 ? resultType(func) : VOID, ''),
    parameters: declared.map(({ members, name }) => {
      const parameter = at(members, 0);
      return { parameter, name, declaration: declareParameter(parameter, name, unit) };
    }),
    outputs: outputs.map((each) => unit.declare(each.type, `&${lookup(given, each)}`)),
    body: needsDynamicShared ? [`  extern __shared__ __align__(16) unsigned char ${DYNAMIC_SHARED}[];`, ...body] : body,
  };
}
