// Binds kernels for PyTorch in e2e/dist/torch, and tests them there on the GPU. With --write-only it stops before the
// tests: the folder then needs only PyTorch and nvcc, and `python3 -m unittest checks small_checks` runs them.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SMALL_BINDINGS } from '../packages/cli/test/torch/bindings';

const root = fileURLToPath(new URL('..', import.meta.url));
const cwd = join(root, 'e2e/dist/torch');
const kernel = (name: string) => readFileSync(join(root, `e2e/kernels/${name}.cu`), 'utf8');
const inDouble = (text: string) => text.replace(/\bfloat\b/g, 'double').replace(/(?<=\d|rsqrt)f\b/g, '');

const LAYERNORM = `--wrt x,weight,bias --of out --let width=x.shape[1] --shape weight=width --shape bias=width
  --returns out=x.shape --grid x.shape[0] --block 256`;

rmSync(cwd, { recursive: true, force: true });
cpSync(join(root, 'packages/cli/test/torch'), cwd, { recursive: true });

function bind(name: string, flags: string, source?: string): void {
  if (source !== undefined) writeFileSync(join(cwd, `${name}.cu`), source);
  const args = `bind torch ${name}.cu -o ${name}_op.py ${flags}`.split(/\s+/);
  execFileSync(process.execPath, [join(root, 'packages/cli/bin/kerngrad.js'), ...args], { cwd, stdio: 'inherit' });
}

bind('layernorm', LAYERNORM, kernel('layernorm'));
bind('layernorm_double', LAYERNORM, inDouble(kernel('layernorm')));
bind(
  'biot_savart',
  '--wrt x,y,gamma --of u --let n=len(x) --let m=len(y) --returns u=n,3 --grid 2 --block 32',
  kernel('biot_savart'),
);
bind(
  'splat',
  '--wrt splats --of image --size height --returns image=height,width,3 --grid width//16,height//16 --block 16,16',
  kernel('splat'),
);
bind(
  'decay',
  '-k decay<double> --wrt lambda,u --of u --updates u --let n=len(u) --grid min(n,1) --block n --shared-bytes 8*n',
);

for (const [name, flags] of Object.entries(SMALL_BINDINGS))
  bind(name, flags, readFileSync(join(cwd, 'small.cu'), 'utf8'));

if (!process.argv.includes('--write-only'))
  process.exitCode =
    spawnSync('python3', ['-m', 'unittest', '-v', 'checks', 'small_checks'], { cwd, stdio: 'inherit' }).status ?? 1;
