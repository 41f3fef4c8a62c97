#pragma once

[[noreturn]] inline void refuse_shortcut(const char* place) {
  fail(std::string("the test at ") + place + " skips a solver that is within its tolerance, and with it the derivative of its root. " +
       "Let it only end the solver's loop, or test kerngrad::stop_gradient of the number if it is no residual.");
}

// Stands round a loop that data may end, and notes what ended it.
class ExitWatch {
 public:
  enum Ending { by_count = 1, by_data = 2, by_residual = 4 };
  unsigned ending = 0;
  const bool may_solve;
  const char* skipped = nullptr;  // The test that skipped this iteration's work, which must then be the last.
  bool has_tested = false;
  bool is_within = false;  // This iteration found an active number within a small tolerance.
  // The numbers that its tests compared with such a tolerance, each over that tolerance.
  Numbers residuals;

  explicit ExitWatch(bool may_solve = false) : may_solve(may_solve) { tell(Observer::starts); }
  ExitWatch(const ExitWatch&) = delete;

  void begin_iteration() {
    if (skipped) refuse_shortcut(skipped);
    ending = 0, is_within = false, record->nearness = NAN, tell(Observer::iterates);
  }

  ~ExitWatch() { record->watch = outer, record->skip_test = skip_test, record->nearness = NAN, tell(Observer::ends); }

 private:
  ExitWatch* const outer = std::exchange(record->watch, this);
  SkipTest* const skip_test = std::exchange(record->skip_test, nullptr);

  static void tell(Observer::Event event) {
    if (record->cells.observer) record->cells.observer->in_inner_loop(event);
  }
};

// A part of a loop's condition, or of one that leads to a jump. It votes to leave if it comes out as `leaves_on`.
class ExitTest {
 public:
  explicit ExitTest(bool leaves_on) : leaves_on(leaves_on) {}

  bool of_count(bool outcome) const { return watch.ending |= outcome == leaves_on ? ExitWatch::by_count : 0, outcome; }

  bool of_data(bool outcome) const {
    const double nearness = record->comparisons > earlier ? record->nearness : NAN;
    watch.has_tested = true;
    if (!std::isnan(nearness)) watch.residuals.push_back(nearness);
    if (outcome == leaves_on) watch.ending |= ExitWatch::by_data | (std::fabs(nearness) <= 1 ? ExitWatch::by_residual : 0);
    return outcome;
  }

 private:
  const bool leaves_on;
  ExitWatch& watch = *record->watch;
  const size_t earlier = record->comparisons;
};

inline void note_tolerance(double a, bool is_a_active, double b, bool is_b_active) {
  if (!is_a_active) std::swap(a, b), std::swap(is_a_active, is_b_active);
  if (!is_a_active) return;
  // Of two active numbers, the larger is taken for the tolerance.
  if (is_b_active && std::fabs(a) > b && a <= 1e-3) std::swap(a, b);
  record->comparisons++, record->nearness = b > 0 && b <= 1e-3 ? a / b : NAN;
  if (record->watch) record->watch->is_within |= record->is_within();
}

// The test of a choice that goes round a whole solver, or round one iteration, if it comes out as `skips_on`.
struct Shortcut {
  const char* place;
  bool skips_on, is_whole;
  Shortcut(const char* place, bool skips_on, bool is_whole) : place(place), skips_on(skips_on), is_whole(is_whole) {}

  bool of(bool outcome) const {
    if (outcome != skips_on || !record->is_within()) return outcome;
    if (is_whole || !record->watch || !record->watch->may_solve) refuse_shortcut(place);
    return record->watch->skipped = place, record->watch->ending |= ExitWatch::by_data, outcome;
  }
};

// Lasts for the condition of a choice that may skip a term. `has_magnitude` says that it takes an absolute value.
class SkipTest {
 public:
  // A flag in a loop that active numbers may end is a solver's, whose residual may well be zero.
  SkipTest(const char* place, bool has_magnitude, bool is_flag = false)
      : place(place), has_magnitude(has_magnitude), outer(std::exchange(record->skip_test, is_flag && record->watch ? nullptr : this)) {}
  SkipTest(const SkipTest&) = delete;
  ~SkipTest() { if (!has_ended) record->skip_test = outer; }

  // For a test that is only part of its expression.
  template <class T> T ending(T outcome) { return record->skip_test = outer, has_ended = true, outcome; }

  // A test of the sign alone makes a kink, and a wide threshold a flat part.
  void compare(double active, double passive) const {
    if (active == 0 && std::fabs(passive) <= 1e-6 && (passive != 0 || has_magnitude)) refuse("0");
  }

  [[noreturn]] void refuse(const char* value) const {
    fail(std::string("the host tests an active number that is exactly ") + value + " at " + place + ", and may skip a term that " +
         "has a derivative. Remove the test, or test kerngrad::stop_gradient of the number");
  }

 private:
  const char* const place;
  const bool has_magnitude;
  SkipTest* const outer;
  bool has_ended = false;
};
