// Moves numbers between a seed or a gradient and a shadow, whose 16-bit numbers may be floats.
import { isPrefix } from '@kerngrad/analysis';
import {
  SIZE,
  UNSIGNED,
  at,
  clearMemory,
  constant,
  copyMemory,
  createBuilder,
  derivativeType,
  dividedUp,
  inTurn,
  int,
  isAllNarrow,
  isFloat,
  launch,
  lesserOf,
  newValue,
  onlyIf,
  pointee,
  pointerTo,
  sameType,
  size,
  sizeOf,
  typeName,
  valueParameter,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, FieldPath, Func, Location, Operand, Type } from '@kerngrad/ir';

const THREADS = 256;
/** Enough to fill any device. The kernel strides over the rest. */
const MAX_BLOCKS = 1 << 16;

const isWhole = (fields: readonly FieldPath[]) => fields.some((path) => path.length === 0);

/** The picked fields, as seen from inside one field. */
const within = (fields: readonly FieldPath[], name: string): FieldPath[] =>
  fields.flatMap((path) => (isPrefix(path.slice(0, 1), [name]) ? [path.slice(1)] : []));

/** Calls `visit` with the addresses of each picked number in two objects of one shape. */
function forEachNumber(
  b: Builder,
  pair: readonly Operand[],
  fields: readonly FieldPath[],
  visit: (pair: readonly Operand[]) => void,
): void {
  const types = pair.map(pointee);
  const type = types.find(({ kind }) => kind !== 'scalar') ?? at(types, 0);
  if (fields.length === 0) return;
  if (type.kind === 'array') {
    const each = (index: Operand) =>
      forEachNumber(
        b,
        pair.map((whole) => b.element(whole, index)),
        fields,
        visit,
      );
    b.range('k', int(0), int(type.length), int(1), each);
  } else if (type.kind === 'struct') {
    // The shadow of a wrapper such as at::Half is the number itself.
    const field = (whole: Operand, name: string) => (pointee(whole).kind === 'struct' ? b.member(whole, name) : whole);
    for (const { name } of type.fields)
      forEachNumber(
        b,
        pair.map((whole) => field(whole, name)),
        within(fields, name),
        visit,
      );
  } else if (isFloat(type)) visit(pair);
}

function transferKernel(
  id: string,
  to: Type,
  from: Type,
  fields: readonly FieldPath[],
  adds: boolean,
  location: Location,
): Func {
  const target = newValue(pointerTo(to), 'to');
  const source = newValue({ ...pointerTo(from), readOnly: true }, 'from');
  const count = newValue(SIZE, 'count');
  const b = createBuilder(location);

  function move([cell, origin]: readonly Operand[]): void {
    if (!cell || !origin) return;
    const type = derivativeType(pointee(cell));
    const value = b.convert(b.load(origin), type);
    b.store(cell, b.convert(adds ? b.binary('add', b.convert(b.load(cell), type), value) : value, pointee(cell)));
  }
  const body = b.block(() => {
    const along = (variable: 'blockIdx' | 'blockDim' | 'threadIdx' | 'gridDim') =>
      b.convert(b.builtin(variable, 'x'), SIZE);
    const first = b.binary('add', b.binary('mul', along('blockIdx'), along('blockDim')), along('threadIdx'));
    const i = newValue(SIZE, 'i');
    function step(): Operand[] {
      forEachNumber(b, [b.offset(target, i), b.offset(source, i)], fields, move);
      return [b.binary('add', i, b.binary('mul', along('gridDim'), along('blockDim')), i.name)];
    }
    b.loop([i], [first], () => b.binary('lt', i, count), step);
  });
  const params = [target, source, count].map(valueParameter);
  return { id, name: adds ? 'add_numbers' : 'copy_numbers', namespace: [], kind: 'kernel', params, body, location };
}

/** Some fields of `count` elements. The two pointers give the types. */
export interface Transfer {
  readonly to: Operand;
  readonly from: Operand;
  readonly count: Operand;
  readonly fields: readonly FieldPath[];
}

/** Each step gives a status. The kernels that they launch are put in `kernels`, by their ids. */
export function createTransfers(b: Builder, stream: Operand, kernels: Map<string, Func>) {
  function run({ to, from, count, fields }: Transfer, adds: boolean): Operand {
    const picked = isWhole(fields) ? [] : fields.map((path) => path.join('.'));
    const id = [adds ? 'add' : 'copy', typeName(pointee(from)), 'to', typeName(pointee(to)), ...picked].join(' ');
    const kernel = kernels.get(id) ?? transferKernel(id, pointee(to), pointee(from), fields, adds, b.location);
    kernels.set(id, kernel);
    return onlyIf(b, b.binary('gt', count, size(0)), () => {
      const blocks = b.convert(lesserOf(b, dividedUp(b, count, THREADS), size(MAX_BLOCKS)), UNSIGNED);
      const configuration = {
        grid: [blocks],
        block: [constant(UNSIGNED, THREADS)],
        sharedBytes: zeroOf(UNSIGNED),
        stream,
      };
      return launch(b, kernel, configuration, [to, from, count]);
    });
  }

  /** Assigns every element: the picked fields from the source, and zeros to the rest. */
  function assign(transfer: Transfer): Operand {
    const { to, from, count, fields } = transfer;
    const bytes = b.binary('mul', count, size(sizeOf(pointee(to))));
    if (isWhole(fields) && sameType(pointee(to), pointee(from))) return copyMemory(b, to, from, bytes, stream);
    const leavesGaps = !isWhole(fields) || ![to, from].some((each) => isAllNarrow(pointee(each)));
    return inTurn(b, [...(leavesGaps ? [() => clearMemory(b, to, bytes, stream)] : []), () => run(transfer, false)]);
  }

  return { assign, add: (transfer: Transfer) => run(transfer, true) };
}

export type Transfers = ReturnType<typeof createTransfers>;
