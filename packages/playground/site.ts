// Builds the page into a folder of static files, and serves that.
import { context, type BuildContext } from 'esbuild';
import { fileURLToPath } from 'node:url';

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export const DEFAULT_FOLDER = here('dist');

export const siteIn = (outdir: string): Promise<BuildContext> =>
  context({
    entryPoints: ['index.html', 'style.css', 'main.ts', 'worker.ts'].map((name) => here(`src/${name}`)),
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    minify: true,
    loader: {
      '.html': 'copy',
      ...Object.fromEntries(['.cu', '.cuh', '.h', '.cl', '.wgsl'].map((end) => [end, 'text'])),
    },
    logLevel: 'warning',
  });

/** Serves this machine alone, and gives the address. Port 0 is any that is free. */
export async function serve(site: BuildContext, port: number): Promise<string> {
  const served = await site.serve({ host: '127.0.0.1', port });
  return `http://127.0.0.1:${served.port}/`;
}
