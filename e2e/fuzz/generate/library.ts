import { MAX_THREADS } from './parameters';
import { WINDOW } from './scope';

/** What programs may use without declaring it, by name. Each entry needs only those before it. */
export const LIBRARY: Readonly<Record<string, readonly string[]>> = {
  gains: [`__constant__ real gains[${WINDOW}];`],
  notes: [`__device__ real notes[${MAX_THREADS}];`],
  Pair: [
    'struct Pair { real u, v; };',
    '__device__ inline Pair operator*(Pair p, real s) { return {p.v * s, p.u + s}; }',
  ],
  Body: [
    'struct Body {',
    '  real mass; int tag; Pair at; real history[2];',
    '  __device__ real energy() const { return 0.25 * tag * mass * sin(at.u); }',
    '  __device__ void push(real f) { history[tag & 1] = at.u; at.u = 0.5 * at.v + f * cos(mass); tag ^= 1; }',
    '};',
  ],
  real3: [
    '__device__ inline real3 operator*(real3 p, real s) { return make_real3(p.x * s, p.y * s, p.z * s); }',
    '__device__ inline real3 operator-(const real3& p, const real3& q) { return {p.x - q.x, p.y - q.y, p.z - q.z}; }',
    '__device__ inline void operator+=(real3& p, const real3& q) { p.x += q.y; p.y += q.x; p.z += q.z; }',
    '__device__ inline real dot(real3 p, real3 q) { return p.x * q.x + p.y * q.y + p.z * q.z; }',
  ],
  Series: [
    'template <class T, int N> class Series {',
    '  T terms[N];',
    ' public:',
    '  __device__ Series(T first, T step) { for (int k = 0; k < N; k++) terms[k] = first + 0.25 * k * step; }',
    '  __device__ T& operator[](int k) { return terms[k]; }',
    '  __device__ T* begin() { return terms; }',
    '  __device__ T* end() { return terms + N; }',
    '  template <class F> __device__ void map(F f) { for (T& each : *this) each = f(each); }',
    '  __device__ T operator()(T at) const {',
    '    T sum = terms[0];',
    '    if constexpr (N > 1) for (int k = 1; k < N; k++) sum = 0.5 * sum * at + terms[k];',
    '    return sum;',
    '  }',
    '};',
  ],
};
