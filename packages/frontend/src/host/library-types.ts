// The types and functions of the standard library and of CUDA that host code names, by their last names.
import type { Name } from '../syntax/ast';
import { words } from '../syntax/tokens';
import { cudaName } from './hip-names';
import type { HostType } from './types';

/** They hold neither floating-point data nor pointers to any. */
const PLAIN = words(`
  size_t ssize_t ptrdiff_t size_type uint ulong ushort uchar dim3 FILE clock_t time_t timeval timespec string string_view
  istream iostream ostream ofstream ifstream fstream stringstream ostringstream istringstream`);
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

export const isText = (type: HostType): boolean =>
  type.kind === 'plain' && /\b(i?string(_view|stream)?)$/.test(type.text ?? '');

/** The names that are also found without a namespace. */
const STANDARD = words(`
  fmod remainder modf frexp ldexp scalbn exp2 exp10 logb ilogb asinh acosh atanh erfc tgamma lgamma copysign nextafter fma
  fdim rint lrint lround llround nearbyint signbit sincos rsqrt sinpi cospi j0 j1 jn y0 y1 yn labs llabs div min max clamp
  rand random drand48 lrand48 rand_r srand srandom srand48 atoi atol atoll strtol strtoul strtoll strtoull stoi stol stoul
  strlen strcmp strncmp strcpy strncpy strcat strncat strchr strrchr strstr strtok strdup strerror memcmp getenv qsort
  realloc posix_memalign alloca exit abort perror puts putchar fputs fputc putc
  freopen pclose fclose fflush fseek ftell rewind feof ferror fileno setbuf setvbuf
  open close lseek pipe write remove rename unlink mkdir system sleep usleep
  time clock difftime gettimeofday clock_gettime localtime strftime getrusage getpid
  sort stable_sort reverse iota transform inner_product partial_sum lower_bound upper_bound make_pair make_tuple tie
  setw setprecision setfill duration duration_cast tuple list deque set unordered_map optional valarray mt19937
  istream_iterator istreambuf_iterator back_inserter find count_if minmax_element`);
const NAMESPACES = /^(std|chrono|\w*[cC]lock|numeric_limits|thrust|fmt|spdlog)$/;
const PREFIXES =
  /^(cu(da|blas|fft|sparse|C)|hip|__builtin_|make_|omp_|nvtx|MPI_|sdk\w+Timer|checkCudaErrors$|getLastCudaError$)/;
/** These reach memory or files that they are not given in the call. */
const REACHING = /^(span|mdspan|reference_wrapper|any)$|filebuf|^MPI_(File|Win|Get$|Put)|Memcpy|[GS]et(Matrix|Vector)/;

/** Whether a type or a function that the source does not declare is a library's, and gives only what it is given. */
export function isSelfContained({ qualifiers, last: { identifier } }: Name): boolean {
  if (REACHING.test(identifier)) return false;
  if (qualifiers[0]) return NAMESPACES.test(qualifiers[0].identifier);
  const isListed = STANDARD.has(identifier) || STANDARD.has(identifier.replace(/[fl]$/, ''));
  return isListed || PREFIXES.test(identifier) || isLibraryType(identifier);
}
