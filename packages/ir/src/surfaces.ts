// A kernel's surface parameter. The passes take it for an array, and see only loads and stores until the tapes are planned.
import type { Op, Primitive } from './ops';
import { FLOAT, INT, pointerTo, scalar, type StructType, type Type } from './types';

/** In a shadow, `texels` is a plain array. In a primal it is an address that stands for the surface, and has `id` in it. */
export const SURFACE: StructType = {
  kind: 'struct',
  name: 'surface-description',
  fields: [
    { name: 'object', type: scalar('unsigned long long') },
    { name: 'texels', type: pointerTo(FLOAT) },
    ...['width', 'height', 'depth', 'channels', 'layout', 'channel_bytes', 'id'].map((name) => ({ name, type: INT })),
  ],
};

export const isSurface = (type: Type): boolean => type.kind === 'struct' && type.name === SURFACE.name;

/** As CUDA numbers them. */
export const BOUNDARY_MODES = { zero: 0, clamp: 1, trap: 2 } as const;

/** (the address of a local texel, object, boundary mode, x in bytes, y, z or layer). They exist only until `flatten`. */
export const SURFACE_READ = 'surface-read';
export const SURFACE_WRITE = 'surface-write';

export const isSurfaceAccess = (op: Op): op is Primitive & { name: typeof SURFACE_READ | typeof SURFACE_WRITE } =>
  op.kind === 'primitive' && (op.name === SURFACE_READ || op.name === SURFACE_WRITE);
