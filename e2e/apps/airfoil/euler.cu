// The 2-D Euler equations round an airfoil of chord 1: cell-centred finite volumes with central fluxes and
// Jameson-Schmidt-Turkel dissipation. Every switch is smooth, so that Newton's method converges to rounding error.
// The free stream has density 1 and sound speed 1.
#pragma once
#include "../common/fixed.cu"
#include "../common/mesh.cu"

constexpr double kGamma = 1.4;
constexpr int kBumps = 8;

struct Gas {
  double rho, u, v, p;
};

__host__ __device__ inline double energy(Gas g) { return g.p / (kGamma - 1) + 0.5 * g.rho * (g.u * g.u + g.v * g.v); }
__device__ inline double sound_speed(Gas g) { return sqrt(kGamma * g.p / g.rho); }
__device__ inline double normal_speed(Gas g, double2 n) { return g.u * n.x + g.v * n.y; }
__device__ inline double dynamic_pressure(Gas g) { return 0.5 * g.rho * (g.u * g.u + g.v * g.v); }

__device__ inline Gas gas_in(const double* primitives, int cell) {
  const double* w = primitives + 4 * cell;
  return {w[0], w[1], w[2], w[3]};
}

// The ghost cell beyond `near`.
__device__ inline Gas extrapolate(Gas near, Gas far) {
  return {2 * near.rho - far.rho, 2 * near.u - far.u, 2 * near.v - far.v, 2 * near.p - far.p};
}

// Adds to `sum` a multiple of the flux through a face.
__device__ inline void add_flux(double* sum, double weight, Gas g, double2 n) {
  double speed = weight * normal_speed(g, n);
  sum[0] += g.rho * speed;
  sum[1] += g.rho * g.u * speed + weight * g.p * n.x;
  sum[2] += g.rho * g.v * speed + weight * g.p * n.y;
  sum[3] += (energy(g) + g.p) * speed;
}

// Adds a multiple of the dissipated variables. Enthalpy takes the place of energy, which keeps it uniform.
__device__ inline void add_state(double* sum, double weight, Gas g) {
  sum[0] += weight * g.rho;
  sum[1] += weight * g.rho * g.u;
  sum[2] += weight * g.rho * g.v;
  sum[3] += weight * (energy(g) + g.p);
}

// Near 0 where the pressure is smooth, and large in a shock.
__device__ inline double shock_sensor(double before, double p, double after) {
  double kink = (before - 2 * p + after) / (before + 2 * p + after);
  return kink * kink / hypot(kink, 0.01);
}

__device__ inline double wall_pressure(Mesh mesh, const double* primitives, int i) {
  return 1.5 * gas_in(primitives, mesh.index(i, 0)).p - 0.5 * gas_in(primitives, mesh.index(i, 1)).p;
}

// Hicks-Henne bumps thicken the airfoil: four on the upper side, then four on the lower. The rings follow, ever less.
__global__ void deform(Mesh mesh, Fixed baseline, const double* shape, double* nodes) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= mesh.nodes()) return;
  int i = node % mesh.around, j = node / mesh.around;
  bool upper = i < mesh.around / 2;
  double x = baseline[2 * i], height = 0;
  for (int k = 0; k < kBumps / 2; k++) {
    double peak = 0.2 * (k + 1), bump = sin(M_PI * pow(x, log(0.5) / log(peak)));
    height += (upper ? shape[k] : -shape[kBumps / 2 + k]) * bump * bump * bump;
  }
  nodes[2 * node] = baseline[2 * node];
  nodes[2 * node + 1] = baseline[2 * node + 1] + height * (1 - double(j) / mesh.rings);
}

__global__ void to_primitives(int cells, const double* state, double* primitives) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  const double* q = state + 4 * cell;
  double* w = primitives + 4 * cell;
  double u = q[1] / q[0], v = q[2] / q[0];
  w[0] = q[0], w[1] = u, w[2] = v;
  w[3] = (kGamma - 1) * (q[3] - 0.5 * q[0] * (u * u + v * v));
}

