import { commonStore } from '../statements';
import { ROWS, SQUARES, leaving, type Shape } from './parts';

/** Stores that look as if each element had one writer, but may overlap. Whoever writes an element writes one value. */
const overlappingStores: Shape = {
  weight: 3,
  blocks: [...ROWS, ...SQUARES],
  write(context) {
    const { dice, scope } = context;
    if (scope.within !== 'kernel' || scope.loopDepth > 0) return undefined;
    const [columns] = scope.block;
    const pitch = () => dice.pick('n', '3', `${columns} - n % 2`, String(columns), 'blockDim.x');
    const store = () => {
      const width = pitch();
      const stride = pitch();
      return dice.pick(
        commonStore(dice.pick('tid', 'tid + 1', 'tid / 2', 'lane', 'tid * (n % 2)', '511 - tid', 'threadIdx.x')),
        commonStore('blockIdx.x * blockDim.x + threadIdx.x'),
        `if (threadIdx.x < ${width}) ${commonStore(`block * (${dice.pick(width, stride)}) + threadIdx.x`)}`,
        `if (threadIdx.x < ${width}) ${commonStore(`lane / ${columns} * (${stride}) + threadIdx.x`)}`,
        `if (tid < 128) for (int k = 0; k < ${dice.pick('n', '3', '4')}; k++) ${commonStore(`tid * ${dice.pick('n', '3')} + k`)}`,
        `for (int k = ${dice.pick('tid', 'lane')}; k < 600; k += ${dice.pick('total', 'blockDim.x', '64')}) ${commonStore('k')}`,
        `if (${dice.pick('lane', 'threadIdx.x', 'lane % 32')} == 0) ${commonStore('block')}`,
      );
    };
    return [leaving(context, 0.2, 'tid >= total - n'), store(), dice.chance(0.4) ? store() : ''].filter(Boolean);
  },
};

export const STORES = { overlappingStores };
