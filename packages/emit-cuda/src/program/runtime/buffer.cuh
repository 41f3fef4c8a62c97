#pragma once

// The contents that a buffer had after this many steps, of which the last wrote it.
using Version = size_t;
constexpr Version no_version = Version(-1);

using Snapshot = Pool::Block;

// A snapshot lasts while something holds it.
using Snapshots = std::vector<std::shared_ptr<Snapshot>>;

// One allocation of device memory, or one __device__ or __constant__ variable.
struct Buffer {
  char* start = nullptr;
  size_t bytes = 0;
  char* shadow = nullptr;
  // The caller's name for it, if the caller gave its shadow.
  const char* name = nullptr;
  bool is_symbol = false;
  bool is_own = false;  // The primal allocated it.
  bool is_freed = false;
  // What allocated it, which alone may use it again.
  const void* kind = nullptr;
  bool is_varied = false;  // It may hold something that depends on an input.
  // The size of its floating-point numbers: 0 until a kernel shows it, and -1 if it has several.
  int number_size = 0;

  size_t write_count = 0;

  Version in_place = 0;
  Version for_adjoint = no_version;  // The last that an adjoint reads.
  size_t read_until = 0;             // No later step has read it yet.
  std::vector<size_t> writes;        // The steps that write it.
  std::map<Version, std::weak_ptr<Snapshot>> snapshots;
  // Where the running adjoint finds its contents, if not in place.
  char* stand_in = nullptr;
  // Where the running adjoint leaves its shadow, if not in place.
  char* spare = nullptr;

  bool holds(const void* address) const { return size_t((const char*)address - start) < bytes; }

  void note_numbers(int size) {
    if (size != 0) number_size = number_size == 0 || number_size == size ? size : -1;
  }

  std::shared_ptr<Snapshot> snapshot_of(Version version) const {
    auto found = snapshots.find(version);
    return found == snapshots.end() ? nullptr : found->second.lock();
  }

  Version version_at(size_t step) const {
    const auto next = std::lower_bound(writes.begin(), writes.end(), step);
    return next == writes.begin() ? 0 : *std::prev(next) + 1;
  }

  bool is_overwritten(Version version, size_t before_step) const {
    auto next = std::lower_bound(writes.begin(), writes.end(), version);
    return next != writes.end() && *next < before_step;
  }

  std::shared_ptr<Snapshot> save(Pool& pool) {
    if (auto existing = snapshot_of(in_place)) return existing;
    auto made = std::make_shared<Snapshot>(pool, bytes);
    copy_within_device(made->data, start, bytes);
    snapshots[in_place] = made;
    report.snapshots++;
    return made;
  }

  void bring_back(Version version) {
    if (in_place == version) return;
    auto saved = snapshot_of(version);
    if (!saved) fail("a snapshot is missing, which is a bug in kerngrad");
    copy_within_device(start, saved->data, bytes);
    in_place = version;
  }
};
