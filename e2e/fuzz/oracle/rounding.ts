/**
 * What rounding can do to a run, measured by replaying the dual numbers with a random error in every operation. It
 * needs no bound on magnitudes, since all errors are relative.
 */
export const ROUNDING = String.raw`
namespace oracle {
Dual shaken[most_steps];

// At least twice the rounding error of the program's type, with either sign.
double error_for(uint64_t key, int round) {
  uint64_t hash = (key + round) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 29) * 0x94d049bb133111eb;
  return (hash >> 63 ? 1 : -1) * (1 + (hash >> 31 & 0xffff) / 65536.0) * (task.is_single ? 0x1p-23 : 0x1p-46);
}

uint64_t bits_of_size(double value) {
  uint64_t bits;
  return memcpy(&bits, &value, 8), bits << 1 >> 1;
}

double shaken_value(unsigned i, int round) {
  const Step& step = steps[i];
  if (!isfinite(step.value)) return step.value;
  const double a = shaken[step.a].value, b = shaken[step.b].value, value = evaluate(step.op, a, b);
  const uint64_t bits = bits_of_size(value);
  const bool is_exact = bits << 24 == 0 || bits == bits_of_size(a) || bits == bits_of_size(b);
  // A CPU rounds equal operations alike, so their ties hold. A GPU may fuse one of them and not the other.
  return is_exact ? value : value * (1 + error_for(task.is_for_gpu ? 2 * i : bits, round));
}

// Replays with errors, and says whether they came close to changing a choice.
bool replay_shaken(int round) {
  bool is_near_a_jump = false;
  for (unsigned i = 0; i < step_count; i++) {
    const Step& step = steps[i];
    const Dual &a = shaken[step.a], &b = shaken[step.b];
    shaken[i] = step.op == Op::given ? duals[i] : chain(step.op, a, b, shaken_value(i, round), error_for(~(2 * i), round));
    const long double as_run = gap_as_run(step);
    if (!isfinite(as_run)) continue;
    is_near_a_jump |= fabsl(as_run) < 8 * fabsl(gap<long double>(step, a.value, b.value) - as_run) && side_matters(step);
  }
  return is_near_a_jump;
}

// How far the last replay strayed in any result. A large value counts relatively, and what is not finite not at all.
double spread_in(const unsigned* results) {
  double spread = 0;
  for (unsigned i = 0; i < input_count; i++) {
    const Dual &exact = duals[results[i]], &other = shaken[results[i]];
    const double errors[] = {(other.value - exact.value) / ::fmax(1, ::fabs(exact.value)), other.along[0] - exact.along[0],
                             other.along[1] - exact.along[1], other.across - exact.across};
    for (double error : errors) spread = isfinite(error) ? ::fmax(spread, ::fabs(error)) : spread;
  }
  return spread;
}
}  // namespace oracle
`;
