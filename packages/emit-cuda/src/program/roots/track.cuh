#pragma once

// Sums of an array's numbers under random signs. They keep its norm, and its distance from another, to about a tenth.
struct Sketch {
  static constexpr unsigned length = 64;
  Numbers sums;

  __host__ __device__ static double signed_number(size_t index, double number) {
    const unsigned long long mixed = (index + 1) * 0x9e3779b97f4a7c15ull;
    // Memory that was never set may hold anything.
    return number - number != 0 ? 0 : (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9ull >> 63 ? -number : number;
  }

  void add(size_t index, double number) {
    if (sums.size() <= index % length) sums.resize(index % length + 1);
    sums[index % length] += signed_number(index, number);
  }

  double distance(const Sketch& other) const {
    double norm = 0;
    for (size_t i = 0; i < (std::max)(sums.size(), other.sums.size()); i++) norm = std::hypot(norm, at(i) - other.at(i));
    return norm;
  }
  double size() const { return distance({}); }

 private:
  double at(size_t i) const { return i < sums.size() ? sums[i] : 0; }
};

template <class T>
__global__ void sketch_numbers(size_t count, const T* numbers, double* sums) {
  double own = 0;
  KERNGRAD_EACH(i, count) own += Sketch::signed_number(i, numbers[i]);
  if (own != 0) atomicAdd(sums + threadIdx.x, own);
}

// `numbers` is the array or its shadow.
inline Sketch sketch_of(const Buffer& buffer, const char* numbers) {
  const size_t bytes = sizeof(double) * Sketch::length, count = buffer.bytes / (buffer.number_size == 8 ? 8 : 4);
  const Shape shape{unsigned((std::min)(count / 2048 + 1, size_t(2048))), unsigned((std::min)(count, size_t(Sketch::length)))};
  double* const sums = (double*)record->scratch(bytes);
  clear(sums, bytes);
  if (buffer.number_size == 8) run("a solver's test", sketch_numbers<double>, shape, count, (const double*)numbers, sums);
  else run("a solver's test", sketch_numbers<float>, shape, count, (const float*)numbers, sums);
  Sketch sketch;
  return append(sketch.sums, download(sums, bytes), 8), sketch;
}

// How some numbers went on over the iterations of a loop.
struct Series : std::vector<std::pair<size_t, Sketch>> {
  double last_size() const { return back().second.size(); }

  double last_rate() const { return rate(size() - 1); }
  double peak_size() const {
    return peak([&](size_t i) { return at(i).second.size(); });
  }
  double peak_rate() const {
    return peak([&](size_t i) { return i > 0 ? rate(i) : 0; });
  }
  // What only changes its sign, as an eigenvector may, stays where it is.
  double rate(size_t i) const { return i > 1 ? (std::min)(rate(i, i - 1), rate(i, i - 2)) : rate(i, i - 1); }
  double rate(size_t i, size_t j) const { return at(i).second.distance(at(j).second) / double(at(i).first - at(j).first); }

  // How far they would go in as many iterations again, at their last rate.
  double motion() const { return last_rate() * double(back().first); }

  template <class Measure> double peak(Measure measure) const {
    double most = 0;
    for (size_t i = 0; i < size(); i++) most = (std::max)(most, measure(i));
    return most;
  }
};

// An active array that a loop writes, on the device or the host, or one number of the host's.
struct Track {
  Buffer* buffer = nullptr;
  bool is_array = false;
  bool has_floats = false;
  size_t count = 0;
  Series values, derivatives;
  // Of the host's numbers, by the iteration that left them. What nothing holds has no adjoint.
  std::map<size_t, std::vector<std::pair<std::weak_ptr<double>, size_t>>> cells;
  size_t first_iteration = 0;

  enum Course { moves, rests, vanishes } course = moves;
  // Its own distance from its limit, roughly, relative to its size.
  double error = 0;

  double tolerance() const { return has_floats ? 1e-3 : 1e-4; }

  // What a short loop writes only once may be its unknown. A residual vanishes abruptly when conjugate gradients end.
  void find_course(bool is_short) {
    if (values.size() < 2) return void(course = is_short ? rests : moves);
    const double size = values.last_size(), earlier = values[values.size() - 2].second.size();
    // A correction is tiny all along, and counts against the solution that it is added to.
    const double motion = values.motion(), share = (std::min)(size > 0 ? motion / size : 1, std::sqrt(motion / std::sqrt(double(count))));
    if (share <= 1e-2) course = rests, error = share;
    else if (size <= 1e-3 * earlier) course = vanishes, error = size / values.peak_size();
  }

  // It slowed down too little for a derivative to have done so.
  bool began_near_rest() const { return course == rests && values.size() > 1 && values.last_rate() >= allowed_share(error) * values.peak_rate(); }

  bool has_died_away() const { return values.last_size() < 1e-3 * values.peak_size(); }

  // A derivative converges a little later than its value.
  bool has_converged_tangent(double worst_error) const {
    const double allowed = (std::max)(tolerance(), 20 * worst_error) * derivatives.peak_size();
    if (course == vanishes) return derivatives.last_size() <= allowed;
    if (derivatives.size() < 2) return derivatives.last_size() == 0;
    const double rate = derivatives.last_rate();
    return rate <= rounding() || (derivatives.motion() <= allowed && rate <= derivatives.peak_rate() / 2);
  }

  void sample_adjoint(size_t iteration) {
    if (iteration < first_iteration) return;
    if (buffer) return derivatives.emplace_back(iteration, sketch_of(*buffer, buffer->shadow)), void();
    if (!cells.count(iteration)) return;
    Sketch sketch;
    size_t index = 0;
    for (const auto& [weak, count] : cells[iteration]) {
      const Cell held = weak.lock();
      for (size_t i = 0; i < count; i++) sketch.add(index++, held ? held.get()[i] : 0);
    }
    derivatives.emplace_back(iteration, sketch);
  }

  // The outputs hardly depend on what it began with.
  bool has_lost_adjoint(double worst_error) const { return derivatives.last_size() <= allowed_share(worst_error) * derivatives.peak_size(); }

  // The first quarter of the loop hardly changed its adjoint. That of a fixed boundary adds up, and is never lost.
  bool has_converged_adjoint(double worst_error, size_t iterations) const {
    size_t later = derivatives.size() - 1;
    while (later > 0 && derivatives[later].first <= first_iteration + iterations / 4) later--;
    const auto change_from = [&](size_t i) { return derivatives[i].second.distance(derivatives.back().second); };
    return change_from(later) <= allowed_share(worst_error) * derivatives.peak(change_from) + rounding();
  }

 private:
  double allowed_share(double worst_error) const { return (std::max)(tolerance(), 5 * worst_error); }
  double rounding() const { return (has_floats ? 3e-7 : 1e-10) * derivatives.peak_size(); }
};
