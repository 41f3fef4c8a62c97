// Random affine loop nests. A thread owns an output, and sums over loops whose loads have random coordinates.
import {
  IN_PLACE,
  activation,
  block,
  choose,
  has,
  misses,
  narrowed,
  widened,
  type Draft,
  type Operator,
} from './draft';

interface Variable {
  readonly name: string;
  /** As the source writes it. */
  readonly extent: string;
  readonly count: number;
}

/** One dimension of an array. Its coordinate is valid where the `tests` hold. */
interface Coordinate {
  readonly text: string;
  readonly size: string;
  readonly count: number;
  readonly tests: readonly string[];
}

function coordinateFor(
  draft: Draft,
  main: Variable,
  windows: Variable[],
  integers: Record<string, number>,
): Coordinate {
  const { dice } = draft;
  const { name, extent, count } = main;
  const sized = (length: number) => {
    const size = `size${Object.keys(integers).length}`;
    if (dice.chance(0.2)) return { size: String(length), count: length };
    integers[size] = length;
    return { size, count: length };
  };
  const form = choose(
    draft,
    'coordinate',
    'plain',
    'plain',
    'plain',
    'plain',
    'padded',
    'valid',
    'periodic',
    'clamped',
    'mirrored',
    'reversed',
  );
  const whole = { size: extent, count, tests: [] };
  if (form === 'plain') return { ...whole, text: name };
  if (form === 'reversed') return { ...whole, text: `${extent} - 1 - ${name}` };
  const window = dice.chance(0.6) ? windows.pop() : undefined;
  const step = dice.pick(1, 1, 1, -1, 2);
  const reach = window ? Math.abs(step) * (window.count - 1) : 0;
  const tap = window ? ` + ${step} * ${window.name}${step < 0 ? ` + ${reach}` : ''}` : '';
  const shift = dice.below(4) - 2;
  const near = `${name}${tap} + ${shift}`;
  if (form === 'periodic') return { ...whole, text: `(${near} + 2 * ${extent}) % ${extent}` };
  if (form === 'clamped') return { ...whole, text: `min(max(${near}, 0), ${extent} - 1)` };
  if (form === 'mirrored') return { ...whole, text: `${name} == 0 ? min(1, ${extent} - 1) : ${name} - 1` };
  const stride = dice.pick('1', '1', '2', '3', 'stride');
  const length = (integers[stride] ?? Number(stride)) * (count - 1) + reach + 1;
  if (form === 'valid') return { ...sized(length + dice.below(2)), text: `${stride} * ${name}${tap}`, tests: [] };
  const padded = sized(Math.max(1, length - dice.below(3)));
  const text = `${stride} * ${name}${tap} - ${dice.pick('0', '1', 'pad')}`;
  return { ...padded, text, tests: [`${text} >= 0`, `${text} < ${padded.size}`] };
}

export function nest(draft: Draft): Operator {
  const { dice } = draft;
  const integers: Record<string, number> = { stride: dice.pick(1, 2, 3), pad: dice.below(3) };
  function variable(name: string, ...counts: [number, ...number[]]): Variable {
    const count = dice.pick(...counts);
    if (dice.chance(0.25)) return { name, count, extent: String(count) };
    integers[`n${name}`] = count;
    return { name, count, extent: `n${name}` };
  }
  const outputs = [variable('i', 5, 8, 9, 12), variable('j', 1, 3, 8, 9), variable('l', 2)].slice(0, 1 + dice.below(3));
  const loops = [variable('p', 2, 3, 9), variable('q', 1, 2, 3)].slice(0, dice.below(3));
  const lengths = { x: 1, g: 1, w: 1, b: 1, y: outputs.reduce((total, { count }) => total * count, 1), z: 0 };

  /** An array keeps its dimensions in all its loads, unless it is to have two layouts. */
  function loadOf(array: 'x' | 'g' | 'w', usable: readonly Variable[]): string {
    const chosen = usable.filter(() => dice.chance(0.7));
    const windows = chosen.filter((each) => loops.includes(each) && dice.chance(0.5));
    const mains = chosen.filter((each) => !windows.includes(each));
    const order = dice.chance(0.3) ? mains.toReversed() : mains;
    const coordinates = order.map((main) => coordinateFor(draft, main, windows, integers));
    coordinates.push(...windows.map(({ name, extent, count }) => ({ text: name, size: extent, count, tests: [] })));
    const fields = has(draft, 0.15, 'fields') ? dice.pick(2, 3) : 1;
    const overlap = coordinates.length > 1 && misses(draft, 'the rows run into each other', 0.02) ? ' - 1' : '';
    const place = coordinates.reduceRight((rest, { text, size }) => `(${rest}) * (${size}${overlap}) + (${text})`, '0');
    lengths[array] = Math.max(
      lengths[array],
      coordinates.reduce((total, { count }) => total * count, fields),
    );
    const element = `${array}[(${place}) * ${fields} + ${dice.below(fields)}]`;
    const value = array === 'w' ? element : widened(draft, element);
    const tests = coordinates.flatMap((each) => each.tests);
    return tests.length > 0 ? `(${tests.join(' && ')} ? ${value} : real(0.0))` : value;
  }

  const all = [...outputs, ...loops];
  const other = () => loadOf(dice.pick('g', 'g', 'w', 'x'), all);
  const term = dice.pick(
    () => `${loadOf('x', all)} * ${other()}`,
    () => `${loadOf('x', all)} * ${other()}`,
    () => `${loadOf('x', all)} * ${other()} - a * ${other()}`,
    () => `sin(${loadOf('x', all)} - ${other()})`,
  )();
  const mask =
    loops.length > 0 && has(draft, 0.25, 'a mask on the terms') ? `if (p ${dice.pick('<=', '!=', '>')} i) ` : '';
  const place = outputs.reduceRight((rest, { name, extent }) => `(${rest}) * ${extent} + ${name}`, '0');
  const old = has(draft, 0.25, IN_PLACE) ? ` ${dice.pick('+', '*')} ${widened(draft, `y[${place}]`)}` : '';
  const [across, down] = dice.pick([8, 4], [16, 2], [5, 3]);
  const positions = ['x', 'y', 'z'].map((each) => `blockIdx.${each} * blockDim.${each} + threadIdx.${each}`);
  const lines = [
    ...outputs.map(({ name }, k) => `const int ${name} = ${positions[k]};`),
    `if (${outputs.map(({ name, extent }) => `${name} >= ${extent}`).join(' || ')}${has(draft, 0.2, 'an edge is skipped') ? ' || i < 1' : ''}) return;`,
    `real v = ${dice.chance(0.3) ? loadOf('w', outputs) : '0.0'};`,
    ...loops.reduce(
      (body, { name, extent }) => block(`for (int ${name} = 0; ${name} < ${extent}; ${name}++)`, body),
      [`${mask}v += ${term};`],
    ),
    ...(dice.chance(0.4) ? [`v = ${activation(draft, 'v')};`] : []),
    `y[${place}] = ${narrowed(draft, `v${old}`)};`,
  ];
  const [columns = 1, rows = 1, planes = 1] = outputs.map(({ count }) => count);
  const height = outputs.length > 1 ? down : 1;
  return {
    lines,
    integers,
    lengths,
    grid: [Math.ceil(columns / across), Math.ceil(rows / height), planes],
    block: [across, height, 1],
  };
}
