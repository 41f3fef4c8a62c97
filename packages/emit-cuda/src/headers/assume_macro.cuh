#pragma once

// Whether two texts are the same, apart from spaces.
__host__ __device__ constexpr bool same_text(const char* left, const char* right) {
  for (;; left++, right++) {
    while (*left == ' ') left++;
    while (*right == ' ') right++;
    if (*left != *right || *left == 0) return *left == *right;
  }
}
#define KERNGRAD_TEXT(...) #__VA_ARGS__
#define KERNGRAD_ASSUME_MACRO(use, ...)                                                  \
  static_assert(::kerngrad::same_text(KERNGRAD_TEXT(use), KERNGRAD_TEXT(__VA_ARGS__)),   \
                "kerngrad assumed that " #use " is '" #__VA_ARGS__ "'. "                 \
                "Run kerngrad with the --arch, -D, -U, -I and --include flags of this build.")