// The face lies between b and c, in a line of cells a, b, c, d.
__global__ void interior_fluxes(Mesh mesh, const double* normals, const double* primitives, double* fluxes) {
  int f = blockIdx.x * blockDim.x + threadIdx.x;
  bool side = f < mesh.cells();
  int cell = side ? f : f - mesh.cells(), i = cell % mesh.around, j = cell / mesh.around;
  if (!side && (j == 0 || j >= mesh.rings)) return;
  auto along = [&](int k) { return gas_in(primitives, side ? mesh.index(i + k, j) : mesh.index(i, j + k)); };
  Gas b = along(-1), c = along(0);
  Gas a = side || j > 1 ? along(-2) : extrapolate(b, c);
  Gas d = side || j < mesh.rings - 1 ? along(1) : extrapolate(c, b);

  double2 n = point(normals, f);
  double sound = 0.5 * (sound_speed(b) + sound_speed(c)) * hypot(n.x, n.y);
  double fastest = hypot(0.5 * (normal_speed(b, n) + normal_speed(c, n)), 0.1 * sound) + sound;
  double shock = 0.5 * (shock_sensor(a.p, b.p, c.p) + shock_sensor(b.p, c.p, d.p));
  double second = fastest * shock, fourth = fastest / 64 * exp(-64 * shock);

  double flux[4] = {};
  add_flux(flux, 0.5, b, n);
  add_flux(flux, 0.5, c, n);
  add_state(flux, -fourth, a);
  add_state(flux, second + 3 * fourth, b);
  add_state(flux, -second - 3 * fourth, c);
  add_state(flux, fourth, d);
  for (int k = 0; k < 4; k++) fluxes[4 * f + k] = flux[k];
}

__global__ void wall_fluxes(Mesh mesh, const double* normals, const double* primitives, double* fluxes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= mesh.around) return;
  int f = mesh.inner_face(i, 0);
  double p = wall_pressure(mesh, primitives, i);
  double* flux = fluxes + 4 * f;
  flux[0] = 0, flux[1] = p * normals[2 * f], flux[2] = p * normals[2 * f + 1], flux[3] = 0;
}

// One Riemann invariant leaves and one enters. Entropy and tangential velocity come from upstream.
__global__ void far_field_fluxes(Mesh mesh, Gas stream, const double* normals, const double* primitives,
                                 double* fluxes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= mesh.around) return;
  int f = mesh.inner_face(i, mesh.rings);
  double2 n = point(normals, f);
  double length = hypot(n.x, n.y);
  double2 unit = make_double2(n.x / length, n.y / length);
  Gas inside = gas_in(primitives, mesh.index(i, mesh.rings - 1));
  double leaving = normal_speed(inside, unit) + 2 / (kGamma - 1) * sound_speed(inside);
  double entering = normal_speed(stream, unit) - 2 / (kGamma - 1) * sound_speed(stream);
  double speed = 0.5 * (leaving + entering), sound = 0.25 * (kGamma - 1) * (leaving - entering);

  Gas upstream = normal_speed(stream, unit) > 0 ? inside : stream;
  double rho = upstream.rho * pow(sound / sound_speed(upstream), 2 / (kGamma - 1));
  double change = speed - normal_speed(upstream, unit);
  Gas face = {rho, upstream.u + change * unit.x, upstream.v + change * unit.y, rho * sound * sound / kGamma};
  double flux[4] = {};
  add_flux(flux, 1, face, n);
  for (int k = 0; k < 4; k++) fluxes[4 * f + k] = flux[k];
}

// The net flux out of each cell, per volume.
__global__ void flux_balance(Mesh mesh, const double* fluxes, const double* volumes, double* residual) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= mesh.cells()) return;
  int i = cell % mesh.around, j = cell / mesh.around;
  for (int k = 0; k < 4; k++) {
    double across = fluxes[4 * mesh.side_face(i + 1, j) + k] - fluxes[4 * mesh.side_face(i, j) + k];
    double outward = fluxes[4 * mesh.inner_face(i, j + 1) + k] - fluxes[4 * mesh.inner_face(i, j) + k];
    residual[4 * cell + k] = (across + outward) / volumes[cell];
  }
}

__global__ void pressure_coefficients(Mesh mesh, Gas stream, const double* primitives, double* cp) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < mesh.around) cp[i] = (wall_pressure(mesh, primitives, i) - stream.p) / dynamic_pressure(stream);
}

// Adds up the coefficients of lift and drag.
__global__ void wall_force(Mesh mesh, Gas stream, const double* normals, const double* cp, double* force) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= mesh.around) return;
  double2 n = point(normals, mesh.inner_face(i, 0));
  double push = -cp[i] / hypot(stream.u, stream.v);
  atomicAdd(&force[0], push * (n.y * stream.u - n.x * stream.v));
  atomicAdd(&force[1], push * normal_speed(stream, n));
}

// Adds up the mean squared distance from a target's pressure coefficients.
__global__ void pressure_misfit(int faces, Fixed target, const double* cp, double* misfit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < faces) atomicAdd(misfit, (cp[i] - target[i]) * (cp[i] - target[i]) / faces);
}
