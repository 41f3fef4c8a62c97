// A call through a pointer becomes a choice among the functions whose addresses the source takes.
import { invalid, refuse, type Operand, type Support } from '@kerngrad/ir';
import { instantiate, type Instance } from '../semantics/functions';
import { irType } from '../semantics/layout';
import { orNothing } from '../semantics/lazily';
import { refuseFunctionPointer } from '../semantics/resolve-type';
import { qualifiedName, type Entity } from '../semantics/scope';
import {
  BOOL,
  alike,
  decayed,
  identical,
  pointerType,
  spellArguments,
  spellType,
  type CType,
  type TypeOf,
} from '../semantics/types';
import addressOf from '../prelude/support/address_of.cuh';
import type { Context } from './context';
import { chooseAmong } from './dispatch';
import { callInstance } from './invoke';
import { value, type Argument, type Expr, type Scalar } from './values';

const ADDRESS_OF: Support = { name: 'address_of', code: addressOf.trimEnd() };

export const pointedFunction = (type: CType): TypeOf<'function'> | undefined =>
  type.kind === 'pointer' && type.to.kind === 'function' ? type.to : undefined;

const fits = ({ parameters, result }: Instance, signature: TypeOf<'function'>) =>
  result !== undefined &&
  identical(result, signature.result) &&
  parameters.length === signature.parameters.length &&
  signature.parameters.every(
    (type, i) => parameters[i] && identical(...([parameters[i], type].map(adjusted) as [CType, CType])),
  );

const adjusted = (type: CType) => (type.kind === 'reference' ? type : decayed(type));

const instancesOf = (entities: readonly Entity[], written: TypeOf<'overloads'>['written']): Instance[] =>
  entities.flatMap((entity) =>
    entity.kind === 'function' && !entity.builtin && !entity.home.owner
      ? (orNothing(() => instantiate(entity, written ?? [])) ?? [])
      : [],
  );

/** The type that the name of one function has as a value. */
export function pointerToFunction({ name, written, location }: TypeOf<'overloads'>): CType | undefined {
  const [first, ...others] = instancesOf(name.entities, written);
  if (!first?.result) return undefined;
  const signature = { kind: 'function', result: first.result, parameters: first.parameters, location } as const;
  return others.every((other) => fits(other, signature)) ? pointerType(signature) : undefined;
}

const nameOf = ({ entity, head, arguments: all }: Instance) =>
  `::${qualifiedName(entity.home, entity.name)}${head.length > 0 ? spellArguments(all) : ''}`;

function addressOfInstance({ b }: Context, instance: Instance, type: CType): Operand {
  const spelling = `kerngrad::address_of<${spellType(type)}, ${nameOf(instance)}>`;
  return b.value({ kind: 'primitive', name: spelling, spelling, effect: 'none', support: ADDRESS_OF }, irType(type));
}

export function takeAddress(cx: Context, { name, written }: TypeOf<'overloads'>, type: CType): Scalar {
  if (alike(type, BOOL)) refuseFunctionPointer(cx.b.location);
  const signature =
    pointedFunction(type) ?? invalid(cx.b.location, `cannot convert '${name.spelling}' to ${spellType(type)}`);
  const instance = instancesOf(name.entities, written).find((each) => fits(each, signature));
  if (!instance)
    refuse(
      cx.b.location,
      `cannot take the address of '${name.spelling}'`,
      'Wrap it in a __device__ function of this very type.',
    );
  cx.scope.program.addressed.add(instance);
  return value(type, addressOfInstance(cx, instance, type));
}

export function callThrough(
  cx: Context,
  pointer: Scalar,
  signature: TypeOf<'function'>,
  given: readonly Argument[],
): Expr {
  const { functions, namedAsValues, addressed } = cx.scope.program;
  const values = namedAsValues();
  const named = functions.filter(
    ({ name, template, chunk }) => values.has(name) && template === 'none' && chunk?.modifiers.has('__device__'),
  );
  const candidates = [...instancesOf(named, undefined), ...addressed].filter((each) => fits(each, signature));
  const targets = [...new Map(candidates.map((each) => [nameOf(each), each])).values()];
  if (targets.length === 0)
    refuse(
      cx.b.location,
      'no function that this pointer could point at is known',
      'Give the file that takes the addresses of those functions.',
    );
  const choices = targets.map((target) => ({
    test: () => cx.b.binary('eq', pointer.operand, addressOfInstance(cx, target, pointerType(signature))),
    call: () => callInstance(cx, target, undefined, given),
  }));
  return chooseAmong(
    cx,
    signature.result,
    choices,
    'a function pointer has a target whose address the source does not take',
  );
}
