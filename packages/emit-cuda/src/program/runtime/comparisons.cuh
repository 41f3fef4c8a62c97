#pragma once

// Stands round a loop that data may end, and notes what ended it.
class ExitWatch {
 public:
  enum Ending { by_count = 1, by_data = 2, by_residual = 4 };
  unsigned ending = 0;
  bool has_tested = false;
  bool is_within = false;  // This iteration found an active number within a small tolerance.
  // The last two numbers that its tests compared with such a tolerance, over that tolerance.
  double nearness = NAN, earlier_nearness = NAN;

  ExitWatch() { tell(Observer::starts); }
  ExitWatch(const ExitWatch&) = delete;

  void begin_iteration() { ending = 0, is_within = false, record->nearness = NAN, tell(Observer::iterates); }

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
    if (nearness >= 0) watch.earlier_nearness = std::exchange(watch.nearness, nearness);
    if (outcome == leaves_on) watch.ending |= ExitWatch::by_data | (nearness <= 1 ? ExitWatch::by_residual : 0);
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
  record->comparisons++, record->nearness = b > 0 && b <= 1e-3 ? std::fabs(a) / b : NAN;
  if (record->watch) record->watch->is_within |= record->nearness <= 1;
}

// The test of a choice that goes round a solver if it comes out as `skips_on`.
inline bool shortcut(bool outcome, bool skips_on, const char* place) {
  if (outcome == skips_on && record->nearness <= 1)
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
