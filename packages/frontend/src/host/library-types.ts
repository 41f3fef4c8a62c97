// The types of the standard library and of CUDA that host code names, by their last names.
import { words } from '../syntax/tokens';
import { cudaName } from './hip-names';

/** They hold neither floating-point data nor pointers to any. */
const PLAIN = words(`
  size_t ssize_t ptrdiff_t size_type uint ulong ushort uchar dim3 FILE clock_t time_t timeval timespec string
  ostream ofstream ifstream fstream stringstream ostringstream istringstream`);
const PLAIN_PATTERN =
  /^(u?int(\d+_t|ptr_t|[1-4])|cu(da|blas|fft|sparse)\w+_t|cudaError|cudaMemcpyKind|cufft(Handle|Result)|MPI_(Comm|Request|Status|Datatype|Op|Group|Aint|Info))$/;

export const SEQUENCES = words('vector array');
export const OWNERS = words('unique_ptr shared_ptr');

/** Numbers that have no active form on the host. */
const OTHERS =
  /^((float|double)[1-4]|cu(fft)?(Float|Double)?Complex|cufft(Double)?Real|half|__half|complex|function|pair|map)$/;

/** Thrust's functors, which hold nothing. */
export const FUNCTORS = words('plus minus multiplies divides negate');

export const isPlainType = (name: string): boolean => PLAIN.has(name) || PLAIN_PATTERN.test(cudaName(name));

export const isLibraryType = (name: string): boolean =>
  isPlainType(name) ||
  FUNCTORS.has(name) ||
  /^device_(vector|ptr)$/.test(name) ||
  SEQUENCES.has(name) ||
  OWNERS.has(name) ||
  OTHERS.test(name);
