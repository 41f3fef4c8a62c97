import { catalogue, compile } from './compile';
import type { State } from './state';

addEventListener('message', async ({ data }: MessageEvent<State | 'catalogue'>) => {
  postMessage(data === 'catalogue' ? catalogue() : await compile(data));
});
