#pragma once

template <class To, class From>
__global__ void convert_numbers(size_t count, To* to, const From* from) {
  KERNGRAD_EACH(i, count) to[i] = To(from[i]);
}

// The weighted products of `other` with consecutive vectors, one for each row of the grid.
template <class T>
__global__ void dot_vectors(size_t count, const T* vectors, const T* other, const T* weights, T* sums) {
  T own = 0;
  KERNGRAD_EACH(i, count) own += vectors[blockIdx.y * count + i] * other[i] * (weights ? weights[i] : 1);
  if (own != 0) atomicAdd(sums + blockIdx.y, own);
}

template <class T>
__global__ void combine_vectors(size_t count, T* to, T keep, const T* vectors, const T* factors, int terms) {
  KERNGRAD_EACH(i, count) {
    T sum = keep == 0 ? 0 : keep * to[i];
    for (int k = 0; k < terms; k++) sum += factors[k] * vectors[k * count + i];
    to[i] = sum;
  }
}

// An active number of the host's, as an iteration left it.
struct Held {
  Cell cell;
  double value;
  int size;
};

// The derivatives of what some iterations of a loop carry.
struct State {
  // Numbers of one kind, which are taken to have one scale.
  struct Part {
    size_t first, count;
    bool is_array;

    // The root mean square. Memory that was never set may hold anything.
    double size_in(const Numbers& numbers) const {
      double largest = 0, sum = 0;
      for (size_t i = first; i < first + count; i++) largest = std::isfinite(numbers[i]) ? (std::max)(largest, std::fabs(numbers[i])) : largest;
      for (size_t i = first; largest > 0 && i < first + count; i++) sum += std::isfinite(numbers[i]) ? std::pow(numbers[i] / largest, 2) : 0;
      return largest * std::sqrt(sum / count);
    }
  };
  struct Array {
    Buffer* buffer;
    size_t first, count;
    int size;
  };
  std::vector<Part> parts;
  std::vector<Array> arrays;
  // The cells of the host's numbers before and after the iterations. These numbers come last.
  std::vector<Cell> before, after;
  Numbers values_before, values_after;
  size_t count = 0;
  bool has_floats = false;

  void add(Buffer& buffer) {
    const int size = buffer.number_size;
    arrays.push_back({&buffer, count, buffer.bytes / size, size});
    add_part(arrays.back().count, true);
    has_floats |= size == 4;
  }

  void add(const std::map<const char*, std::pair<Held, Held>>& numbers) {
    for (auto each = numbers.begin(); each != numbers.end();) {
      size_t length = 0;
      for (const char* end = each->first; each != numbers.end() && each->first <= end; end = each++->first + sizeof(double), length++) {
        const auto& [early, late] = each->second;
        before.push_back(early.cell), values_before.push_back(early.value);
        after.push_back(late.cell), values_after.push_back(late.value);
      }
      // A few neighbours are separate variables.
      if (length > 16) add_part(length, true);
      else while (length-- > 0) add_part(1, false);
    }
  }

  // What the arrays hold now, and then the host's numbers.
  Numbers values(const Numbers& of_host) const {
    Numbers all;
    for (const Array& each : arrays) append(all, download(each.buffer->start, each.buffer->bytes), each.size);
    all.insert(all.end(), of_host.begin(), of_host.end());
    return all;
  }

  Numbers derivatives(const std::vector<Cell>& cells) const {
    Numbers all;
    for (const Array& each : arrays) append(all, download(each.buffer->shadow, each.buffer->bytes), each.size);
    for (const Cell& cell : cells) all.push_back(*cell);
    return all;
  }

 private:
  void add_part(size_t length, bool is_array) { parts.push_back({count, length, is_array}), count += length; }
};

// Vectors of doubles on the device, each as long as a state. They are known by their numbers.
class Vectors {
 public:
  static size_t bytes_for(const State& state, size_t vectors) { return Pool::cost(sizeof(double) * vectors * (state.count + 1)); }

  Vectors(const State& of, size_t vectors) : state(of), block(record->pool, bytes_for(of, vectors)), end(int(vectors)) {}

