// What generated code would print on standard error becomes the text of Python's exception.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define KERNGRAD_EXPORT extern "C" __attribute__((visibility("default")))

namespace kerngrad::binding {
inline thread_local char message[1024];

inline void note(const char* format, ...) {
  va_list rest;
  va_start(rest, format);
  vsnprintf(message, sizeof message, format, rest);
  va_end(rest);
}
}  // namespace kerngrad::binding
#define fprintf(file, ...) ::kerngrad::binding::note(__VA_ARGS__)
