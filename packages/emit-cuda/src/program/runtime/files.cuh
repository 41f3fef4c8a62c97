#pragma once

// Active numbers that are written out lose their derivatives. So what is read must be shown not to hold them.
class FileWatch {
 public:
  static inline KERNGRAD_PER_THREAD FileWatch* current = nullptr;
  // A file's descriptor, or one of these.
  enum { unknown = -1, in_memory = -2 };

  FileWatch() {
    current = this;
    record->on_output = [this](FILE* file, std::ios* stream) { write(file ? fileno(file) : stream ? descriptor_of(*stream) : unknown); };
  }
  FileWatch(const FileWatch&) = delete;
  ~FileWatch() { current = nullptr, record->on_output = nullptr; }

  // Without a place, what is read matters only as text.
  void read(const char* place, int descriptor) {
    if (descriptor == in_memory ? !is_in_text : is_clean(descriptor)) return;
    is_in_text = true;
    if (place)
      fail(std::string("the numbers that are read at ") + place + " may be active ones that were written to a file or a string, " +
           "and would lack their derivatives. Keep those in memory, or read these earlier. If these are constants, pass them through " +
           "kerngrad::stop_gradient.");
  }

  static int descriptor_of(std::ios& stream) {
    if (dynamic_cast<std::stringbuf*>(stream.rdbuf())) return in_memory;
#ifdef __GLIBCXX__
    struct Opened : std::filebuf {
      static int descriptor_of(std::filebuf& file) { return (file.*&Opened::_M_file).fd(); }
    };
    if (auto* file = dynamic_cast<std::filebuf*>(stream.rdbuf())) return Opened::descriptor_of(*file);
#endif
    return &stream == &std::cin ? 0 : &stream == &std::cout ? 1 : &stream == &std::cerr || &stream == &std::clog ? 2 : unknown;
  }

 private:
  using Clock = std::chrono::system_clock;
  const Clock::time_point start = Clock::now();
  bool has_written = false, is_in_text = false;
  std::set<std::pair<dev_t, ino_t>> written;

  void write(int descriptor) {
    struct stat file;
    has_written = true;
    is_in_text |= descriptor < 0;
    if (descriptor >= 0 && fstat(descriptor, &file) == 0) written.emplace(file.st_dev, file.st_ino);
    // The clock that stamps files is coarse. It must have passed the start before anything can copy these numbers.
    if (descriptor != 1 && descriptor != 2) std::this_thread::sleep_until(start + std::chrono::milliseconds(20));
  }

  // A file that has not changed since the start is clean, whatever other programs do. A file server's clock may be
  // behind, so those that were written here count too.
  bool is_clean([[maybe_unused]] int descriptor) const {
#ifdef __linux__
    if (struct stat file; fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
      // Some file systems keep only seconds.
      const auto changed = std::chrono::seconds(file.st_ctim.tv_sec) + std::chrono::nanoseconds(file.st_ctim.tv_nsec ? file.st_ctim.tv_nsec : 999999999);
      return changed <= start.time_since_epoch() && !written.count({file.st_dev, file.st_ino});
    }
#endif
    return !has_written;
  }
};

// These give their last arguments back.

template <class Source> Source&& reading(const char* place, Source&& source) {
  int descriptor = FileWatch::unknown;
  if constexpr (std::is_convertible_v<Source, FILE*>) descriptor = source ? fileno(source) : descriptor;
  else if constexpr (std::is_base_of_v<std::ios, std::decay_t<Source>>) descriptor = FileWatch::descriptor_of(source);
  else if constexpr (std::is_integral_v<std::decay_t<Source>>) descriptor = source;
  // A stream that only writes gives nothing.
  constexpr bool is_output = std::is_base_of_v<std::ostream, std::decay_t<Source>> && !std::is_base_of_v<std::istream, std::decay_t<Source>>;
  if (FileWatch::current && !is_output) FileWatch::current->read(place, descriptor);
  return std::forward<Source>(source);
}

template <class Result> Result parsed(const char* place, Result result) {
  if (FileWatch::current) FileWatch::current->read(place, FileWatch::in_memory);
  return result;
}

template <class Target> Target&& writing(Target&& target) {
  if constexpr (std::is_convertible_v<Target, FILE*>) note_output(target);
  else note_output(nullptr, &target);
  return std::forward<Target>(target);
}
