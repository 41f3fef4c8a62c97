// `#if` sees what nvcc's device pass sees.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { VERSIONS, preprocess } from '../../src/preprocess';
import { COMPILER, KEYWORD_MACROS } from '../../src/preprocess/compiler';
import { HEADER_MACROS, PREDEFINED } from '../../src/preprocess/predefined';

const folder = mkdtempSync(join(tmpdir(), 'kerngrad-macros-'));
afterAll(() => rmSync(folder, { recursive: true }));

const version = spawnSync('nvcc', ['--version'], { encoding: 'utf8' }).stdout ?? '';
const isModelled = version.includes('release 13.0') && process.platform === 'linux' && process.arch === 'x64';

function expectSameAnswers(conditions: readonly string[], start = '', arch = 'sm_90'): void {
  const text = start + conditions.map((each, i) => `\n#if ${each}\nholds_${i}\n#endif`).join('');
  writeFileSync(join(folder, 'k.cu'), `${text}\n`);
  const flags = ['-std=c++17', `-gencode=arch=${arch.replace('sm', 'compute')},code=${arch}`, '-E', 'k.cu'];
  const theirs = execFileSync('nvcc', flags, { cwd: folder, encoding: 'utf8', maxBuffer: 1 << 28 });
  const ours = preprocess({ path: 'k.cu', text }, { arch }).tokens.map((token) => token.text);
  const held = (words: readonly string[]) => words.map((word) => conditions[Number(word.slice('holds_'.length))]);
  expect(held(ours)).toEqual(held(theirs.match(/\bholds_\d+/g) ?? []));
}

const words = (text: string) => text.trim().split(/\s+/);
const defined = (names: readonly string[]) => names.map((name) => `defined(${name.replace(/\(.*/, '')})`);

describe.skipIf(!isModelled)('the preprocessor agrees with nvcc 13.0 on x86-64 Linux', { timeout: 120_000 }, () => {
  it('on the predefined macros', () => {
    const values = Object.entries(COMPILER).filter(([name, value]) => value && !(name in VERSIONS));
    // These are keywords to nvcc, which we read as macros.
    const names = Object.keys(PREDEFINED).filter(
      (name) => !/^__(func|\w*FUNCTION|extension|typeof|const|volatile)__$/.test(name),
    );
    expectSameAnswers([
      ...defined([...names, ...KEYWORD_MACROS]),
      ...defined(words('_WIN32 _MSC_VER __clang__ __CUDACC_RTC__ __HIPCC__ __CHAR_UNSIGNED__ __FAST_MATH__ NDEBUG')),
      ...values.map(([name, value]) => `${name} == ${value}`),
      ...words(`__BYTE_ORDER__==__ORDER_BIG_ENDIAN__ __SIZEOF_POINTER__==8 CUDART_VERSION==13000 CUDA_VERSION>0
        __cplusplus==201703L LONG_BIT==64 FLT_MANT_DIG==24 __FLT_MANT_DIG__==24`),
    ]);
  });

  it('on headers and features', () => {
    const headers = words(
      'cub/cub.cuh cuda_fp16.h cuda/std/array cuda/atomic nv/target optional unistd.h hip/hip_runtime.h',
    );
    expectSameAnswers([
      ...headers.map((header) => `__has_include(<${header}>)`),
      ...words('__builtin_expect __builtin_unreachable __builtin_assume none').map((name) => `__has_builtin(${name})`),
      ...words('always_inline __packed__ constructor_of none').map((name) => `__has_attribute(${name})`),
      ...words('fallthrough nodiscard gnu::aligned clang::none').map((name) => `__has_cpp_attribute(${name})`),
      '__has_cpp_attribute(nodiscard) >= 201603',
    ]);
  });

  it.each(['sm_75', 'sm_90a', 'sm_100f', 'sm_103a'])('on %s', (arch) => {
    const numbers = [750, 900, 1000, 1030];
    const names = words('__CUDA_ARCH__ __CUDA_ARCH_LIST__ __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH_FAMILY_SPECIFIC__');
    const queries = words(`__CUDA_ARCH_FEAT_SM90_ALL __CUDA_ARCH_HAS_FEATURE__(SM103_ALL) __CUDA_HAS_ARCH_SPECIFIC(90)
      __CUDA_HAS_ARCH_FAMILY_SPECIFIC(100) __CUDA_HAS_ARCH_FAMILY_SPECIFIC(103)`);
    expectSameAnswers(
      [...names.flatMap((name) => numbers.map((number) => `${name} == ${number}`)), ...queries],
      '',
      arch,
    );
  });

  it.each(
    words(`cfloat cstdint iostream vector cuda.h math_constants.h cuda_fp16.h cuda_bf16.h cuda_fp8.h mma.h cuComplex.h
      cooperative_groups.h cuda/std/limits cuda/std/cstdint cub/cub.cuh thrust/complex.h`),
  )('after <%s>', (header) => {
    const groups = HEADER_MACROS.filter(({ isTentative }) => !isTentative);
    expectSameAnswers(defined(groups.flatMap(({ definitions }) => Object.keys(definitions))), `#include <${header}>`);
  });
});
