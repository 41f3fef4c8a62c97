#pragma once

// How far to advance before the next checkpoint, so that reversing the runs replays the fewest (Griewank's
// binomial schedule). reach is the most runs that these slots can reverse with this many replays of each.
__device__ inline int checkpoint_gap(int runs, int free_slots) {
  if (free_slots == 0) return runs - 1;
  if (runs <= free_slots + 2) return 1;
  long long replays = 0, reach = 1;
  while (reach * (free_slots + replays + 2) < runs * (replays + 1)) {
    reach = reach * (free_slots + replays + 2) / (replays + 1);
    replays++;
  }
  long long rest = runs - reach * (free_slots + 1) / (free_slots + 1 + replays);
  return int(reach < rest ? reach : rest);
}
