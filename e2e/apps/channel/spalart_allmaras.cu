// Fully developed turbulent flow in half a channel, with the Spalart-Allmaras model. The half-height, the friction
// velocity and the pressure gradient are 1. Face 0 is the wall, and the last face is the centre line.
#pragma once
#include "../common/fixed.cu"

constexpr double kKarman = 0.41, kSigma = 2.0 / 3, kCb1 = 0.1355, kCb2 = 0.622, kCv1 = 7.1, kCw2 = 0.3, kCw3 = 2;
constexpr double kCw1 = kCb1 / (kKarman * kKarman) + (1 + kCb2) / kSigma;
// Each cell holds the velocity and the model's working viscosity in these units, which make both about 1.
constexpr double kVelocityUnit = 20, kViscosityUnit = 0.1;

struct Channel {
  int cells;
  double viscosity;

  __host__ __device__ double face(int f) const { return expm1(4.5 * f / cells) / expm1(4.5); }
  __host__ __device__ double centre(int cell) const { return 0.5 * (face(cell) + face(cell + 1)); }
};

struct Face {
  double shear, nu, nu_slope;
};

__device__ inline Face at_face(Channel channel, const double* state, int f) {
  if (f == channel.cells) return {0, kViscosityUnit * state[2 * f - 1], 0};
  double u = kVelocityUnit * state[2 * f], nu = kViscosityUnit * state[2 * f + 1];
  if (f == 0) return {u / channel.centre(0), 0, nu / channel.centre(0)};
  double gap = channel.centre(f) - channel.centre(f - 1), slope = (nu - kViscosityUnit * state[2 * f - 1]) / gap;
  return {(u - kVelocityUnit * state[2 * f - 2]) / gap, nu - slope * (channel.centre(f) - channel.face(f)), slope};
}

__device__ inline double wall_damping(double chi) { return chi * chi * chi / (chi * chi * chi + kCv1 * kCv1 * kCv1); }

__global__ void viscous_fluxes(Channel channel, const double* state, double* fluxes) {
  int f = blockIdx.x * blockDim.x + threadIdx.x;
  if (f > channel.cells) return;
  Face face = at_face(channel, state, f);
  fluxes[2 * f] = (channel.viscosity + face.nu * wall_damping(face.nu / channel.viscosity)) * face.shear;
  fluxes[2 * f + 1] = (channel.viscosity + face.nu) / kSigma * face.nu_slope;
}

// The correction field beta multiplies production.
__global__ void sa_source(Channel channel, const double* state, const double* beta, double* source) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= channel.cells) return;
  Face below = at_face(channel, state, cell), above = at_face(channel, state, cell + 1);
  double nu = kViscosityUnit * state[2 * cell + 1], chi = nu / channel.viscosity, distance = channel.centre(cell);
  double vorticity = fabs(0.5 * (below.shear + above.shear)), slope = 0.5 * (below.nu_slope + above.nu_slope);
  double rate = nu / (kKarman * kKarman * distance * distance);
  double strain = fmax(vorticity + rate * (1 - chi / (1 + chi * wall_damping(chi))), 0.3 * vorticity);
  double r = fmin(rate / strain, 10.0), g = r + kCw2 * (pow(r, 6) - r);
  double fw = g * pow((1 + pow(kCw3, 6)) / (pow(g, 6) + pow(kCw3, 6)), 1.0 / 6);
  double production = kCb1 * strain * nu, destruction = kCw1 * fw * nu * nu / (distance * distance);
  source[cell] = beta[cell] * production - destruction + kCb2 / kSigma * slope * slope;
}

__global__ void channel_balance(Channel channel, const double* fluxes, const double* source, double* residual) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= channel.cells) return;
  double height = channel.face(cell + 1) - channel.face(cell);
  residual[2 * cell] = ((fluxes[2 * cell] - fluxes[2 * cell + 2]) / height - 1) / kVelocityUnit;
  residual[2 * cell + 1] = ((fluxes[2 * cell + 1] - fluxes[2 * cell + 3]) / height - source[cell]) / kViscosityUnit;
}

// Compares the steps in velocity from cell to cell. They depend on the local viscosity alone, which conditions the fit
// far better than the velocities would.
__global__ void velocity_misfit(int cells, Fixed measured, const double* state, double* misfit) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell + 1 >= cells) return;
  double excess = kVelocityUnit * (state[2 * cell + 2] - state[2 * cell]) / (measured[cell + 1] - measured[cell]) - 1;
  atomicAdd(misfit, excess * excess / cells);
}
