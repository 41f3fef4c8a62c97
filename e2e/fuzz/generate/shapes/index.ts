// Whole kernels of the kinds that accumulation has fast paths for, each with the changes that should rule a path out.
import { INTERACTIONS } from './interactions';
import type { Shape } from './parts';
import { PRODUCTS } from './products';
import { STENCILS } from './stencils';
import { STORES } from './stores';

export const SHAPES: Readonly<Record<string, Shape>> = { ...STENCILS, ...PRODUCTS, ...INTERACTIONS, ...STORES };
