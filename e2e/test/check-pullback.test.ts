/** `check` must catch each broken promise. A right pullback is wrapped in functions that break one on request. */
import { Build, check, cpuRunner, setUp, subjectOf, TempFolder } from '@kerngrad/check';
import { differentiate } from '@kerngrad/cli';
import { readModule } from '@kerngrad/frontend';
import { afterAll, expect, it } from 'vitest';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const source = {
  path: 'f.cu',
  text: `__global__ void f(int fault, const double* x, double* y) {
  if (threadIdx.x < 31) y[threadIdx.x] = sin(x[threadIdx.x]);
}`,
};

interface Fault {
  /** Statements before or after the real call. */
  readonly forward?: string;
  readonly before?: string;
  readonly after?: string;
  readonly writesAll?: true;
  readonly problem: RegExp;
}

const FAULTS: Record<string, Fault> = {
  'other outputs': { forward: 'y[3] += 1e-6;', problem: /f_forward does not compute what f does: y\[3\]/ },
  'a wrong element': { after: 'x_grad[7] *= 1.000001;', problem: /the gradient of x\[7\]/ },
  'an unassigned element': { before: 'kept = x_grad[31];', after: 'x_grad[31] = kept;', problem: /x\[31\] is NaN/ },
  'a changed input': { after: '((double*)x)[0] = 2;', problem: /changes an array: x\[0\]/ },
  'a changed seed': { after: 'if (y_seed) ((double*)y_seed)[1] = 0;', problem: /changes its seeds: y\[1\]/ },
  'a changed saved buffer': { after: '*(char*)saved = 1;', problem: /changes the saved buffer/ },
  'a write past the workspace': { after: '((char*)workspace)[workspace_bytes] = 0;', problem: /after its workspace/ },
  'a write past the gradient': { after: 'x_grad[32] = 0;', problem: /after the 32 elements of the gradient of x/ },
  'a read of the workspace': {
    before: 'kept = ((char*)workspace)[workspace_bytes - 1] == 0x47;',
    after: 'x_grad[2] += kept;',
    problem: /with other garbage, f_backward gives other gradients/,
  },
  'other bits': {
    after: 'if (kerngrad::launch_order == kerngrad::cpu::Order::descending) x_grad[2] = nextafter(x_grad[2], 9.0);',
    problem: /the same bits/,
  },
  'a misaligned vector': { after: '((volatile double2*)x_grad)->x = x_grad[0];', problem: /misaligned gradients/ },
  'no test of a size': { before: 'workspace_bytes += 256;', problem: /does not stop at a workspace buffer/ },
  'a false promise of all elements': { writesAll: true, problem: /f_writes_all_y is true, yet/ },
};

const ofFault = (part: 'forward' | 'before' | 'after') =>
  Object.values(FAULTS)
    .map((fault, i) => `if (fault == ${i}) { ${fault[part] ?? ''} }`)
    .join('\n');

const WRAPPED = ['saved_bytes', 'workspace_bytes', 'writes_all_y', 'forward', 'backward'];

const WRAPPERS = `
using Size = unsigned long long;
#define SHAPE dim3 grid, dim3 block, unsigned bytes
#define ARGS int fault, const double* x, Size x_length, double* y, Size y_length
#define PASSED fault, x, x_length, y, y_length
template <class... A> Size f_saved_bytes(A... arguments) { return real_saved_bytes(arguments...) + 256; }
template <class... A> Size f_workspace_bytes(A... arguments) { return real_workspace_bytes(arguments...) + 256; }
bool f_writes_all_y(SHAPE, ARGS) {
  return fault == ${Object.values(FAULTS).findIndex((fault) => fault.writesAll)} || real_writes_all_y(grid, block, bytes, PASSED);
}
cudaError_t f_forward(SHAPE, cudaStream_t stream, void* saved, Size saved_bytes, ARGS) {
  if (saved && saved_bytes < f_saved_bytes(grid, block, bytes, PASSED)) return cudaErrorMemoryAllocation;
  cudaError_t status = real_forward(grid, block, bytes, stream, saved, saved_bytes, PASSED);
  ${ofFault('forward')}
  return status;
}
cudaError_t f_backward(SHAPE, cudaStream_t stream, const void* saved, Size saved_bytes, void* workspace,
                       Size workspace_bytes, ARGS, const double* y_seed, double* x_grad) {
  double kept = 0;
  Size needed = f_workspace_bytes(grid, block, bytes, PASSED, y_seed, x_grad);
  ${ofFault('before')}
  if (saved_bytes < f_saved_bytes(grid, block, bytes, PASSED) || workspace_bytes < needed) return cudaErrorMemoryAllocation;
  cudaError_t status =
      real_backward(grid, block, bytes, stream, saved, saved_bytes, workspace, needed, PASSED, y_seed, x_grad);
  ${ofFault('after')}
  return status;
}`;

const { code, module } = differentiate(source, { modes: ['reverse', 'pullback'], wrt: ['x'], of: ['y'] });
const read = readModule(source, {});
const subject = subjectOf(read.module, 'f', module);
const renamed = WRAPPED.reduce((text, name) => text.replaceAll(`f_${name}(`, `real_${name}(`), code);
const build = new Build(await cpuRunner(tempFolder), {
  source,
  standalone: read.standalone(),
  generated: renamed + WRAPPERS,
  subjects: [subject],
});

const checkWith = (fault: number) =>
  check(build, setUp(subject, { grid: '1', block: '32', probes: false, args: { fault: `${fault}`, '*': '[32]' } }));

it('passes a right pullback, and says which path it took', async () => {
  expect(await checkWith(-1)).toMatchObject({ problems: [], vacuous: false, path: 'raised' });
});

it.for(Object.entries(FAULTS).map(([name, { problem }], i) => ({ name, problem, i })))(
  'catches $name',
  async ({ problem, i }) => expect((await checkWith(i)).problems.join('\n')).toMatch(problem),
);
