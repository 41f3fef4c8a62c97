#pragma once

// Stands round a loop that active numbers may end. A solver that begins within its tolerance stops at once, and as it ran
// its result has the derivative of its start.
class ExitWatch {
 public:
  explicit ExitWatch(const char* place, bool is_marked = false) : place(place), is_marked(is_marked) {
    if (observer) observer->in_inner_loop(Observer::starts);
  }
  ExitWatch(const ExitWatch&) = delete;

  void begin_iteration() {
    iterations++, is_within = false;
    if (observer) observer->in_inner_loop(Observer::iterates);
  }

  void compare(double a, bool is_a_active, double b, bool is_b_active) {
    const auto is_tolerance = [](double each) { return each > 0 && each <= 1e-3; };
    if (!is_a_active) std::swap(a, b), std::swap(is_a_active, is_b_active);
    // Of two active numbers, the larger is taken for the tolerance.
    if (is_b_active && std::fabs(a) > b && a <= 1e-3) std::swap(a, b);
    if (is_a_active && is_tolerance(b)) (std::fabs(a) <= b ? is_within : was_outside) = true;
  }

  // The failure is reported when the primal has returned.
  ~ExitWatch() {
    record->watch = outer, record->skip_test = skip_test;
    if (observer) observer->in_inner_loop(Observer::ends);
    if (!is_marked && is_within && !was_outside && iterations <= 1 && first_error.empty())
      first_error = std::string("the loop at ") + place + " began within its tolerance, so as it ran it lacks the derivative of its " +
                    "root. Give it a minimum number of iterations, and mark it '#pragma kerngrad root'. If it solves nothing, " +
                    "mark it '#pragma kerngrad no-root'.";
  }

 private:
  const char* const place;
  const bool is_marked;
  ExitWatch* const outer = std::exchange(record->watch, this);
  SkipTest* const skip_test = std::exchange(record->skip_test, nullptr);
  Observer* const observer = record->cells.observer;
  size_t iterations = 0;
  bool is_within = false, was_outside = false;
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
