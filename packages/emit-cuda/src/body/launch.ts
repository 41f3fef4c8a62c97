import {
  addressOf,
  atom,
  call,
  cast,
  first,
  load,
  newVariable,
  read,
  typeKey,
  type Expr,
  type Variable,
} from '@kerngrad/codegen';
import {
  STATUS,
  TEXTURE,
  UNSIGNED,
  at,
  contains,
  declaredParameters,
  descriptionName,
  functionById,
  partsOfLaunch,
  pointee,
  pointerTo,
} from '@kerngrad/ir';
import type { Func, Launch, Operand, Parameter, StructType } from '@kerngrad/ir';
import type { Scope } from '../unit/unit';

export const DIM3: StructType = {
  kind: 'struct',
  name: 'dim3',
  fields: ['x', 'y', 'z'].map((name) => ({ name, type: UNSIGNED })),
};

/** For each extent among a function's parameters: the `dim3` that C++ passes, and the field of it. */
export function shapesOf({ params }: Func): Map<Parameter, { readonly variable: Variable; readonly extent: Expr }> {
  const entries = declaredParameters(params).flatMap((members) => {
    const variable = newVariable(at(members, 0).name, DIM3, 'fixed');
    const operands = [addressOf(read(variable), pointerTo(DIM3))];
    const extentAlong = (field: string) => load({ kind: 'member', field, type: pointerTo(UNSIGNED), operands });
    return members.flatMap((each) =>
      each.axis ? [[each, { variable, extent: extentAlong(each.axis) }] as const] : [],
    );
  });
  return new Map(entries);
}

/** The `dim3` of three extents, which may be the fields of one already. */
export function dim3(extents: readonly Expr[]): Expr {
  const owners = extents.map((extent, i) => {
    const field = extent.kind === 'load' ? first(extent) : undefined;
    return field?.kind === 'member' && field.field === at(DIM3.fields, i).name ? first(field) : undefined;
  });
  const [owner] = owners;
  if (owner?.type.kind === 'pointer' && owner.type.to === DIM3 && owners.every((each) => each === owner))
    return load(owner);
  const last = extents.findLastIndex((extent) => extent.kind !== 'atom' || extent.text !== '1u');
  return call(DIM3.name, extents.slice(0, Math.max(1, last + 1)), DIM3);
}

/** The helper deduces the kernel's parameters from the arguments, so their types must be exact. */
function argumentFor(kernel: Func, { passing, value }: Parameter, given: Expr): Expr {
  if (passing === 'copy' && descriptionName(pointee(value)) && kernel.spelling !== undefined) {
    const { name: field, type } = at(TEXTURE.fields, 0);
    return load({ kind: 'member', field, type: pointerTo(type), operands: [given] });
  }
  if (passing === 'copy') return load(given);
  return typeKey(given.type) === typeKey(value.type) ? given : cast(given, value.type);
}

export function printLaunch(op: Launch, expressionOf: (operand: Operand) => Expr, scope: Scope): Expr {
  const kernel = functionById(scope.unit.module, op.callee);
  const { grid, block, sharedBytes, stream, given } = partsOfLaunch(op);
  const syncsGrid = contains(kernel.body, (each) => each.kind === 'barrier' && each.scope === 'grid');
  const helper = syncsGrid ? 'launch_cooperative' : 'launch';
  scope.unit.use(helper);
  const operands = [
    atom(scope.callee(kernel), STATUS),
    dim3(grid.map(expressionOf)),
    dim3(block.map(expressionOf)),
    expressionOf(sharedBytes),
    expressionOf(stream),
    ...kernel.params.map((param, i) => argumentFor(kernel, param, expressionOf(at(given, i)))),
  ];
  return call(`kerngrad::${helper}`, operands, STATUS, true);
}
