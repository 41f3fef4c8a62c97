// The files that a binding's source is built with, by their paths.
import { CPU_HEADERS, CPU_LAUNCHES, CPU_RUNTIME, PORTABLE_HEADERS } from '@kerngrad/check';
import beforeCpu from './include/before_cpu.h';
import binding from './include/binding.h';
import cpu from './include/cpu.h';
import driver from './include/driver.h';
import messages from './include/messages.h';
import nvcc from './include/nvcc.h';
import nvrtc from './include/nvrtc.h';
import staging from './include/staging.h';

type Files = Readonly<Record<string, string>>;

const STANDARD_HEADERS = `assert.h float.h limits.h math.h stddef.h stdint.h stdio.h stdlib.h string.h
  cassert cfloat climits cmath cstddef cstdint cstdio cstdlib cstring algorithm array functional limits tuple type_traits utility`.split(
  /\s+/,
);

const under = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

/** PyTorch's own headers take a minute to compile, and need its libraries to link. */
const isOfTorch = ([name]: readonly [string, string]) => /^(ATen|c10|torch)\//.test(name);

export const HEADERS: Files = {
  'runner.h': CPU_RUNTIME,
  'binding.h': binding,
  'cpu.h': [messages, beforeCpu, '#include "runner.h"\n', CPU_LAUNCHES, cpu, '#include "binding.h"\n'].join(''),
  'driver.h': [messages, '#include "runner.h"\n', driver, '#include "binding.h"\n'].join(''),
  'nvcc.h': [messages, nvcc, '#include "binding.h"\n'].join(''),
  'nvrtc.h': nvrtc,
  'staging.h': staging,
  ...under('host', Object.fromEntries(Object.entries(CPU_HEADERS).filter((entry) => !isOfTorch(entry)))),
  ...under('torch', Object.fromEntries(Object.entries(PORTABLE_HEADERS).filter(isOfTorch))),
  ...under('standard', Object.fromEntries(STANDARD_HEADERS.map((name) => [name, '']))),
};
