#pragma once

// Notes a file that is opened by a function which writes active numbers to some file, and reads from some file.
template <class Path> const Path& opened(const char* place, const Path& path, const char* mode) {
  if constexpr (std::is_constructible_v<std::string, const Path&>) {
    if (record && mode[0] == 'r' && record->written_files.count(std::string(path)))
      fail("the file " + std::string(path) + " is read back at " + place + ", and active numbers in it would lose their derivatives. " +
           "Keep them in memory.");
    if (record && (mode[0] != 'r' || strchr(mode, '+'))) record->written_files.insert(std::string(path));
  }
  return path;
}

inline FILE* open_file(const char* place, const char* path, const char* mode) { return fopen(opened(place, path, mode), mode); }
