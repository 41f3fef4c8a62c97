// The libraries whose calls a host function may make. A plugin's `libraryRules` add to these.
import { lookup, type LibraryRole, type LibraryRule, type Support, type ThrustPart } from '@kerngrad/ir';
import blas from './blas.cuh';
import common from './common.cuh';
import deviceVector from './device-vector.cuh';
import fft from './fft.cuh';
import mpi from './mpi.cuh';
import sparse from './sparse.cuh';
import thrustCalls from './thrust-calls.cuh';
import thrustKernels from './thrust-kernels.cuh';
import thrust from './thrust.cuh';

const COMMON: Support = { name: 'host_libraries', code: common };

/** The roles of parameters, as the tables below abbreviate them. */
const ROLES = new Map<string, LibraryRole>([
  ['.', 'other'],
  ['r', 'in'],
  ['w', 'out'],
  ['u', 'inout'],
  ['s', 'scalar-in'],
  ['S', 'scalar-out'],
  ['m', 'sent'],
  ['M', 'received'],
  ['a', 'described'],
  ['d', 'descriptor'],
]);

/** A row gives a function, the roles of its parameters, and its replacement. Without one, it is called as it is. */
type Row = readonly [name: string, roles: string, replacement?: string];

function library(namespace: string, code: string, rows: readonly Row[]): LibraryRule[] {
  const support = { name: `host_${namespace}`, code, needs: [COMMON] };
  return rows.map(([name, roles, replacement]) => ({
    name,
    parameters: [...roles].map((letter) => lookup(ROLES, letter)),
    replacement: replacement === undefined ? name : `kerngrad::host::${namespace}::${replacement}`,
    support,
  }));
}

const BLAS = {
  axpy: '..sr.u.',
  scal: '..su.',
  copy: '..r.w.',
  dot: '..r.r.S',
  nrm2: '..r.S',
  gemv: '....sr.r.su.',
  gemm: '......sr.r.su.',
};

const inBothPrecisions = ([name, roles]: readonly [string, string]): Row[] =>
  Object.entries({ S: 'float', D: 'double' }).flatMap(([letter, type]) =>
    ['', '_v2'].map((version): Row => [`cublas${letter}${name}${version}`, roles, `${name}<${type}>`]),
  );

export const libraryRules = (): LibraryRule[] => [
  ...library('blas', blas, [
    ...Object.entries(BLAS).flatMap(inBothPrecisions),
    ['cublasSetVector', '..s.w.', 'transfer'],
    ['cublasGetVector', '..r.S.', 'transfer'],
  ]),
  ...library('fft', fft, [
    ...['C2C', 'Z2Z'].map((kind): Row => [`cufftExec${kind}`, '.rw.', kind]),
    ...['R2C', 'C2R', 'D2Z', 'Z2D'].map((kind): Row => [`cufftExec${kind}`, '.rw', kind]),
    ['cufftPlan1d', '....', 'plan_1d'],
    ['cufftPlan2d', '....', 'plan_2d'],
    ['cufftPlan3d', '.....', 'plan_3d'],
    ['cufftPlanMany', '...........', 'plan_many'],
    ['cufftSetStream', '..', 'set_stream'],
    ['cufftDestroy', '.', 'destroy'],
  ]),
  ...library('sparse', sparse, [
    ['cusparseSpMV', '..sddsd...', 'multiply'],
    ['cusparseSpMV_bufferSize', '..........'],
    ['cusparseCreateCsr', '....rra....'],
    ['cusparseCreateConstCsr', '....rra....'],
    ['cusparseCreateDnVec', '..a.'],
    ['cusparseCreateConstDnVec', '..a.'],
    ['cusparseDnVecSetValues', '.a'],
  ]),
  ...library('mpi', mpi, [
    ['MPI_Send', 'm.....', 'send'],
    ['MPI_Recv', 'M......', 'recv'],
    ['MPI_Isend', 'm......', 'isend'],
    ['MPI_Irecv', 'M......', 'irecv'],
    ['MPI_Wait', '..', 'wait'],
    ['MPI_Waitall', '...', 'wait_all'],
    ['MPI_Sendrecv', 'm....M......', 'sendrecv'],
    ['MPI_Bcast', 'M....', 'bcast'],
    ['MPI_Reduce', 'mM.....', 'reduce'],
    ['MPI_Allreduce', 'mM....', 'allreduce'],
  ]),
];

const THRUST: Support = { name: 'host_thrust', code: thrust };

export const THRUST_SUPPORT: Readonly<Record<ThrustPart, Support>> = {
  algorithms: { name: 'host_thrust_kernels', code: thrustKernels, needs: [THRUST] },
  vectors: { name: 'host_device_vector', code: deviceVector, needs: [THRUST] },
};

/** CUDA to read before the source. */
export const thrustSource = (): string => `namespace kerngrad {\n${thrustKernels}\n${thrustCalls}}\n`;
