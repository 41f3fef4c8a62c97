import { lookup } from '@kerngrad/ir';
import type { BenchResult, Role } from './bench';

const COLOURS = new Map<Role, string>([
  ['tangent', '#b9c4d0'],
  ['adjoint', '#1f6fb4'],
  ['baseline', '#e8923a'],
  ['pullback', '#2e9b62'],
  ['cleared baseline', '#b5651d'],
]);
const LEFT = 130;
const WIDTH = 480;
const TOP = 52;
const BAR = 13;
const GAP = 12;

const escaped = (text: string) => text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
const label = (x: number, y: number, text: string, anchor = 'start') =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${escaped(text)}</text>`;
const bar = (x: number, y: number, width: number, role: Role) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${BAR - 1}" fill="${lookup(COLOURS, role)}"/>`;

/** Each kernel's times over its primal's, as bars. A plotting library would outweigh the rest of the package. */
export function benchSvg(runner: string, results: readonly BenchResult[]): string {
  const groups = results.map(({ name, timings }) => ({
    name,
    bars: [...COLOURS.keys()].flatMap((role) => {
      const ratio = (timings[role]?.milliseconds ?? NaN) / (timings.primal?.milliseconds ?? NaN);
      return Number.isFinite(ratio) ? { role, ratio } : [];
    }),
  }));
  const bars = groups.flatMap((group) => group.bars);
  const unit = WIDTH / Math.max(1, ...bars.map(({ ratio }) => ratio));
  const roles = [...COLOURS.keys()].filter((role) => bars.some((each) => each.role === role));
  const shapes = [
    label(LEFT, 18, `Time over the primal's, on ${runner}`),
    ...roles.flatMap((role, i) => [bar(LEFT + 90 * i, 28, BAR, role), label(LEFT + 90 * i + 18, 38, role)]),
  ];
  let y = TOP;
  for (const group of groups) {
    shapes.push(label(LEFT - 8, y + (group.bars.length * BAR) / 2 + 4, group.name, 'end'));
    for (const { role, ratio } of group.bars) {
      const width = Math.round(ratio * unit);
      shapes.push(
        bar(LEFT, y, width, role),
        label(LEFT + Math.max(width, Math.round(unit)) + 4, y + 10, ratio.toFixed(2)),
      );
      y += BAR;
    }
    y += GAP;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${LEFT + WIDTH + 50}" height="${y}" font-family="sans-serif" font-size="11">`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...shapes,
    `<path d="M${LEFT + Math.round(unit)} ${TOP - 4}V${y - GAP}" stroke="#444" stroke-dasharray="3"/>`,
    '</svg>\n',
  ].join('\n');
}
