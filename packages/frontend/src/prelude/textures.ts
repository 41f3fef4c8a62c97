import { SURFACE_READ, SURFACE_WRITE, TEXTURE_FETCH, TEXTURE_LAYER } from '@kerngrad/ir';
import { FLOAT, INT, VOID, scalarType, spellType, unqualified, type CType } from '../semantics/types';
import { primitive, refused, type Intrinsics } from './define';
import source from './include/textures.cuh';
import type { Library } from './library';
import { callForVector } from './vectors';

export const textures: Library = { trigger: /^(cuda(Texture|Surface)Object_t|(tex|surf)([123]D|Cubemap)\w*)$/, source };

const OBJECT = scalarType('unsigned long long');

const FETCHES: Readonly<Record<string, readonly CType[]>> = {
  tex1Dfetch: [INT],
  tex1D: [FLOAT],
  tex2D: [FLOAT, FLOAT],
  tex3D: [FLOAT, FLOAT, FLOAT],
  tex1DLayered: [FLOAT, INT],
  tex2DLayered: [FLOAT, FLOAT, INT],
};

export const textureFunctions: Intrinsics = [
  // The first argument is a null pointer to the type of the result.
  ...Object.entries(FETCHES).map(([word, coordinates]): Intrinsics[number] => [
    `__kerngrad_${word}`,
    ([tag]) => {
      if (tag?.kind !== 'pointer') return [];
      const type = unqualified(tag.to);
      const name = word.endsWith('Layered') ? TEXTURE_LAYER : TEXTURE_FETCH;
      const spec = { kind: 'primitive', name, spelling: `${word}<${spellType(type)}>`, effect: 'none' } as const;
      return [
        {
          parameters: [tag, OBJECT, ...coordinates],
          lower: (cx, [, ...operands]) =>
            callForVector(cx, type, (result) => cx.b.value({ ...spec, operands }, result)),
        },
      ];
    },
  ]),
  ...refused(
    '__kerngrad_other_fetch',
    'a fetch from a cube map or a mipmap, or of four texels at once,',
    'Use tex2D or tex2DLayered, with a texture or a layer for each face or level.',
  ),
  ...Object.entries({ read: SURFACE_READ, write: SURFACE_WRITE }).map(([word, name]): Intrinsics[number] => [
    `__kerngrad_surface_${word}`,
    ([texel]) =>
      texel ? [primitive(name, `surface ${word}`, [texel, OBJECT, INT, INT, INT, INT], VOID, 'unknown')] : [],
  ]),
  ...refused(
    '__kerngrad_cube_surface',
    'a surface of a cube map',
    'Use a layered surface, with a layer for each face.',
  ),
];
