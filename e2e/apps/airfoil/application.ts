import { at } from '@kerngrad/ir';
import { mapDerivatives, type Application } from '../common/application';
import {
  bars,
  component,
  convergence,
  curves,
  figure,
  filledContours,
  Mesh,
  meshLines,
  type Curve,
} from '../common/panels';

const derivatives = mapDerivatives('airfoil/equations.cu', ['equations']);

const NEAR_AIRFOIL = { x: 0.5, y: 0.15, width: 2 };
const CHORD = { title: 'x / chord', scale: { domain: [0, 1] } };
const PRESSURE = { title: 'pressure coefficient', scale: { reverse: true } };
const BUMPS = ['upper', 'lower'].flatMap((side) => [20, 40, 60, 80].map((peak) => `${side} ${peak}%`));

function pressureCurve(nodes: readonly number[], cp: readonly number[]): Curve {
  return { x: cp.map((_, i) => (at(nodes, 2 * i) + at(nodes, 2 * ((i + 1) % cp.length))) / 2), y: cp };
}

export const transonic: Application = {
  name: 'transonic',
  program: 'airfoil/transonic.cu',
  derivatives: { ...derivatives, ...mapDerivatives('airfoil/equations.cu', ['primitives_alone', 'volumes_alone']) },
  plot(results) {
    const mesh = new Mesh(results('mesh'), results('nodes'));
    // The residual is per volume, so this is the change of lift for a unit source of mass.
    const adjoint = component(results('lift_multipliers'), 4, 0).map(
      (each, cell) => -each / at(results('volumes'), cell),
    );
    const sensitivities = (force: string) =>
      bars(
        `Sensitivity of ${force} to each bump`,
        BUMPS,
        Object.fromEntries(['adjoint', 'tangent', 'differences'].map((way) => [way, results(`${force}_${way}`)])),
      );
    return figure(2, [
      meshLines('Mesh', mesh, NEAR_AIRFOIL),
      filledContours('Mach number', mesh, results('mach'), NEAR_AIRFOIL, { scheme: 'turbo', from: 0.4, to: 1.4 }),
      curves('Surface pressure', CHORD, PRESSURE, { cp: pressureCurve(mesh.nodes, results('cp')) }),
      filledContours('Lift adjoint of the mass equation', mesh, adjoint, NEAR_AIRFOIL, {
        scheme: 'blueorange',
        from: -20,
        to: 20,
      }),
      sensitivities('lift'),
      sensitivities('drag'),
    ]);
  },
};

export const inverseDesign: Application = {
  name: 'inverse-design',
  program: 'airfoil/inverse_design.cu',
  derivatives,
  plot(results) {
    const stages = (curve: (wall: readonly number[], cp: readonly number[]) => Curve) =>
      Object.fromEntries(
        ['target', 'start', 'found'].map((stage) => [
          stage,
          { ...curve(results(`${stage}_wall`), results(`${stage}_cp`)), dots: stage === 'found' },
        ]),
      );
    return figure(3, [
      curves(
        'Shape',
        CHORD,
        { title: 'y / chord' },
        stages((wall) => ({ x: component(wall, 2, 0), y: component(wall, 2, 1) })),
      ),
      curves('Surface pressure', CHORD, PRESSURE, stages(pressureCurve)),
      convergence(results('history')),
    ]);
  },
};
