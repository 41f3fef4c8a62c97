/**
 * The memory that a function's arguments span, as plain numbers. A `Block` is an array of some type, and each
 * scalar of that type is a `Column` with one number per element. Primal values, tangents and adjoints are then
 * all just a `State`, whatever the types, and can be laid out in the source's precision or in double.
 */
import {
  CompileError,
  isFloat,
  leavesOf,
  usageError,
  pointee,
  reachesFloat,
  scalar,
  sizeOf,
  typeName,
} from '@kerngrad/ir';
import type { Diagnostic, ScalarName, ScalarType, Type } from '@kerngrad/ir';
import { WILDCARD, type Argument, type Arguments } from '../spec/arguments';
import { RESULT, slotsOf, type Subject } from '../subject';
import type { Numbers } from './numbers';

export interface Block {
  /** As a spec names it: `x`, `mesh.points`, or `rows[]` for what the pointers of `rows` point at. */
  readonly name: string;
  /** The parameter, global or result that it is reached from, and the fields that lead here. */
  readonly variable: string;
  readonly fields: readonly string[];
  readonly element: Type;
  readonly count: number;
  /** Whether a caller could see the function change it. */
  readonly writable: boolean;
  readonly columns: Column[];
  /** Each pointer of the element, by its index among the leaves. Successive elements point `step` elements apart. */
  readonly pointers: { readonly leaf: number; readonly target: Block; readonly step: number }[];
}

export interface Column {
  readonly block: Block;
  /** The block's name and the fields within the element. The scalars of a member array share one name. */
  readonly name: string;
  readonly fields: readonly string[];
  readonly leaf: number;
  readonly type: ScalarType;
}

/** Values that are fewer than the block's elements repeat. */
export type Values = Numbers | Float32Array;
export type State = ReadonlyMap<Column, Values>;

export interface Memory {
  /** The object that each parameter, global and result is. That of a pointer holds just the pointer. */
  readonly variables: ReadonlyMap<string, Block>;
  readonly blocks: readonly Block[];
  readonly columns: readonly Column[];
  /** The pointers that have no block of their own: the null ones, and those to another's array. */
  readonly blockless: readonly string[];
}

const MAX_BYTES = 2 ** 31;

export const flatten = (type: Type, count = 1): { element: Type; count: number } =>
  type.kind === 'array' ? flatten(type.element, count * type.length) : { element: type, count };

/** Collects what a spec lacks, so that one message can show all that there is to type. */
export class Omissions {
  readonly #flags = new Map<string, string>();

  add(name: string, flag: string): void {
    this.#flags.set(name, flag);
  }

