// A kernel's texture parameter, with what derivatives need to know of it and no device function can ask.
import type { Op, Primitive } from './ops';
import { isSurface } from './surfaces';
import { BOOL, FLOAT, INT, arrayOf, scalar, type StructType, type Type } from './types';

/** The values of `layout` and of `address`, the latter as CUDA numbers them. */
export const TEXTURE_LAYOUTS = { array: 0, layered: 1, memory: 2 } as const;
export const ADDRESS_MODES = { wrap: 0, clamp: 1, mirror: 2, border: 3 } as const;

/** `texels` stands for the texture's data as a plain array. It is never read, and only its shadow is used. */
export const TEXTURE: StructType = {
  kind: 'struct',
  name: 'texture-description',
  fields: [
    { name: 'object', type: scalar('unsigned long long') },
    { name: 'texels', type: { kind: 'pointer', to: FLOAT, readOnly: true } },
    ...['width', 'height', 'depth', 'channels', 'layout'].map((name) => ({ name, type: INT })),
    { name: 'address', type: arrayOf(INT, 3) },
    { name: 'linear', type: BOOL },
    { name: 'normalized', type: BOOL },
  ],
};

export const isTexture = (type: Type): boolean => type.kind === 'struct' && type.name === TEXTURE.name;

/** What generated code calls a description, if the type is one. The source's kernel takes only the object in it. */
export const descriptionName = (type: Type): 'Texture' | 'Surface' | undefined =>
  isTexture(type) ? 'Texture' : isSurface(type) ? 'Surface' : undefined;

/** (object, coordinates..., and a layer for `TEXTURE_LAYER`). An integer coordinate is an index. */
export const TEXTURE_FETCH = 'texture-fetch';
export const TEXTURE_LAYER = 'texture-layer';

export const isFetch = (op: Op): op is Primitive & { name: typeof TEXTURE_FETCH | typeof TEXTURE_LAYER } =>
  op.kind === 'primitive' && (op.name === TEXTURE_FETCH || op.name === TEXTURE_LAYER);

/** The primitives that take a scalar out of a vector that a function returned, by its position. */
export const COMPONENTS: readonly string[] = ['component-x', 'component-y', 'component-z', 'component-w'];
