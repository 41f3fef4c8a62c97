// A surface with a window of texels for each thread, and the plain array that the oracle is given in its place.
import { WINDOW } from './scope';
import { createDice } from './tree';

export const SURFACE = 'canvas';

export interface Canvas {
  readonly form: 'surf1D' | 'surf2D' | 'surf3D' | 'surf1DLayered' | 'surf2DLayered';
  readonly threads: number;
  readonly blocks: number;
}

export const canvasFor = (seed: number, threads: number, blocks: number): Canvas => ({
  form: createDice(seed + 11).pick('surf1D', 'surf2D', 'surf3D', 'surf1DLayered', 'surf2DLayered'),
  threads,
  blocks,
});

function layoutOf({ form, threads, blocks }: Canvas): { size: number[]; coordinates: string } {
  const total = threads * blocks;
  if (form === 'surf1D') return { size: [WINDOW * total, 0, 0], coordinates: `4 * (${WINDOW} * own + at)` };
  if (form === 'surf2D') return { size: [WINDOW, total, 0], coordinates: '4 * at, own' };
  if (form === 'surf1DLayered') return { size: [WINDOW, 0, total], coordinates: '4 * at, own' };
  return { size: [WINDOW, threads, blocks], coordinates: `4 * at, own % ${threads}, own / ${threads}` };
}

/** The heads of the functions that use it, each with its body for the oracle and for the compiler. `at` may be outside. */
export function surfaceFunctions(canvas: Canvas): Record<string, readonly [head: string, plain: string, body: string]> {
  const { form } = canvas;
  const { coordinates } = layoutOf(canvas);
  const clamped = `at = at < 0 ? 0 : at < ${WINDOW} ? at : ${WINDOW - 1};`;
  // In one dimension, what lies beside a thread's window is the next one's.
  const start = form === 'surf1D' ? clamped : '';
  const isInside = `at >= 0 && at < ${WINDOW}`;
  const element = `canvas[${WINDOW} * own + at]`;
  return {
    read_canvas: [
      'real read_canvas(CANVAS canvas, int own, int at, bool clamps)',
      `${start} if (clamps) ${clamped} return ${isInside} ? ${element} : real(0);`,
      `${start} return ${form}read<float>(canvas, ${coordinates}, clamps ? cudaBoundaryModeClamp : cudaBoundaryModeZero);`,
    ],
    write_canvas: [
      'void write_canvas(CANVAS canvas, int own, int at, real p)',
      `${start} if (${isInside}) ${element} = p;`,
      `${start} ${form}write(p, canvas, ${coordinates}, cudaBoundaryModeZero);`,
    ],
  };
}

/** What a launch passes for the surface, or for its shadow, whose texels are at `address`. */
export const surfaceArgument = (canvas: Canvas, address: string, isShadow: boolean): string =>
  `Canvas{${address}, {${layoutOf(canvas).size.join(', ')}}, ${canvas.form.endsWith('Layered')}, ${isShadow}}`;