  report(subject: Subject): void {
    if (this.#flags.size === 0) return;
    const diagnostic: Diagnostic = {
      severity: 'error',
      message: `running ${subject.primal.id} needs ${[...this.#flags.keys()].join(', ')}`,
      location: subject.primal.location,
      remedy: `add these, with your own sizes and ranges, or put them in a file for --spec: ${[...this.#flags.values()].join(' ')}`,
    };
    throw new CompileError('usage', [diagnostic]);
  }
}

const scalarsIn = (type: Type) => leavesOf(type).filter((leaf) => leaf.type.kind === 'scalar').length;

/** The number of `element`s that an argument gives its array, if it says. */
function lengthOf(name: string, argument: Argument | undefined, element: Type, args: Arguments): number | undefined {
  const most = Math.floor(MAX_BYTES / sizeOf(element));
  if (argument?.kind === 'fill' && argument.length)
    return args.count(argument.length, `the length of ${name}`, 0, most);
  const isList = argument?.kind === 'fill' && argument.items.length > 1 && !argument.items.some((item) => item.high);
  const given = argument?.kind === 'file' ? argument.values.length : isList ? argument.items.length : undefined;
  if (given === undefined) return undefined;
  const count = given / scalarsIn(element);
  if (!Number.isInteger(count))
    usageError(`${name} is given ${given} numbers, which is no whole number of ${typeName(element)}`);
  return count;
}

export const isFunctionPointer = (type: Type): boolean =>
  type.kind === 'pointer' && type.to.kind === 'opaque' && type.to.name.startsWith('__typeof__');

const isRaw = (type: Type) => (type.kind === 'scalar' || type.kind === 'opaque') && sizeOf(type) === 1;

const isNamedForShadow = ({ adjoint, tangent }: Subject, variable: string, fields: readonly string[]) =>
  (adjoint ?? tangent)?.params.some(
    ({ shadow }) => shadow?.of === variable && shadow.fields.some((path) => path.join() === fields.join()),
  );

/** What an array holds. A `void*`, a `char*` or an array of integers holds what its argument says, or else `fallback`. */
function elementOf(name: string, declared: Type, argument: Argument | undefined, fallback?: ScalarName): Type {
  const given = argument?.kind === 'fill' ? argument.element : undefined;
  const holdsFloats =
    !reachesFloat(declared) && declared.kind !== 'pointer' && (given ? isFloat(scalar(given)) : fallback);
  if (isRaw(declared) || holdsFloats) {
    const chosen = given ?? fallback;
    return chosen ? scalar(chosen) : declared;
  }
  if (given && given !== typeName(declared))
    usageError(
      `${name} is an array of ${typeName(declared)}, not of ${given}`,
      'only a void* or an array of integers takes another type',
    );
  return declared;
}

export function layOutMemory(subject: Subject, args: Arguments, omissions: Omissions): Memory {
  const blocks: Block[] = [];
  const blockless: string[] = [];
  const aliases: { holder: Block; leaf: number; name: string; of: string; element: Type }[] = [];

  function addBlock(
    place: Pick<Block, 'name' | 'variable' | 'fields' | 'writable'>,
    type: Type,
    length: number,
    above: Type[],
  ) {
    const block: Block = { ...place, ...flatten(type, length), columns: [], pointers: [] };
    blocks.push(block);
    for (const [leaf, { path, type: leafType }] of leavesOf(block.element).entries()) {
      const steps = path.filter((step) => typeof step === 'string');
      const name = [block.name, ...steps].join('.');
      const fields = [...block.fields, ...steps];
      if (leafType.kind === 'scalar') block.columns.push({ block, name, fields, leaf, type: leafType });
      if (leafType.kind !== 'pointer') continue;
      if (isFunctionPointer(leafType) && args.get(name)?.kind !== 'null') {
        if (above.length === 0 && subject.globals.some((global) => global.name === block.variable)) continue;
        usageError(
          `${name} points at a function, and no argument can name one`,
          `check a kernel that sets it, or give --arg ${name}=null`,
        );
      }

      const targetName = path.length === 0 && (above.length > 0 || type.kind === 'array') ? `${name}[]` : name;
      const argument = args.get(targetName);
      const hasShadow = isNamedForShadow(subject, block.variable, fields);
      const target = elementOf(targetName, leafType.to, argument, hasShadow ? subject.precision : undefined);
      const isRecursive =
        target.kind === 'struct' && [...above, block.element].some((t) => typeName(t) === target.name);
      if (argument?.kind === 'null' || argument?.kind === 'alias') blockless.push(targetName);
      if (argument?.kind === 'null' || isRecursive) continue;
      if (argument?.kind === 'alias') {
        aliases.push({ holder: block, leaf, name: targetName, of: argument.of, element: flatten(target).element });
        continue;
      }
      const declared = above.length === 0 && path.length === 0 ? extentOf(subject, block.variable) : undefined;
      const each =
        lengthOf(targetName, argument, target, args) ??
        declared ??
        lengthOf(targetName, args.get(WILDCARD), target, args);
      if (each === undefined) {
        const range = target.kind === 'scalar' && !isFloat(target) ? '0..99' : '-1..1';
        const word = target.kind === 'opaque' && isRaw(target) ? 'float' : '';
        omissions.add(`the length of ${targetName}`, `--arg '${targetName}=${word}[100] ${range}'`);
      }
      const inner = { name: targetName, variable: block.variable, fields, writable: !leafType.readOnly };
      const child = addBlock(inner, target, block.count * (each ?? 0), [...above, block.element]);
      block.pointers.push({ leaf, target: child, step: child.count / block.count });
    }
    return block;
  }

  const variables = new Map<string, Block>();
  const addVariable = (name: string, type: Type, writable: boolean) =>
    variables.set(name, addBlock({ name, variable: name, fields: [], writable }, type, 1, []));
  for (const { variable, type, passing } of slotsOf(subject.primal)) {
    const isAddress = type.kind === 'pointer' && (passing === 'reference' || variable === RESULT);
    addVariable(variable, isAddress ? pointee({ kind: 'undefined', type }) : type, isAddress && !type.readOnly);
  }
  for (const global of subject.globals) addVariable(global.name, global.type, global.space === 'device');

  for (const { holder, leaf, name, of, element } of aliases) {
    const target = blocks.findLast((block) => block.name === of && typeName(block.element) === typeName(element));
    if (!target) usageError(`${name} cannot be &${of}, which is no array of ${typeName(element)}`);
    holder.pointers.push({ leaf, target, step: 0 });
  }
  return { variables, blocks, blockless, columns: blocks.flatMap((block) => block.columns) };
}

const extentOf = (subject: Subject, name: string) => subject.primal.params.find((param) => param.name === name)?.extent;

/** A column's name and those of the structs around it, down to its block's: every name that can give its values. */
export function namesFor(column: Column): string[] {
  const steps = column.fields.slice(column.block.fields.length);
  return [...steps.map((_, i) => steps.slice(0, steps.length - i)), []].map((kept) =>
    [column.block.name, ...kept].join('.'),
  );
}
