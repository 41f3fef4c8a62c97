// Ways for a companion to fail, and effects that must happen once. `main` prints what it saw.
#include <memory>

#include "kernels.cu"

__global__ void pick(const int* order, int at, const double* in, double* out) { *out = fmax(in[order[0] + at], 0.0); }
__global__ void chase(int* order, const double* in, double* out) {
  for (int i = 0; i < 2; i++) *out += in[++order[0]];
}

// It is defined after the companions, as if in another file.
void hook();

struct Part {
  double* work = nullptr;
  int uses = 0;
};

struct Stepper {
  int n, block;
  double *u, *next;
  const double* shown;
  double last;
  int shifts;
  std::unique_ptr<Part> front, back;
  std::vector<std::unique_ptr<Part>> parts;
  int* order = device_array<int>(1);

  double run(int steps, size_t more_bytes, const double* x) {
    double *own = device_array<double>(n), *more;
    printf("started\n");
    std::swap(front, back);
    for (auto& part : parts)
      if (part->uses++ == 0) part->work = device_array<double>(n);
    for (int step = 0; step < steps; step++) {
      mix<<<1, 4>>>(n, u, x, own);
      blur<<<1, step == 2 ? block : 4>>>(n, own, next);
      std::swap(u, next);
    }
    if (shifts == 1) mix<<<1, 1>>>(n - 1, u, x, u + 1);
    // Each of these meets itself only in its last launch.
    for (int count = 1; shifts == 4 && count < 12; count++) add_to<<<1, 1>>>(count, 0.0, u, u + 10);
    for (int gap = 1; shifts == 5 && gap < 9; gap++) pick<<<1, 1>>>(order, gap < 8 ? 0 : gap, u, u + gap);
    for (int turn = 0; shifts == 6 && turn < 3; turn++) chase<<<1, 1>>>(order, u, u + 6);
    if (shifts == 7) {
#pragma kerngrad root
      while (energy(n, u) < 0) bend<<<1, 4>>>(n, 0.5, u);
    }
    if (shifts == 8) hook();
    if (shifts == 2) cudaMemcpy(u, u + 1, 2 * sizeof(double), cudaMemcpyDeviceToDevice);
    MUST(cudaMalloc(&more, more_bytes));
    cudaFree(more), cudaFree(own);
    last = energy(n, u);
    const double weight = last - last;
    if (shifts == 3 && weight != 0) last += weight * last;
    return last * *shown;
  }
};

#ifdef WITH_MAIN
#include "failures.ad.cuh"

double* registered;
void hook() { cudaMemset(registered, 0, sizeof(double)); }

int main() {
  namespace host = kerngrad::host;
  const int n = 64;
  const auto ramped = [&](double start) {
    double* array = device_array<double>(n);
    ramp<<<1, 4>>>(n, start, array);
    return array;
  };
  const double one = 1;
  Stepper stepper{n, 4, ramped(0.1), ramped(0.2), &one, 0, 0, std::make_unique<Part>(), std::make_unique<Part>(), {}};
  stepper.parts.push_back(std::make_unique<Part>());
  double *x = ramped(0.3), *x_b = ramped(0), *arena = device_array<double>(2 * n), *wider = device_array<double>(2 * n), on_host[n];
  const auto state = [&] { return std::make_tuple(stepper.u, stepper.front.get(), stepper.parts[0]->uses, energy(n, stepper.u), energy(n, stepper.next), kerngrad::cpu::allocated_bytes); };
  const auto before = state();
  const auto attempt = [&](const char* name, int steps, size_t more_bytes, const double* input, double* gradient) {
    try {
      run_b(stepper, steps, more_bytes, input, gradient, 1);
      printf("%s: replay factor %.1f, within the budget %d", name, 1 + 1.0 * host::report.replayed / host::report.launches, host::report.peak_bytes <= host::budget);
    } catch (const host::Error& error) {
      printf("%s: %s", name, error.what());
    }
    printf(", intact %d\n", state() == before);
  };
  host::budget = 24 * 512;
  attempt("short", 101, 8, x, x_b);
  attempt("long", 4001, 8, x, x_b);
  attempt("allocation", 3, size_t(1) << 40, x, x_b);
  attempt("host", 3, 8, on_host, x_b);
  attempt("arena", 3, 8, arena, arena + n);
  stepper.block = 2000;
  attempt("launch", 3, 8, x, x_b);
  stepper.block = 4, stepper.shown = &stepper.last;
  attempt("view", 3, 8, x, x_b);
  stepper.shown = stepper.u;
  attempt("managed", 3, 8, x, x_b);
  stepper.shown = &one, stepper.shifts = 1;
  attempt("overlap", 3, 8, x, x_b);
  cudaMemset(stepper.order, 0, sizeof(int));
  for (stepper.shifts = 4; stepper.shifts < 7; stepper.shifts++) attempt("later", 3, 8, x, x_b);
  attempt("root", 3, 8, x, x_b);
  stepper.shifts = 8, registered = stepper.u;
  attempt("unseen", 3, 8, x, x_b);
  stepper.shifts = 0, std::swap(stepper.next, arena);
  try {
    run_b(stepper, 3, 8, stepper.next + n, wider + n, 1);
  } catch (const host::Error& error) {
    printf("field: %s\n", error.what());
  }
  stepper.shifts = 2, std::swap(stepper.next, arena);
  attempt("copy", 3, 8, x, x_b);
  stepper.shifts = 3;
  attempt("zero", 3, 8, x, x_b);
  host::budget = 1500;
  attempt("budget", 3, 8, x, x_b);
}
#endif
