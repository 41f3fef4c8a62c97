/** The kinds of panel that the applications' plots are made of, as Vega-Lite specifications. */
import { at } from '@kerngrad/ir';
import { contours } from 'd3-contour';
import type { TopLevelSpec } from 'vega-lite';

type Panel = Extract<TopLevelSpec, { concat: unknown }>['concat'][number];
type Values = readonly number[];

const WIDTH = 330;
const HEIGHT = 240;
const range = (count: number) => [...Array(count).keys()];
const DECADES = { values: range(25).map((k) => Number(`1e${k - 20}`)), format: '~g' };

export const figure = (columns: number, panels: Panel[]): TopLevelSpec => ({
  columns,
  concat: panels,
  resolve: { scale: { color: 'independent', strokeDash: 'independent' } },
});

/** One of every `stride` values, such as the x of each point. */
export const component = (values: Values, stride: number, offset: number): number[] =>
  values.filter((_, i) => i % stride === offset);

export interface Axis {
  readonly title: string;
  readonly scale?: { readonly type?: 'log'; readonly reverse?: boolean; readonly domain?: number[] };
}

export interface Curve {
  readonly x: Values;
  readonly y: Values;
  /** Draws points in place of a line. */
  readonly dots?: boolean;
}

export function curves(title: string, x: Axis, y: Axis, series: Readonly<Record<string, Curve>>): Panel {
  const names = Object.keys(series);
  const position = (field: string, { title, scale }: Axis) =>
    ({
      field,
      title,
      type: 'quantitative',
      scale: scale ?? { zero: false },
      axis: scale?.type === 'log' ? DECADES : { tickCount: 6, format: '~f' },
    }) as const;
  const legend = names.length > 1 ? ({ orient: 'bottom', title: null } as const) : null;
  return {
    title,
    width: WIDTH,
    height: HEIGHT,
    encoding: { x: position('x', x), y: position('y', y), color: { field: 'name', scale: { domain: names }, legend } },
    layer: Object.entries(series).map(([name, curve]) => ({
      data: { values: curve.x.map((x, i) => ({ name, x, y: curve.y[i] })) },
      mark: curve.dots ? { type: 'circle', size: 16, opacity: 1 } : { type: 'line', strokeWidth: 1.5, order: false },
    })),
  };
}

export const convergence = (history: Values): Panel =>
  curves(
    'Convergence',
    { title: 'iteration' },
    { title: 'objective', scale: { type: 'log' } },
    { objective: { x: [...history.keys()], y: history } },
  );

/** For each label, a bar for each series. */
export function bars(title: string, labels: readonly string[], series: Readonly<Record<string, Values>>): Panel {
  const values = Object.entries(series).flatMap(([name, ys]) => ys.map((y, i) => ({ name, y, label: labels[i] })));
  return {
    title,
    width: WIDTH,
    height: HEIGHT,
    data: { values },
    mark: 'bar',
    encoding: {
      x: { field: 'label', sort: null, title: null, axis: { labelAngle: -30 } },
      xOffset: { field: 'name', sort: null },
      y: { field: 'y', type: 'quantitative', title: null },
      color: { field: 'name', sort: null, legend: { orient: 'bottom', title: null } },
    },
  };
}

/** An O-mesh, laid out as in `mesh.cu`. */
export class Mesh {
  readonly around: number;
  readonly rings: number;

  constructor(
    size: Values,
    readonly nodes: Values,
  ) {
    [this.around, this.rings] = [at(size, 0), at(size, 1)];
  }

  /** Between nodes, it interpolates. */
  point(i: number, j: number): number[] {
    const i0 = Math.floor(i);
    const j0 = Math.min(Math.floor(j), this.rings - 1);
    const mix = (a: number, b: number, t: number) => a + t * (b - a);
    return [0, 1].map((axis) => {
      const node = (di: number, dj: number) =>
        at(this.nodes, 2 * ((j0 + dj) * this.around + ((i0 + di) % this.around)) + axis);
      return mix(mix(node(0, 0), node(1, 0), i - i0), mix(node(0, 1), node(1, 1), i - i0), j - j0);
    });
  }
}

/** The centre of what a panel shows, and its width. */
export interface Window {
  readonly x: number;
  readonly y: number;
  readonly width: number;
}

function map(title: string, { x, y, width }: Window) {
  const scale = WIDTH / width;
  const translate: [number, number] = [WIDTH / 2 - scale * x, HEIGHT / 2 + scale * y];
  return {
    title,
    width: WIDTH,
    height: HEIGHT,
    projection: { type: 'identity', reflectY: true, scale, translate },
  } as const;
}

export function meshLines(title: string, mesh: Mesh, window: Window): Panel {
  const rings = range(mesh.rings + 1).map((j) => range(mesh.around + 1).map((i) => mesh.point(i, j)));
  const rays = range(mesh.around).map((i) => range(mesh.rings + 1).map((j) => mesh.point(i, j)));
  const panel = map(title, window);
  return {
    ...panel,
    // Leaves out what is not seen. It would misjudge the contours' polygons, which have a seam.
    projection: {
      ...panel.projection,
      clipExtent: [
        [0, 0],
        [WIDTH, HEIGHT],
      ],
    },
    data: { values: [{ type: 'MultiLineString', coordinates: [...rings, ...rays] }] },
    mark: { type: 'geoshape', filled: false, stroke: '#4c78a8', strokeWidth: 0.5 },
  };
}

/** Filled contours of a value in each cell. They are traced in index space, and then mapped onto the mesh. */
export function filledContours(
  title: string,
  mesh: Pick<Mesh, 'around' | 'rings' | 'point'>,
  values: Values,
  window: Window,
  colours: { readonly scheme: 'turbo' | 'blueorange'; readonly from: number; readonly to: number },
): Panel {
  const { scheme, from, to } = colours;
  const levels = range(21).map((k) => from + ((to - from) * k) / 20);
  const traced = contours().size([mesh.around, mesh.rings]).thresholds(levels)(
    values.map((value) => Math.max(value, from)),
  );
  const features = traced.map(({ value, coordinates }) => ({
    type: 'Feature',
    value,
    geometry: {
      type: 'MultiPolygon',
      coordinates: coordinates.map((polygon) =>
        polygon.map((ring) => ring.map((ij) => mesh.point(at(ij, 0), at(ij, 1)))),
      ),
    },
  }));
  return {
    ...map(title, window),
    data: { values: features },
    mark: { type: 'geoshape', clip: true, stroke: null },
    encoding: { color: { field: 'value', type: 'quantitative', title: null, scale: { scheme, domain: [from, to] } } },
  };
}
