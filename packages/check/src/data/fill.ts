import { at, descriptionName, isBool, isFloat, isNarrowFloat, isSigned, sizeOf, usageError } from '@kerngrad/ir';
import { WILDCARD, type Arguments } from '../spec/arguments';
import type { Fill } from '../spec/expression';
import type { Subject } from '../subject';
import { namesFor, type Block, type Column, type Memory, type Omissions, type State, type Values } from './memory';
import { numbersFrom, numericAt, type Numbers, type Numeric } from './numbers';
import { randomStream } from './random';
import { rounder } from './scalars';

/** The element's index, in an array's values. */
const INDEX = 'i';

const DEFAULT_RANGE: Fill = { items: [{ low: () => -1, high: () => 1 }], names: new Set() };

/** A multiple of every small number, so that lists of values keep their step where large arrays repeat. */
const PERIOD = 720720;

export interface FillOptions {
  readonly args: Arguments;
  readonly seed: string;
  /** Lets large random arrays repeat after `PERIOD` elements, which makes them cheap to build and send. */
  readonly periodic: boolean;
  /** Gives floats this end of their ranges, instead of a random value. */
  readonly end?: 'low' | 'high' | undefined;
  /** For gradients, which are floats where their primals have 16 bits. */
  readonly widens?: boolean;
}

function hasValues(args: Arguments, name: string): boolean {
  const argument = args.get(name);
  return argument?.kind === 'file' || (argument?.kind === 'fill' && argument.items.length > 0);
}

/** The most specific of the spec's names that gives a column its values. */
export const givenBy = (column: Column, args: Arguments): string | undefined =>
  namesFor(column).find((name) => hasValues(args, name));

/** Floats that nobody could guess, and integers that steer the function, have no default. */
export function findOmissions(subject: Subject, memory: Memory, args: Arguments, omissions: Omissions): void {
  for (const column of memory.columns) {
    const { block, name, type } = column;
    const isVariable = memory.variables.get(block.variable) === block;
    const isGlobal = isVariable && subject.globals.some((global) => global.name === block.variable);
    if (block.writable || block.count === 0 || isGlobal || givenBy(column, args)) continue;
    if (descriptionName(block.element) && column.fields.at(-1) !== 'width') continue;
    const example = isBool(type) ? 'true' : isFloat(type) ? '0.5' : '100';
    if (!isFloat(type))
      omissions.add(
        name,
        `--arg ${isVariable ? `${name}=${example}` : `'${name}=${name === block.name ? `[${block.count}] ` : ''}0..99'`}`,
      );
    else if (isVariable && subject.primal.kind === 'kernel' && !hasValues(args, WILDCARD))
      omissions.add(name, `--arg ${name}=${example}`);
  }
}

/** A column's values from `source`, whose numbers run over the scalars that its name covers, element by element. */
export function fillColumn(column: Column, name: string, source: Fill | Numbers, options: FillOptions): Values {
  const { block, type } = column;
  const covered = block.columns.filter((other) => name === WILDCARD || namesFor(other).includes(name));
  const width = covered.length;
  const position = covered.indexOf(column);
  const total = block.count * width;
  const round = rounder(options.widens && isNarrowFloat(type) ? 'float' : type.name);
  const store = (value: Numeric) => {
    if (isFloat(type)) return round(Number(value));
    const fits =
      typeof value === 'bigint'
        ? sizeOf(type) === 8 && BigInt[isSigned(type) ? 'asIntN' : 'asUintN'](64, value) === value
        : Number.isInteger(value) && round(value) === value;
    return fits ? value : usageError(`${column.name} has the type ${type.name}, which cannot hold ${value}`);
  };

  const given = source instanceof Float64Array ? source.length : source.items.length;
  if (source instanceof Float64Array ? given !== total : given > Math.max(1, total) && name !== WILDCARD) {
    usageError(`${name} has room for ${total} ${total === 1 ? 'number' : 'numbers'}, but is given ${given}`);
  }
  if (source instanceof Float64Array) {
    return numbersFrom(block.count, (i) => store(numericAt(source, i * width + position)));
  }

  const random = randomStream(options.seed, column.name, column.leaf);
  const repeats = options.periodic && !source.names.has(INDEX) && PERIOD % given === 0;
  const indexName = options.args.get(INDEX) ? undefined : INDEX;
  return numbersFrom(repeats ? Math.min(PERIOD, block.count) : block.count, (index) => {
    const lookup = (used: string, user: string) => (used === indexName ? index : options.args.scalar(used, user));
    const item = at(source.items, (index * width + position) % given);
    const first = item.low(lookup);
    if (!item.high) return store(first);
    const low = Number(first);
    const high = Number(item.high(lookup));
    if (!(low <= high)) usageError(`the range of ${column.name}, ${low}..${high}, is empty`);
    if (options.end && isFloat(type)) return store(options.end === 'high' ? high : low);
    const span = isFloat(type) ? high - low : Math.floor(high) - Math.ceil(low) + 1;
    return store(
      span === 0 ? low : isFloat(type) ? low + span * random() : Math.ceil(low) + Math.floor(span * random()),
    );
  });
}

/** The primal's inputs. Outputs are filled too, so that an element that is left unwritten shows. */
export function fillMemory(memory: Memory, options: FillOptions): State {
  return new Map(
    memory.columns.map((column) => {
      const name = givenBy(column, options.args) ?? WILDCARD;
      const argument = options.args.get(name);
      if (name === WILDCARD && !isFloat(column.type)) return [column, new Float64Array(column.block.count)];
      const source =
        argument?.kind === 'file'
          ? argument.values
          : argument?.kind === 'fill' && argument.items.length > 0
            ? argument
            : DEFAULT_RANGE;
      return [column, fillColumn(column, name, source, options)];
    }),
  );
}

/** Random numbers of either sign with sizes from half to all of `size`, so that none hides its term. */
export function weightsFor(
  columns: readonly Column[],
  seed: string,
  periodic: boolean,
  size: (column: Column, index: number) => number = () => 1,
): State {
  const weights = (column: Column) => {
    const random = randomStream(seed, column.name, column.leaf);
    const round = rounder(column.type.name);
    return new Float64Array(storedLength(column.block, periodic)).map((_, index) => {
      const draw = random() - 0.5;
      return round(size(column, index) * (draw < 0 ? draw - 0.5 : draw + 0.5));
    });
  };
  return new Map(columns.map((column) => [column, weights(column)]));
}

const storedLength = (block: Block, periodic: boolean) => (periodic ? Math.min(PERIOD, block.count) : block.count);

export const constantState = (columns: readonly Column[], value: number, periodic: boolean): State =>
  new Map(columns.map((column) => [column, new Float64Array(storedLength(column.block, periodic)).fill(value)]));
