// The oracle runs a program's own source over a traced type, and works out its derivatives from the trace in two ways.
import { DIFFERENCES } from './differences';
import { DUAL } from './dual';
import { ROUNDING } from './rounding';
import { TRACE } from './trace';
import { TRACED } from './traced';

export { TRACED };

/** What the oracle leaves for each element of memory. A difference is a NaN where it has nothing to say. */
export const ORACLE_PLANES = [
  'value',
  'firstDual',
  'secondDual',
  'mixedDual',
  'firstDifference',
  'secondDifference',
  'mixedDifference',
  'uses',
] as const;

/** What it says of the whole run. All but `spread` are flags. */
export const ORACLE_NOTES = ['isTooLong', 'isNearAJump', 'spread', 'metTie', 'metNonFinite', 'metExtreme'] as const;

const FINISH = String.raw`
namespace oracle {
enum Plane { ${ORACLE_PLANES.join(', ')} };
enum Note { ${ORACLE_NOTES.join(', ')} };

void survey(double* notes, double* use_counts) {
  for (unsigned i = first_input + input_count; i < step_count; i++) {
    const Step& step = steps[i];
    const double size = ::fabs(step.value);
    if (step.op == Op::given) continue;
    if (step.op != Op::floor && step.op != Op::truncate && gap_as_run(step) == 0 && side_matters(step)) notes[metTie] = 1;
    if (!isfinite(size)) notes[metNonFinite] = 1;
    else if (size > 1e20 || (size > 0 && size < 1e-20)) notes[metExtreme] = 1;
    const unsigned operands[] = {step.a - first_input, step.b - first_input};
    for (unsigned input : operands)
      if (input < input_count) use_counts[input]++;
  }
}

void finish(double* planes, int length, double* notes) {
  if ((notes[isTooLong] = step_count == most_steps)) return;
  const auto plane = [=](Plane which) { return planes + which * length; };
  unsigned* results = new unsigned[length];
  for (int i = 0; i < length; i++) results[i] = step_of(((Traced*)planes)[i]);

  replay_duals();
  survey(notes, plane(uses));
  for (int round = 0; round < 2; round++) {
    if (replay_shaken(round)) notes[isNearAJump] = 1;
    notes[spread] = ::fmax(notes[spread], spread_in(results));
  }
  first_differences(0, results, plane(firstDifference));
  if (task.has_two_directions) first_differences(1, results, plane(secondDifference));
  if (task.is_second_order) mixed_differences(results, plane(mixedDifference));

  // Last, since these planes held the directions.
  for (int i = 0; i < length; i++) {
    const Dual& dual = duals[results[i]];
    plane(value)[i] = dual.value, plane(mixedDual)[i] = dual.across;
    plane(firstDual)[i] = dual.along[0], plane(secondDual)[i] = dual.along[1];
  }
  delete[] results;
}
}  // namespace oracle
`;

/** A translation unit that defines what `TRACED` declares. */
export const ORACLE = `
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
${TRACED}${TRACE}${DUAL}${DIFFERENCES}${ROUNDING}${FINISH}`;
