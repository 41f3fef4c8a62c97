import { inverseDesign, transonic } from './airfoil/application';
import { bessel } from './bessel/application';
import { fieldInversion } from './channel/application';
import { greeks } from './greeks/application';
import { lens } from './lens/application';
import { meshShape } from './mesh-shape/application';

export const APPLICATIONS = [transonic, inverseDesign, meshShape, fieldInversion, lens, greeks, bessel];
