import { invalid, type Location } from '@kerngrad/ir';
import { normalizeText, joinTokens, type SourceFile, type Token } from './token';

export interface HeaderName {
  readonly name: string;
  /** Written in angle brackets. */
  readonly system: boolean;
}

export interface MissingHeader extends HeaderName {
  readonly location: Location;
}

/** The toolkit's and the standard library's headers, whose contents the front end knows without opening them. */
const BUILT_IN = new RegExp(
  `^(?:${[
    'cuda(_runtime|_runtime_api|_fp16|_bf16|_fp[468])?\\.h',
    '(device_(launch_parameters|functions)|vector_(types|functions)|math_(constants|functions)|mma)\\.h',
    '(cooperative_groups|curand|curand_kernel)\\.h',
    '(cooperative_groups|cuda/std|cub)/.*',
    'hip/(hip_\\w+|(device|math)_functions)\\.h',
    'cuda/(atomic|pipeline)|cuda_pipeline(_primitives)?\\.h',
    '(eigen3/)?Eigen/.*',
    '(assert|float|limits|math|stddef|stdint|stdio|stdlib|string|inttypes)\\.h',
    'c(assert|float|limits|math|stddef|stdint|stdio|stdlib|string|inttypes)',
    'algorithm|array|functional|limits|tuple|type_traits|utility|cuComplex\\.h|thrust/.*',
  ].join('|')})$`,
);

export const isBuiltInHeader = ({ name }: HeaderName): boolean => BUILT_IN.test(name);

const oneOf = (names: string) => `(${names.trim().split(/\s+/).join('|')})`;

/** The other headers that come with the toolkit or the system. A project may have its own of the same name. */
const INSTALLED = new RegExp(
  `^(?:${[
    oneOf(`any atomic barrier bit bitset charconv chrono compare complex concepts condition_variable deque exception
      execution filesystem forward_list fstream future initializer_list iomanip ios iosfwd iostream istream iterator
      latch list locale map memory mutex new numbers numeric optional ostream queue random ranges ratio regex semaphore
      set shared_mutex source_location span sstream stack stdexcept streambuf string string_view system_error thread
      typeindex typeinfo unordered_map unordered_set valarray variant vector version`),
    `c${oneOf('complex ctype errno fenv locale setjmp signal stdarg stdbool time wchar wctype')}`,
    `${oneOf(`alloca complex ctype dirent dlfcn endian errno fcntl features fenv getopt locale malloc memory omp pthread
      sched setjmp signal stdarg stdbool strings time unistd wchar wctype [a-z]?mmintrin x86intrin
      sys/(mman|param|resource|stat|time|types|wait)`)}\\.h`,
    `${oneOf(`builtin_types device_(atomic_functions|types) driver_(functions|types) library_types sm_\\d+_\\w+
      cuda_(awbarrier|device_runtime_api|occupancy|pipeline|pipeline_primitives|profiler_api) cublas cublas_v2 cublasLt
      cufft cufftXt cusolverDn cusolverSp cusparse nvrtc nvtx3/nvToolsExt`)}\\.h`,
    `cuda/${oneOf('annotated_ptr atomic barrier bit cmath functional latch pipeline ptx semaphore type_traits version')}`,
    'nv/target',
  ].join('|')})$`,
);

/** Whether a build finds this header with no `-I`. Such a header defines no macro of a project's. */
export const isInstalledHeader = (header: HeaderName): boolean =>
  isBuiltInHeader(header) || INSTALLED.test(header.name);

const OF_FRAMEWORKS = /^((torch|ATen|c10|pybind11|Eigen|boost)\/.*|(Python|mpi|cudnn|nccl)\.h)$/;

/** Whether the header may hold the project's own settings, which those of well-known libraries do not. */
export const mayHoldSettings = (header: HeaderName): boolean =>
  !isInstalledHeader(header) && !OF_FRAMEWORKS.test(header.name);

const MACROS_OF_FRAMEWORKS = /^(TORCH|AT|ATEN|C10|CAFFE2|PYBIND11|EIGEN|BOOST|PY|Py|MPI|CUDNN|NCCL)_/;

export const mayDefine = (header: HeaderName, macro: string): boolean =>
  mayHoldSettings(header) || (OF_FRAMEWORKS.test(header.name) && MACROS_OF_FRAMEWORKS.test(macro));

/** Reads `"name"` or `<name>`, expanding macros only if the operand is neither. */
export function parseHeaderName(operand: readonly Token[], at: Token, expand: () => readonly Token[]): HeaderName {
  const [, quoted, angled] =
    /^(?:"([^"]+)"|<([^>]+)>)/.exec(joinTokens(operand[0]?.kind === 'identifier' ? expand() : operand)) ?? [];
  const name = quoted ?? angled ?? invalid(at.location, 'expected a header name, as "name" or <name>');
  return { name, system: quoted === undefined };
}

/** Resolves `.` and `..`, so that one file has one path. */
export function normalizePath(path: string): string {
  const steps: string[] = [];
  for (const step of path.split(/[\\/]/)) {
    if (step === '..' && steps.length > 0 && steps.at(-1) !== '..') steps.pop();
    else if (step !== '.' && step !== '') steps.push(step);
  }
  return (/^[\\/]/.test(path) ? '/' : '') + steps.join('/');
}

export type HeaderSearch = (header: HeaderName, includer: string, skipIncluder: boolean) => SourceFile | undefined;

/** Searches beside the including file, for a quoted name, and then the include directories. Reads each file once. */
export function createHeaderSearch(
  includeDirs: readonly string[],
  readFile: (path: string) => string | undefined,
): HeaderSearch {
  const cache = new Map<string, SourceFile | undefined>();
  function read(path: string): SourceFile | undefined {
    if (!cache.has(path)) {
      const text = readFile(path);
      cache.set(path, text === undefined ? undefined : { path, text: normalizeText(text) });
    }
    return cache.get(path);
  }

  return (header, includer, skipIncluder) => {
    const directories = [...(header.system ? [] : [`${includer}/..`]), ...(isBuiltInHeader(header) ? [] : includeDirs)];
    const isAbsolute = /^([A-Za-z]:)?[\\/]/.test(header.name);
    const paths = (isAbsolute ? [header.name] : directories.map((each) => `${each || '.'}/${header.name}`)).map(
      normalizePath,
    );
    for (const path of paths.slice(skipIncluder ? paths.lastIndexOf(normalizePath(includer)) + 1 : 0)) {
      const file = read(path);
      if (file) return file;
    }
    return undefined;
  };
}
