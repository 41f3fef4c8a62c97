// Square pictures, on a canvas or as red, green and blue from 0 to 1.

export const SIZE = 128;

function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('this browser cannot draw on a canvas');
  return context;
}

export function readPicture(canvas: HTMLCanvasElement): Float32Array {
  const { data } = contextOf(canvas).getImageData(0, 0, SIZE, SIZE);
  return Float32Array.from(
    data.filter((_, i) => i % 4 < 3),
    (byte) => byte / 255,
  );
}

export function drawPicture(canvas: HTMLCanvasElement, picture: Float32Array): void {
  const pixels = new ImageData(SIZE, SIZE);
  pixels.data.fill(255);
  picture.forEach((value, i) => (pixels.data[i + Math.floor(i / 3)] = 255 * value));
  contextOf(canvas).putImageData(pixels, 0, 0);
}

/** Draws the largest square in the middle of the file's picture. */
export async function drawFile(canvas: HTMLCanvasElement, file: Blob): Promise<void> {
  const bitmap = await createImageBitmap(file);
  const side = Math.min(bitmap.width, bitmap.height);
  const context = Object.assign(contextOf(canvas), { fillStyle: 'white', imageSmoothingQuality: 'high' });
  context.fillRect(0, 0, SIZE, SIZE);
  context.drawImage(bitmap, (bitmap.width - side) / 2, (bitmap.height - side) / 2, side, side, 0, 0, SIZE, SIZE);
}

/** Colours, and outlines as SVG writes them, from the back to the front. */
const SUNSET = [
  ['#fff1b8', 'M66 52a17 17 0 1 0 34 0a17 17 0 1 0 -34 0'],
  ['#7b4b8a', 'M0 74L22 46L40 68L52 58L78 80L104 64L128 78V92H0'],
  ['#3d2c5e', 'M0 84L18 72L46 90H84L112 76L128 84V92H0'],
  ['#1f4e79', 'M0 90H128V128H0'],
  ['#ffd98a', 'M68 95h30v3h-30M73 103h20v3h-20M78 111h10v3h-10'],
  ['#fdfdf6', 'M33 82V110H15M36 90V110H47'],
  ['#c0392b', 'M12 112H50L44 119H19'],
] as const;

export function drawSunset(canvas: HTMLCanvasElement): void {
  const context = contextOf(canvas);
  const sky = context.createLinearGradient(0, 0, 0, 80);
  ['#35458f', '#d9667b', '#ffb454'].forEach((colour, i) => sky.addColorStop(i / 2, colour));
  context.fillStyle = sky;
  context.fillRect(0, 0, SIZE, SIZE);
  for (const [colour, outline] of SUNSET) {
    context.fillStyle = colour;
    context.fill(new Path2D(outline));
  }
}

/** The losses so far, on a logarithmic scale. */
export function drawLosses(canvas: HTMLCanvasElement, losses: readonly number[]): void {
  const { width, height } = canvas;
  const context = Object.assign(contextOf(canvas), { lineWidth: 3, strokeStyle: getComputedStyle(canvas).color });
  const logarithms = losses.map((loss) => Math.log(Math.max(loss, 1e-9)));
  const top = logarithms.reduce((a, b) => Math.max(a, b), -Infinity);
  const range = top - logarithms.reduce((a, b) => Math.min(a, b), top - 1);
  context.clearRect(0, 0, width, height);
  context.beginPath();
  logarithms.forEach((value, i) =>
    context.lineTo((width * i) / Math.max(losses.length - 1, 50), 6 + ((height - 12) * (top - value)) / range),
  );
  context.stroke();
}
