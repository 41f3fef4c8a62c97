#pragma once

// Stands round a loop that data may end, and notes what ended it.
class ExitWatch {
 public:
  bool has_tested = false, is_ended_by_count = false, is_ended_by_data = false;
  bool is_within = false;  // This iteration found an active number within a small tolerance.

  ExitWatch() {
    if (observer) observer->in_inner_loop(Observer::starts);
  }
  ExitWatch(const ExitWatch&) = delete;

  void begin_iteration() {
    is_ended_by_count = is_ended_by_data = is_within = record->is_within = false;
    if (observer) observer->in_inner_loop(Observer::iterates);
  }

  ~ExitWatch() {
    record->watch = outer, record->skip_test = skip_test, record->is_within = false;
    if (observer) observer->in_inner_loop(Observer::ends);
  }

 private:
  ExitWatch* const outer = std::exchange(record->watch, this);
  SkipTest* const skip_test = std::exchange(record->skip_test, nullptr);
  Observer* const observer = record->cells.observer;
};

// The parts of a loop's tests: one of its counter or its clock, and any other. Each votes to leave if it comes out as `leaves_on`.
inline bool count_test(bool outcome, bool leaves_on) { return record->watch->is_ended_by_count |= outcome == leaves_on, outcome; }
inline bool data_test(bool outcome, bool leaves_on) {
  return record->watch->has_tested = true, record->watch->is_ended_by_data |= outcome == leaves_on, outcome;
}

inline void note_tolerance(double a, bool is_a_active, double b, bool is_b_active) {
  if (!is_a_active) std::swap(a, b), std::swap(is_a_active, is_b_active);
  if (!is_a_active) return;
  // Of two active numbers, the larger is taken for the tolerance.
  if (is_b_active && std::fabs(a) > b && a <= 1e-3) std::swap(a, b);
  record->is_within = b > 0 && b <= 1e-3 && std::fabs(a) <= b;
  if (record->watch) record->watch->is_within |= record->is_within;
}

// The test of a choice that goes round a solver if it comes out as `skips_on`.
inline bool shortcut(bool outcome, bool skips_on, const char* place) {
  if (outcome == skips_on && record->is_within)
    fail(std::string("the test at ") + place + " skips a solver that is within its tolerance, and with it the derivative of its root. " +
         "Remove the test, or test kerngrad::stop_gradient of the number if it is no residual.");
  return outcome;
}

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
