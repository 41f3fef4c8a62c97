import { parse, View } from 'vega';
import { compile, type Config, type TopLevelSpec } from 'vega-lite';

/** The white background keeps a plot legible on a dark page. */
const STYLE: Config = {
  background: 'white',
  font: 'sans-serif',
  view: { stroke: null },
  axis: { gridColor: '#eee', titleFontWeight: 'normal' },
  legend: { titleFontWeight: 'normal' },
};

/** Draws a Vega-Lite specification, with coordinates rounded to a tenth of a pixel to keep the file small. */
export async function renderSvg(spec: TopLevelSpec): Promise<string> {
  const view = new View(parse(compile(spec, { config: STYLE }).spec), { renderer: 'none' });
  const svg = await view.toSVG();
  view.finalize();
  const round = (text: string) => text.replace(/\d+\.\d{2,}(e-\d+)?/g, (x) => String(Number(Number(x).toFixed(1))));
  return `${svg.replace(/ (aria-[\w-]+|role|class|pointer-events)="[^"]*"/g, '').replace(/ (d|transform)="[^"]*"/g, round)}\n`;
}
