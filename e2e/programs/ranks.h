// The harness on several ranks. A budget that one rank refuses would leave the others waiting, so none is tried.
#define HARNESS_MAIN
#define HARNESS_AMPLE 8192
#define HARNESS_RANK ::rank

namespace harness {
inline double total(double value) { return MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD), value; }
}

#include "harness.h"

// It also prints the gradient of the last program.
int main(int count, char** arguments) {
  using namespace harness;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  examine_all(HARNESS_PROGRAMS);
  const Numbers zeros(n);
  Array x(numbers(0)), x_b(zeros), state(zeros), state_b(zeros);
  double k_b = 0;
  run_b(HARNESS_PROGRAMS - 1, n, 0.8, k_b, x.data, x_b.data, state.data, state_b.data, 1);
  for (double each : x_b.read())
    if (rank == 0) printf("gradient %.17g\n", each);
  return MPI_Finalize();
}