  void put(int from, const std::vector<Cell>& cells) {
    for (const auto& [buffer, first, count, size] : state.arrays) {
      if (size == 4) convert((float*)buffer->shadow, at(from) + first, count);
      else convert((double*)buffer->shadow, at(from) + first, count);
    }
    const Numbers numbers = read(at(from + 1) - cells.size(), cells.size());
    for (size_t i = 0; i < cells.size(); i++) *cells[i] = numbers[i];
  }

  void take(int to, const std::vector<Cell>& cells) {
    for (const auto& [buffer, first, count, size] : state.arrays) {
      if (size == 4) convert(at(to) + first, (const float*)buffer->shadow, count);
      else convert(at(to) + first, (const double*)buffer->shadow, count);
    }
    Numbers numbers;
    for (const Cell& cell : cells) numbers.push_back(*cell);
    write(at(to + 1) - cells.size(), numbers);
  }

  void set(int to, const Numbers& numbers) { write(at(to), numbers); }
  Numbers get(int from) const { return read(at(from), state.count); }

  // to = keep * to + the factors times the vectors from `first` on.
  void combine(int to, double keep, int first = 0, const Numbers& factors = {}) {
    write(at(end), factors);
    run(name, combine_vectors<double>, spread(state.count), state.count, at(to), keep, at(first), at(end), int(factors.size()));
  }

  Numbers dots(int first, int count, int other, int weights) { return dots(at(first), count, at(other), at(weights), state.count); }

  // The norm of each part.
  Numbers sizes(int of) {
    const Numbers numbers = read(at(of + 1) - state.before.size(), state.before.size());
    Numbers result;
    for (const auto& [first, count, is_array] : state.parts)
      result.push_back(is_array ? std::sqrt(dots(at(of) + first, 1, at(of) + first, nullptr, count)[0])
                                : std::fabs(numbers[first + numbers.size() - state.count]));
    return result;
  }

  // Gives each part one value.
  void fill(int to, const Numbers& values) {
    for (size_t i = 0; i < values.size(); i++) write(at(to) + state.parts[i].first, Numbers(state.parts[i].count, values[i]));
  }

  // Gives each part random signs, and this norm.
  void scatter(int to, const Numbers& norms) {
    Numbers numbers;
    unsigned long long random = 1;
    for (size_t i = 0; i < norms.size(); i++)
      for (size_t left = state.parts[i].count; left > 0; left--) {
        random = random * 6364136223846793005 + 1442695040888963407;
        numbers.push_back((random >> 63 ? norms[i] : -norms[i]) / std::sqrt(double(state.parts[i].count)));
      }
    write(at(to), numbers);
  }

 private:
  static constexpr const char* name = "a step towards a root's derivative";
  const State& state;
  Snapshot block;
  const int end;  // Room for one number for each vector follows them.

  double* at(int vector) const { return (double*)block.data + vector * state.count; }

  // Few threads, since each adds to one sum.
  static Shape spread(size_t count, int rows = 1) {
    return {dim3(unsigned((std::min)(count / 4096 + 1, size_t(512))), rows), unsigned((std::min)(count / 16 + 1, size_t(256)))};
  }

  template <class To, class From> static void convert(To* to, const From* from, size_t count) {
    run(name, convert_numbers<To, From>, spread(count), count, to, from);
  }

  static Numbers read(const double* from, size_t count) {
    Numbers numbers(count);
    if (count > 0) check(cudaMemcpy(numbers.data(), from, sizeof(double) * count, cudaMemcpyDeviceToHost), name);
    return numbers;
  }
  static void write(double* to, const Numbers& numbers) {
    if (!numbers.empty()) upload(to, numbers.data(), sizeof(double) * numbers.size());
  }

  Numbers dots(const double* vectors, int count, const double* other, const double* weights, size_t length) {
    clear(at(end), sizeof(double) * count);
    run(name, dot_vectors<double>, spread(length, count), length, vectors, other, weights, at(end));
    return read(at(end), count);
  }
};
