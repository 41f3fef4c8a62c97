// Compiles a file with NVRTC, which is loaded at run time: nvrtc LIBRARY [FILE OPTION...]
#include <dlfcn.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

template <typename... Arguments>
int call(void* library, const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

int main(int count, char** words) {
  void* library = dlopen(words[1], RTLD_NOW);
  if (!library || count == 2) return !library;
  std::ostringstream source;
  source << std::ifstream(words[2]).rdbuf();
  void* program;
  call(library, "nvrtcCreateProgram", &program, source.str().c_str(), "unit.cu", 0, nullptr, nullptr);
  const int status = call(library, "nvrtcCompileProgram", program, count - 3, words + 3);
  size_t size;
  call(library, "nvrtcGetProgramLogSize", program, &size);
  std::string log(size, '\0');
  call(library, "nvrtcGetProgramLog", program, log.data());
  std::cout << log.c_str();
  return status;
}
