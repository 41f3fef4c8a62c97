namespace c10 {
#define RE real_
#define IM imag_
#include "complex.cuh"
}
namespace std {
using c10::real; using c10::imag; using c10::abs; using c10::arg; using c10::norm; using c10::conj;
using c10::exp; using c10::log; using c10::sqrt; using c10::sin; using c10::cos;
}
