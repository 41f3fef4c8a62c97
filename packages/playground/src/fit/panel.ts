// The demonstration's buttons and canvases.
import { requestDevice } from '@kerngrad/webgpu';
import { BackgroundCompiler } from '../background';
import { byId, messageOf } from '../dom';
import { DEFAULT_STATE } from '../state';
import { COUNT, startFit } from './fit';
import { drawFile, drawLosses, drawPicture, drawSunset, readPicture } from './pictures';

const SETTINGS = { target: 'wgsl', mode: 'reverse', kernel: 'splat', wrt: 'gaussians', of: 'image' };

const MAX_STEPS = 1000;

const NO_WEBGPU = 'This browser gives the page no WebGPU device. It needs one, and an address that is https or local.';

/** `sourceToFit` gives the source whose kernel `splat` draws the Gaussians. */
export function setUpFit(sourceToFit: () => string): void {
  const picture = byId('picture', HTMLCanvasElement);
  const button = byId('fit-button', HTMLButtonElement);
  const file = byId('fit-file', HTMLInputElement);
  const progress = byId('fit-progress', HTMLElement);
  const compiler = new BackgroundCompiler();
  let running: AbortController | undefined;

  async function run(signal: AbortSignal): Promise<void> {
    progress.textContent = 'Compiling…';
    const state = { ...DEFAULT_STATE, ...SETTINGS, source: sourceToFit() };
    const compiled = await compiler.compile(state);
    if (!compiled) return;
    const { output, diagnostics } = compiled;
    if (!output) throw new Error(diagnostics.find(({ severity }) => severity === 'error')?.message);
    const device = await requestDevice(navigator.gpu).catch(() => Promise.reject(new Error(NO_WEBGPU)));
    try {
      const step = await startFit(device, output, readPicture(picture));
      const losses: number[] = [];
      while (losses.length < MAX_STEPS) {
        const { image, loss } = await step();
        if (signal.aborted) return;
        if (!Number.isFinite(loss)) throw new Error(`The loss is not finite in step ${losses.length + 1}.`);
        losses.push(loss);
        drawPicture(byId('fitted', HTMLCanvasElement), image);
        drawLosses(byId('losses', HTMLCanvasElement), losses);
        progress.textContent = `Step ${losses.length}: loss ${loss.toPrecision(3)}, from ${losses[0]?.toPrecision(3)}`;
      }
    } finally {
      device.destroy();
    }
  }

  function stop(): void {
    running?.abort();
    running = undefined;
    compiler.cancel();
    button.textContent = 'Start';
    if (progress.textContent === 'Compiling…') progress.textContent = '';
  }

  button.onclick = async () => {
    if (running) return stop();
    const { signal } = (running = new AbortController());
    button.textContent = 'Stop';
    await run(signal).catch((error: unknown) => signal.aborted || (progress.textContent = messageOf(error)));
    if (!signal.aborted) stop();
  };
  file.onchange = async () => {
    const [chosen] = file.files ?? [];
    if (!chosen) return;
    stop();
    progress.textContent = '';
    await drawFile(picture, chosen).catch(
      () => (progress.textContent = `${chosen.name} is not a picture that this browser reads.`),
    );
  };
  byId('fit-count', HTMLElement).textContent = String(COUNT);
  drawSunset(picture);
}
