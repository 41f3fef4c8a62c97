// The CMake module reads the source as nvcc does for the target. Were it otherwise, the output would not compile.
import { expect, test } from 'vitest';
import { has, useCommand } from './project';

const { project, installed } = useCommand();

const FILES = {
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
    project(example CUDA)
    find_package(kerngrad CONFIG REQUIRED)
    add_subdirectory(lib)
    kerngrad_differentiate(lib SOURCE lib/k.cu KERNELS "f<float, 2>" MODE forward)
    kerngrad_differentiate(lib SOURCE lib/cube.cu WRT x OF y MODE pullback)
    target_compile_definitions(lib PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:A=2>" "$<$<COMPILE_LANGUAGE:CXX>:OFF>")
    target_compile_options(lib PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-DB=3>" "SHELL:-D C=5" -Xcompiler=-O1,-DD=7 -UGONE
                           "SHELL:--pre-include first.h")`,
  'lib/CMakeLists.txt': `add_library(lib OBJECT main.cu)
    target_include_directories(lib PRIVATE .)
    set_target_properties(lib PROPERTIES CUDA_ARCHITECTURES 80-virtual)
    string(APPEND CMAKE_CUDA_FLAGS " -DE=11 -DGONE")`,
  'lib/first.h': '#define F 13',
  'lib/main.cu': `#include "k.cu"
    #include "k.ad.cuh"
    #include "cube.cu"
    #include "cube.ad.cuh"
    cudaError_t step(const float* x, float* y, const float* seed, float* gradient, void* workspace) {
      cube_forward(1, 32, 0, nullptr, nullptr, 0, x, 32, y, 32);
      const auto bytes = cube_workspace_bytes(1, 32, 0, x, 32, y, 32, seed, gradient);
      return cube_backward(1, 32, 0, nullptr, nullptr, 0, workspace, bytes, x, 32, y, 32, seed, gradient);
    }`,
  'lib/cube.cu': '__global__ void cube(const float* x, float* y) { y[threadIdx.x] = powf(x[threadIdx.x], 3); }',
  'lib/k.cu': `template <class T, int N> __device__ T f(T x) {
    #if defined(OFF) || defined(GONE) || __CUDA_ARCH__ != 800
      return x;
    #elif defined(NDEBUG)
      return A * B * C * D * E * F * x;
    #else
      return -(A * B * C * D * E * F) * x;
    #endif
    }`,
};

const isReady = has('cmake') && has('ninja') && has('nvcc');

test.skipIf(!isReady)(
  'with CMake, Ninja and nvcc: each flag reaches each configuration, and a pullback builds',
  { timeout: 300_000 },
  () => {
    const p = project(FILES);
    const succeed = (...args: string[]) => {
      const { status, stdout, stderr } = p.exec('cmake', args);
      expect(status, stdout + stderr).toBe(0);
    };
    succeed('-G', 'Ninja Multi-Config', '-B', 'build', `-Dkerngrad_DIR=${installed}/packages/cli/cmake`);
    succeed('--build', 'build', '--config', 'Release');
    succeed('--build', 'build', '--config', 'Debug');
    expect(p.read('build/kerngrad/lib/Release/k.ad.cuh')).toMatch(/[^-]30030/);
    expect(p.read('build/kerngrad/lib/Debug/k.ad.cuh')).toContain('-30030');
  },
);
