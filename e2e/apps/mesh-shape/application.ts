import { mapDerivatives, type Application } from '../common/application';
import { convergence, figure, Mesh, meshLines } from '../common/panels';

export const meshShape: Application = {
  name: 'mesh-shape',
  program: 'mesh-shape/mesh_shape.cu',
  derivatives: mapDerivatives('mesh-shape/quality.cu', ['quality']),
  plot(results) {
    const mesh = (title: string, name: string) =>
      meshLines(title, new Mesh(results('mesh'), results(name)), { x: 0, y: 0, width: 7.3 });
    return figure(3, [mesh('Before', 'start'), mesh('After', 'found'), convergence(results('history'))]);
  },
};
