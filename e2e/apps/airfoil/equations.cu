// The launches that give the flow's residual and its outputs.
#pragma once
#include "../common/device.cuh"
#include "euler.cu"

struct Flow {
  Mesh mesh;
  Gas stream;
  // Without a target pressure the outputs are lift and drag, and with one they are the misfit.
  bool has_target;
  DeviceArray<double> baseline;
  size_t cells = mesh.cells(), faces = mesh.faces(), walls = mesh.around;
  DeviceArray<double> nodes{2 * (cells + walls)}, normals{2 * faces}, volumes{cells}, primitives{4 * cells};
  DeviceArray<double> fluxes{4 * faces}, cp{walls}, target{walls};
};

// From [state, shape] to [residual, outputs].
inline void equations(Flow& flow, const double* input, double* output) {
  const Mesh mesh = flow.mesh;
  const int cells = mesh.cells(), by_cell = blocks_for(cells), by_face = blocks_for(mesh.faces()), by_wall = blocks_for(mesh.around);
  deform<<<blocks_for(mesh.nodes()), kBlock>>>(mesh, Fixed{flow.baseline}, input + 4 * cells, flow.nodes);
  face_normals<<<by_face, kBlock>>>(mesh, flow.nodes, flow.normals);
  cell_volumes<<<by_cell, kBlock>>>(mesh, flow.nodes, flow.volumes);
  to_primitives<<<by_cell, kBlock>>>(cells, input, flow.primitives);
  interior_fluxes<<<by_face, kBlock>>>(mesh, flow.normals, flow.primitives, flow.fluxes);
  wall_fluxes<<<by_wall, kBlock>>>(mesh, flow.normals, flow.primitives, flow.fluxes);
  far_field_fluxes<<<by_wall, kBlock>>>(mesh, flow.stream, flow.normals, flow.primitives, flow.fluxes);
  flux_balance<<<by_cell, kBlock>>>(mesh, flow.fluxes, flow.volumes, output);
  pressure_coefficients<<<by_wall, kBlock>>>(mesh, flow.stream, flow.primitives, flow.cp);
  if (flow.has_target) pressure_misfit<<<by_wall, kBlock>>>(mesh.around, Fixed{flow.target}, flow.cp, output + 4 * cells);
  else wall_force<<<by_wall, kBlock>>>(mesh, flow.stream, flow.normals, flow.cp, output + 4 * cells);
}

// Two of the kernels on their own.
inline void primitives_alone(Flow& flow, const double* input, double* output) {
  to_primitives<<<blocks_for(flow.mesh.cells()), kBlock>>>(flow.mesh.cells(), input, output);
}
inline void volumes_alone(Flow& flow, const double* input, double* output) {
  cell_volumes<<<blocks_for(flow.mesh.cells()), kBlock>>>(flow.mesh, input, output);
}
