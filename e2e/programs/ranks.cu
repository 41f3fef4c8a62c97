// Programs on several MPI ranks, and a solver whose gradient must not depend on their number.
#include <mpi.h>

#include "kernels.cu"

inline int rank, ranks;

PROGRAM(a_ring_of_blocking_messages) {
  double* arrived = device_array<double>(n);
  for (int step = 0; step < 5; step++) {
    MPI_Status status;
    int count;
    MPI_Send(state, n, MPI_DOUBLE, (rank + 1) % ranks, 7, MPI_COMM_WORLD);
    MPI_Send(&step, 1, MPI_INT, (rank + 1) % ranks, 7, MPI_COMM_WORLD);
    MPI_Recv(arrived, n, MPI_DOUBLE, (rank + ranks - 1) % ranks, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    MPI_Recv(&step, 1, MPI_INT, (rank + ranks - 1) % ranks, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Get_count(&status, MPI_DOUBLE, &count);
    mix<<<1, 4>>>(count, arrived, x, state);
    bend<<<1, 4>>>(n, k, state);
  }
  cudaFree(arrived);
  return 0;
}

PROGRAM(requests_that_end_in_another_order) {
  std::vector<double> sent(n), arrived(n);
  MPI_Request requests[4];
  mix<<<1, 4>>>(n, state, x, state);
  cudaMemcpy(sent.data(), state, n * sizeof(double), cudaMemcpyDeviceToHost);
  for (int half = 0; half < 2; half++) {
    MPI_Irecv(&arrived[3 * half], 3, MPI_DOUBLE, (rank + 1) % ranks, 0, MPI_COMM_WORLD, &requests[half]);
    MPI_Isend(&sent[3 - 3 * half], 3, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, &requests[2 + half]);
  }
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  arrived[4] *= k;
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  cudaMemcpy(state, arrived.data(), n * sizeof(double), cudaMemcpyHostToDevice);
  return arrived[0] * sent[1];
}

PROGRAM(collectives) {
  double own = energy(n, x) * k, least, sum = 0;
  MPI_Allreduce(&own, &least, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  bend<<<1, 4>>>(n, least, state);
  MPI_Bcast(state, 2, MPI_DOUBLE, ranks - 1, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, state + 1, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &k, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  own = energy(n, state);
  MPI_Reduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  return sum * k;
}

constexpr int kCells = 24;

__global__ void conduct(int cells, int first, double k, const double* x, const double* u, double* next) {
  EACH(i, cells) next[i + 1] = u[i + 1] + 0.3 * k * x[(first + i) % 6] * (u[i] - 2 * u[i + 1] + u[i + 2]) + 0.1 * sin(u[i + 1] + first + i);
}

// Rank 0 has the coefficients and the result.
PROGRAM(halo_exchange) {
  const int cells = kCells / ranks, below = rank > 0 ? rank - 1 : MPI_PROC_NULL, above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  double *u = device_array<double>(cells + 2), *next = device_array<double>(cells + 2), *shared = device_array<double>(n);
  for (double* field : {u, next}) cudaMemset(field, 0, (cells + 2) * sizeof(double));
  cudaMemcpy(shared, x, n * sizeof(double), cudaMemcpyDeviceToDevice);
  MPI_Bcast(shared, n, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  MPI_Bcast(&k, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  for (int step = 0; step < 40; step++) {
    MPI_Sendrecv(u + cells, 1, MPI_DOUBLE, above, 0, u, 1, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(u + 1, 1, MPI_DOUBLE, below, 1, u + cells + 1, 1, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    conduct<<<1, 4>>>(cells, rank * cells, k, shared, u, next);
    std::swap(u, next);
  }
  std::vector<double> field(cells);
  cudaMemcpy(field.data(), u + 1, cells * sizeof(double), cudaMemcpyDeviceToHost);
  double own = 0, sum = 0;
  for (double value : field) own += value * value;
  MPI_Reduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  cudaFree(u), cudaFree(next), cudaFree(shared);
  return sum;
}
