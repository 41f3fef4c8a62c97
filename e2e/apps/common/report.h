// An application's size, the figures that it must meet, and the data for its plots.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <string>

#include "vector.h"

[[noreturn]] inline void fail(const char* reason) {
  fprintf(stderr, "%s\n", reason);
  exit(2);
}

class Report {
 public:
  const bool small;

  Report(int argc, char** argv) : small(argc > 1 && !strcmp(argv[1], "--small")), results(fopen("results.txt", "w")) {
    if (!results) fail("cannot write results.txt");
    setvbuf(stdout, nullptr, _IOLBF, 0);
  }

  void between(const std::string& figure, double value, double low, double high) {
    printf("%s %s: %.6g (%.6g to %.6g)\n", verdict(low <= value && value <= high), figure.c_str(), value, low, high);
  }
  void at_most(const std::string& figure, double value, double limit) {
    printf("%s %s: %.2g (at most %g)\n", verdict(value <= limit), figure.c_str(), value, limit);
  }
  void at_least(const std::string& figure, double value, double limit) {
    printf("%s %s: %.3g (at least %g)\n", verdict(value >= limit), figure.c_str(), value, limit);
  }

  // One line of results.txt: the name, then the values.
  void save(const std::string& name, const Vector& values) {
    fputs(name.c_str(), results);
    for (double value : values) fprintf(results, " %.9g", value);
    fputs("\n", results);
  }

  int exit_status() const { return failed; }

 private:
  FILE* results;
  bool failed = false;

  const char* verdict(bool holds) {
    failed |= !holds;
    return holds ? "ok    " : "FAILED";
  }
};
