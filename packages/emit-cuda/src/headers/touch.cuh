#pragma once

// Finds whether a launch reaches, through other arguments, a byte that it writes through one. That takes three runs of its
// trace, over a mark for each byte of the allocation: the writes clear theirs, the others set theirs, and the writes look.
struct Probe {
  enum Run { clear, set, look, locate };
  // This bit of a pointer tells the one argument from the others.
  static constexpr unsigned long long tag = 1ull << 60;
  unsigned long long start, bytes;
  char* marks;
  // It gets the label if the two meet. To `locate`, it gets a flag for an address outside the allocation, and one for inside.
  int* found;
  int label;
  short run;
  bool is_tagged;  // The one argument has the tag, and the others do not.
};

__device__ inline void touch(const Probe& probe, unsigned long long address, unsigned bytes, bool writes) {
  const bool is_own = bool(address & Probe::tag) == probe.is_tagged;
  const unsigned long long first = (address & ~Probe::tag) - probe.start;
  if (probe.run == Probe::locate) {
    if (is_own) probe.found[first < probe.bytes] = 1;
    return;
  }
  if (probe.run == Probe::set ? is_own : !is_own || !writes) return;
  for (unsigned long long i = first; i < probe.bytes && i < first + bytes; i++) {
    if (probe.run != Probe::look) probe.marks[i] = char(probe.run);
    else if (probe.marks[i]) *probe.found = probe.label;
  }
}
