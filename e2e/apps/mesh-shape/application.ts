import { chainDerivatives, type Application } from '../common/application';
import { convergence, figure, Mesh, meshLines } from '../common/panels';

export const meshShape: Application = {
  name: 'mesh-shape',
  program: 'mesh-shape/mesh_shape.cu',
  derivatives: chainDerivatives('mesh-shape/quality.cu', [
    'stack_rings',
    'cell_volumes',
    'wall_misfit',
    'volume_misfit',
  ]),
  plot(results) {
    const mesh = (title: string, name: string) =>
      meshLines(title, new Mesh(results('mesh'), results(name)), { x: 0, y: 0, width: 7.3 });
    return figure(3, [mesh('Before', 'start'), mesh('After', 'found'), convergence(results('history'))]);
  },
};
