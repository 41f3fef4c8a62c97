/**
 * The second reference: central differences of the primal's operations in 113 bits, which know no rule. They hold at a
 * kink too, where they give the mean of its two derivatives, unless the operands have come through another kink.
 */
export const DIFFERENCES = String.raw`
namespace oracle {
Quad ahead[most_steps], behind[most_steps];
// The differences of these steps are no derivatives.
bool is_kinked[most_steps];

// Runs the trace again from inputs that are moved by these multiples of the two directions.
void replay_moved(Quad* values, Quad first, Quad second) {
  for (unsigned i = 0; i < step_count; i++) {
    const Step& step = steps[i];
    values[i] = step.op != Op::given         ? evaluate(step.op, values[step.a], values[step.b])
                : i >= first_input + input_count ? Quad(step.value)
                                             : step.value + first * tangent_given(i, 0) + second * tangent_given(i, 1);
  }
}

// Replays at two opposite points. A tie is judged by the gaps that it has there.
template <class Test> void replay_both(Quad first, Quad second, Test is_trusted) {
  replay_moved(ahead, first, second);
  replay_moved(behind, -first, -second);
  for (unsigned i = 0; i < step_count; i++) {
    const Step& step = steps[i];
    is_kinked[i] |= is_kinked[step.a] || is_kinked[step.b];
    const long double as_run = gap_as_run(step);
    if (!isfinite(as_run)) continue;
    const Quad p = gap(step, ahead[step.a], ahead[step.b]), q = gap(step, behind[step.a], behind[step.b]);
    is_kinked[i] |= as_run == 0 ? !is_trusted(p, q) : as_run > 0 ? p <= 0 || q <= 0 : p >= 0 || q >= 0;
  }
}

// Gives the derivative of each result along a direction, or a NaN where differences cannot tell.
void first_differences(int direction, const unsigned* results, double* plane) {
  const Quad h = 0x1p-48;
  memset(is_kinked, 0, step_count);
  replay_both(direction == 0 ? h : 0, direction == 1 ? h : 0, [=](Quad p, Quad q) { return fabsf128(p + q) <= 1e-9 * h; });
  for (unsigned i = 0; i < input_count; i++)
    plane[i] = is_kinked[results[i]] ? NAN : double((ahead[results[i]] - behind[results[i]]) / (2 * h));
}

// Likewise the mixed second derivative. No kink has one, and a large value leaves too few digits for it.
void mixed_differences(const unsigned* results, double* plane) {
  const Quad h = 0x1p-28;
  const auto stays_tied = [](Quad p, Quad q) { return p == 0 && q == 0; };
  Quad* along = new Quad[input_count];
  memset(is_kinked, 0, step_count);
  replay_both(h, h, stays_tied);
  for (unsigned i = 0; i < input_count; i++) along[i] = ahead[results[i]] + behind[results[i]];
  replay_both(h, -h, stays_tied);
  for (unsigned i = 0; i < input_count; i++) {
    const unsigned r = results[i];
    plane[i] = is_kinked[r] || ::fabs(steps[r].value) > 1e4 ? NAN : double((along[i] - (ahead[r] + behind[r])) / (4 * h * h));
  }
  delete[] along;
}
}  // namespace oracle
`;
