import type { PassOptions } from '@kerngrad/pipeline';
import { rejectHostOptions } from '@kerngrad/portable';
import { emitOpenCl } from './emit';
import { OPENCL } from './target';

export const openClBackend = {
  name: 'opencl',
  target: OPENCL,
  checkOptions: (options: PassOptions): void => rejectHostOptions(options, OPENCL),
  emit: emitOpenCl,
};
