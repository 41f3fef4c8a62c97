import type { Catalogue, Compiled } from './compile';
import type { State } from './state';

/** The compiler, in a worker. It does one thing at a time, so each request cancels the one before it. */
export class BackgroundCompiler {
  #worker: Worker | undefined;
  #abandon: (() => void) | undefined;

  catalogue(): Promise<Catalogue | undefined> {
    return this.#ask('catalogue');
  }

  /** Gives nothing if it is cancelled. */
  compile(state: State): Promise<Compiled | undefined> {
    return this.#ask(state);
  }

  /** The compiler cannot be interrupted, so its worker ends, and the next request starts another. */
  cancel(): void {
    if (!this.#abandon) return;
    this.#abandon();
    this.#stop();
  }

  #stop(): void {
    this.#worker?.terminate();
    this.#worker = this.#abandon = undefined;
  }

  #ask<Answer>(request: State | 'catalogue'): Promise<Answer | undefined> {
    this.cancel();
    const worker = (this.#worker ??= new Worker(new URL('worker.js', import.meta.url), { type: 'module' }));
    return new Promise((resolve, reject) => {
      this.#abandon = () => resolve(undefined);
      worker.onmessage = ({ data }: MessageEvent<Answer>) => {
        this.#abandon = undefined;
        resolve(data);
      };
      worker.onerror = ({ message }) => {
        this.#stop();
        reject(new Error(`The compiler stopped: ${message || 'it could not be loaded'}.`));
      };
      worker.postMessage(request);
    });
  }
}
