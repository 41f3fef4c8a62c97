// What a function prints, reads, and leaves to code that is not in the source. `main` says how each way ended.
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "kernels.cu"

struct Case {
  FILE *input, *scratch, *other_name;
  int pipe_ends[2];
  FILE* pipe_in;
  std::ifstream* input_stream;
  std::ofstream* log;
  std::string input_path, scratch_path;
  double gain, clock;
  std::vector<double> weights;
  double *forcing, *shown;
};

// These are defined after the companions, as if in another file.
double seconds();
int thread_count();
void log_step(const std::vector<double>& weights, double gain);
double lookup(int index);
void hook();

#ifdef WITH_MAIN
// As if from a header that kerngrad does not find.
#define HOOK() do { hook(); } while (0)
#endif

namespace kerngrad {
template <class T> __host__ __device__ T stop_gradient(T value) { return value; }
}

__device__ double shown(int step, double value) {
  printf("device step %d\n", step);
  return value;
}

__global__ void talk(int n, int step, const double* in, double* out) {
  EACH(i, n) out[i] = sin(in[i] * (i == 0 ? shown(step, 0.5) : 0.5)) + 0.3;
  if (threadIdx.x == 0) printf("device result %d\n", in[0] > 0);
}

double effects(int way, Case& c, double k) {
  const int n = 64;
  double *u = device_array<double>(2 * n), r = 0;
  ramp<<<1, 4>>>(2 * n, k, u);
  if (way == 0) {
    // The two halves of one allocation make the kernel's trace run too.
    for (int step = 0; step < 20; step++) talk<<<1, 4>>>(n, step, u + step % 2 * n, u + (1 - step % 2) * n);
#pragma kerngrad root
    for (int step = 0; step < 40; step++) talk<<<1, 4>>>(n, 20, u + step % 2 * n, u + (1 - step % 2) * n);
  }
  const double e = energy(n, u);
  std::string text;
  if (way == 1) {
    // An ordinary program reads its input between its reports.
    for (int shot = 0; shot < 2; shot++) {
      double a = 0, b = 0, d = 0;
      const double start = seconds();
      std::cout << "misfit " << e << std::endl;
      *c.log << e << std::endl;
      rewind(c.input);
      if (fscanf(c.input, "%lf", &a) != 1) a = 0;
      c.input_stream->seekg(0) >> b;
      std::ifstream again(c.input_path);
      std::getline(again, text);
      d = std::stod(text);
      c.clock = shot;
      log_step(c.weights, c.gain);
      fprintf(c.scratch, "%g took %g\n", e, seconds() - start);
      r += a * b * d * thread_count() * kerngrad::stop_gradient(lookup(shot)) * c.gain;
    }
  }
  rewind(c.scratch), rewind(c.other_name);
  if (way == 2) fwrite(&e, 8, 1, c.scratch), fflush(c.scratch), (void)!fread(&r, 8, 1, c.other_name);
  if (way == 3) fwrite(&e, 8, 1, c.scratch), fflush(c.scratch), (void)!pread(fileno(c.other_name), &r, 8, 0);
  if (way == 4) fwrite(&e, 8, 1, c.pipe_in), fflush(c.pipe_in), (void)!read(c.pipe_ends[0], &r, 8);
  if (way == 5 || way == 6) {
    c.log->write((const char*)&e, 8).flush();
    const std::string copy = c.scratch_path + ".copy";
    if (way == 6 && system(("cp -p " + c.scratch_path + ".log " + copy).c_str())) return 0;
    std::ifstream(way == 6 ? copy : c.scratch_path + ".log").read((char*)&r, 8);
  }
  if (way == 7) r = std::stod(std::to_string(e));
  if (way == 8) {
    std::stringstream both;
    both << 1 << " " << e;
    int count;
    both >> count >> r;
  }
  if (way >= 9 && way <= 11) {
    char line[80], bytes[80], word[80];
    fprintf(c.scratch, "%.17g\n", e), fflush(c.scratch);
    if (way == 9 && fgets(word, 80, c.other_name)) text = word, r = std::stod(text);
    if (way == 10 && fread(bytes, 1, 8, c.other_name)) r = *(double*)&bytes[0];
    if (way == 11 && fgets(line, 80, c.other_name)) r = kerngrad::stop_gradient(atof(line)) * 0;
  }
  if (way == 12) hook(), r = c.gain;
  if (way == 13) c.clock = 0, r = c.weights[1];
  if (way == 13 || way == 14) hook();
  const double forced = energy(n, c.forcing);
  if (way == 15) c.shown = u, hook();
  if (way == 16) HOOK();
  else if (way == 17) {
    std::ostringstream bytes;
    bytes.write((const char*)&e, 8);
    cudaMemcpy(c.forcing, bytes.str().data(), 8, cudaMemcpyHostToDevice);
  }
  cudaFree(u);
  return k * (forced + r + c.clock) + 1e-3 * e;
}

#ifdef WITH_MAIN
#include "effects.ad.cuh"

Case c;
int way;
double seconds() { return clock(); }
int thread_count() { return 2; }
void log_step(const std::vector<double>&, double) {}
double lookup(int index) { return 1 + index; }
void hook() {
  if (way == 12 || way == 16) c.gain += 1;
  if (way == 13) c.weights[1] += 1;
  if (way == 14) cudaMemset(c.forcing, 0, 8);
  if (way == 15) cudaMemset(c.shown, 0, 8);
}

int main(int, char** arguments) {
  c.input_path = std::string(arguments[0]) + ".input", c.scratch_path = std::string(arguments[0]) + ".scratch";
  std::ofstream(c.input_path) << "1.5\n";
  std::ifstream input(c.input_path);
  std::ofstream log(c.scratch_path + ".log");
  c.input = fopen(c.input_path.c_str(), "r"), c.input_stream = &input, c.log = &log;
  c.scratch = fopen(c.scratch_path.c_str(), "w"), c.other_name = fopen(c.scratch_path.c_str(), "r");
  if (pipe(c.pipe_ends)) return 1;
  c.pipe_in = fdopen(c.pipe_ends[1], "w"), c.gain = 2, c.weights = {1, 2}, c.forcing = device_array<double>(64);
  const auto primal = [](double k) { return effects(way, c, k); };
  for (way = 0; way < 18; way++) {
    for (const bool is_reverse : {false, true}) {
      ramp<<<1, 4>>>(64, 1, c.forcing);
      try {
        double slope = 0;
        kerngrad::host::budget = way == 0 ? 24 << 10 : 0;
        if (is_reverse) effects_b(way, c, 0.8, slope, 1);
        else effects_d(way, c, 0.8, 1, slope);
        const bool has_replayed = kerngrad::host::report.replayed > 0;
        if (way == 0) printf("way 0: %s\n", is_reverse == has_replayed ? "ran" : "no replays");
        else printf("way %d: %s\n", way, fabs((primal(0.8001) - primal(0.7999)) / 0.0002 / slope - 1) < 1e-7 ? "right" : "wrong");
      } catch (const kerngrad::host::Error& error) {
        printf("way %d: %s\n", way, error.what());
      }
    }
  }
}
#endif
