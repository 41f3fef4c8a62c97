// The launches that give the channel's residual and its misfit.
#pragma once
#include "../common/device.cuh"
#include "spalart_allmaras.cu"

struct Profile {
  Channel channel;
  DeviceArray<double> measured;
  DeviceArray<double> fluxes{size_t(2 * channel.cells + 2)}, source{size_t(channel.cells)};
};

// From [state, beta] to the source term.
inline void source_alone(Profile& profile, const double* input, double* output) {
  const int n = profile.channel.cells;
  sa_source<<<blocks_for(n), kBlock>>>(profile.channel, input, input + 2 * n, output);
}

// From [state, beta] to [residual, misfit].
inline void equations(Profile& profile, const double* input, double* output) {
  const int n = profile.channel.cells;
  viscous_fluxes<<<blocks_for(n + 1), kBlock>>>(profile.channel, input, profile.fluxes);
  source_alone(profile, input, profile.source);
  channel_balance<<<blocks_for(n), kBlock>>>(profile.channel, profile.fluxes, profile.source, output);
  velocity_misfit<<<blocks_for(n), kBlock>>>(n, Fixed{profile.measured}, input, output + 2 * n);
}
