import { isBitCast, isExternal, memoryOf } from '@kerngrad/analysis';
import type { Access, Root } from '@kerngrad/analysis';
import {
  allOps,
  appendTo,
  callEffectOf,
  isBodilessCall,
  isFetch,
  isFloat,
  isInteger,
  operandOf,
  pointee,
  refuse,
  resultOf,
  shownName,
  typeName,
} from '@kerngrad/ir';
import type { Atomic, Func, Module, Op, Type } from '@kerngrad/ir';
import { refuseBits } from './bits';
import { encodingsIn, refuseEncoding } from './fixed-point';
import type { Node } from './graph';
import { checkSpares } from './random';
import { refuseSearch } from './searches';
import { fieldsOf, type Activity } from './solve';

const describe = ({ place }: Access) => [place.root.name, ...fieldsOf(place.path)].join('.');

export function floatTypesIn(type: Type, seen = new Set<string>()): Type[] {
  if (type.kind === 'pointer') return floatTypesIn(type.to, seen);
  if (type.kind === 'array') return floatTypesIn(type.element, seen);
  if (type.kind !== 'struct') return isFloat(type) ? [type] : [];
  if (seen.has(type.name)) return [];
  seen.add(type.name);
  return type.fields.flatMap((field) => floatTypesIn(field.type, seen));
}

function whyNotAtomic({ operation }: Atomic): string {
  if (operation === 'max' || operation === 'min')
    return 'which thread wins can be told only for the bits of a float, with the result unused';
  return 'what it returns or leaves depends on the order of the threads';
}

/** Refuses every way in which a derivative could go where the transforms cannot follow. */
export function checkLegality(module: Module, func: Func, activity: Activity): void {
  const { varied, useful, coverage, hasShadow } = activity;
  const matters = (node: Node) => varied.has(node) && useful.has(node);
  const memory = memoryOf(module, func);

  const storedTypes = new Map<Root, string[]>();
  for (const { writes, place, pointer } of memory.accessesIn(func.body))
    if (writes && isFloat(pointee(pointer))) appendTo(storedTypes, place.root, typeName(pointee(pointer)));

  function checkAccess(access: Access): void {
    const { op, place } = access;
    const name = describe(access);
    const isShadowed = access.writes ? hasShadow(access) : op.results.some(activity.isActive);
    const isCarved = place.root.space === 'dynamic-shared';
    if (isBodilessCall(op) && callEffectOf(op) === 'unknown' && (varied.has(access) || hasShadow(access))) {
      refuse(
        op.location,
        `active data in '${name}' reaches '${shownName(op)}', whose definition is not known`,
        'Make its definition visible, with -I if it is in a header.',
      );
    }
    if (op.kind === 'atomic' && !op.settled && (matters(access) || (isShadowed && !isCarved))) {
      const why = whyNotAtomic(op);
      refuse(
        op.location,
        `cannot differentiate '${shownName(op)}' on '${name}': ${why}`,
        'Use atomicAdd, or atomicMax or atomicMin of the float’s own bits, and ignore the result.',
      );
    }
    if (access.writes && isExternal(place) && coverage(place) === 'none' && matters(access)) {
      refuse(
        op.location,
        `active data is stored in '${name}' and read back, but '${name}' has no shadow`,
        `Add '${name}' to --of, with zero seeds.`,
      );
    }
    if (
      op.kind === 'store' &&
      matters(access) &&
      isInteger(pointee(access.pointer)) &&
      isShadowed &&
      op.operands.some((each) => varied.has(each))
    ) {
      refuse(
        op.location,
        `the bits of active data are stored in '${name}' as integers`,
        'Cast the pointer to the type of its floats before you copy through it, so that their type is known.',
      );
    }
    if (!isShadowed || op.kind === 'call') return;
    if (coverage(place) === 'part') {
      refuse(
        op.location,
        `this access may reach any field of '${name}', but only some were picked`,
        `Name the whole of '${place.root.name}' in --wrt or --of.`,
      );
    }
    if (isExternal(place) && coverage(place) === 'none' && memory.accessesOf(op).length > 1) {
      refuse(
        op.location,
        `this pointer can point at active data or at '${name}', which has no shadow`,
        `Add '${name}' to ${access.writes ? '--of' : '--wrt'}.`,
      );
    }
    const declared = floatTypesIn(place.root.value.type).map((each) => typeName(each));
    const type = pointee(access.pointer);
    if (
      place.reach === 'punned' &&
      !isCarved &&
      isFloat(type) &&
      declared.length &&
      !declared.includes(typeName(type))
    ) {
      refuse(
        op.location,
        `'${name}' holds ${declared[0]} but is accessed as ${typeName(type)}`,
        `Declare it as a pointer to ${typeName(type)}, or as a void*.`,
      );
    }
    if (op.kind === 'load' && !isExternal(place) && isFloat(type)) checkStoredAs(access, type);
  }

  /** Memory may be reused for another type, but a float that is read as another type has no derivative. */
  function checkStoredAs(read: Access, type: Type): void {
    const stored = storedTypes.get(read.place.root) ?? [];
    if (stored.length === 0 || stored.includes(typeName(type))) return;
    refuse(
      read.op.location,
      `'${describe(read)}' is written as ${stored[0]} but read as ${typeName(type)}`,
      `Cast the source of the copy to a pointer to ${typeName(type)} first, or convert the numbers.`,
    );
  }

  function checkOp(op: Op): void {
    memory.accessesOf(op).forEach(checkAccess);
    if (isBodilessCall(op) && callEffectOf(op) === 'unknown' && op.operands.some((operand) => varied.has(operand))) {
      refuse(
        op.location,
        `an active value reaches '${shownName(op)}', whose definition is not known`,
        'Make its definition visible, with -I if it is in a header.',
      );
    }
    if (op.kind === 'convert' && isInteger(operandOf(op).type)) {
      if (activity.isActive(resultOf(op))) {
        refuse(
          op.location,
          'the bits of an active value are used as a number',
          'If they only seed or hash something, take them of kerngrad::stop_gradient of the value.',
        );
      }
    }
    if (isFetch(op) && matters(resultOf(op))) {
      refuse(
        op.location,
        `the derivative of '${shownName(op)}' by its coordinates needs the texture's size and modes, which are not known here`,
        'Differentiate the kernel, and pass the texture to it as a cudaTextureObject_t parameter of its own.',
      );
    }
    if (op.kind === 'loop' && matters(op)) refuseSearch(op);
  }

  for (const op of allOps(func.body)) {
    if (op.kind !== 'convert' || !isInteger(operandOf(op).type) || resultOf(op).type.kind !== 'pointer') continue;
    refuse(
      op.location,
      'cannot tell which array this pointer, which is made from an integer, points into',
      'Compute the integer from a pointer into one array, in this kernel, or pass the pointer itself.',
    );
  }
  for (const encoding of encodingsIn(func)) if (matters(resultOf(encoding.op))) refuseEncoding(encoding);
  checkSpares(func, matters);
  allOps(func.body).forEach(checkOp);
  for (const op of allOps(func.body))
    if (isBitCast(op) && activity.isActive(resultOf(op))) refuseBits(func, op, varied);
}
