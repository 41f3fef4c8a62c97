#pragma once

namespace host {
namespace fft {
// A batch of transforms of contiguous arrays. cuFFT cannot say what a plan is for.
struct Geometry {
  std::vector<int> sizes;
  int batch;
  bool is_foreign;  // It may run on any stream.
  bool is_confirmed = false;  // In the present call.
  size_t count() const { return std::accumulate(sizes.begin(), sizes.end(), size_t(batch), std::multiplies<size_t>()); }
  size_t half_count() const { return count() / sizes.back() * (sizes.back() / 2 + 1); }
};
inline KERNGRAD_PER_THREAD std::map<cufftHandle, Geometry> geometries;
}  // namespace fft

// Tells the companions the sizes of a plan that was made outside the differentiated function.
inline void describe_plan(cufftHandle plan, std::vector<int> sizes, int batch = 1) { fft::geometries[plan] = {sizes, batch, true}; }

namespace fft {
inline void must(cufftResult status) {
  if (status != CUFFT_SUCCESS) fail("a call of cuFFT failed, with status " + std::to_string(int(status)));
}

inline void doubt(cufftHandle plan) {
  if (const auto found = geometries.find(plan); found != geometries.end()) found->second.is_confirmed = false;
}

inline cufftResult plan_many(cufftHandle* plan, int rank, int* sizes, int* in_layout, int in_step, int in_distance, int* out_layout,
                             int out_step, int out_distance, cufftType type, int batch) {
  if (in_layout || out_layout) fail("cufftPlanMany is supported only for contiguous arrays, with null for both layouts");
  must(cufftPlanMany(plan, rank, sizes, in_layout, in_step, in_distance, out_layout, out_step, out_distance, type, batch));
  geometries[*plan] = {{sizes, sizes + rank}, batch, false, true};
  record->cleanups.push_back([handle = *plan] { doubt(handle); });
  return CUFFT_SUCCESS;
}
inline cufftResult plan(cufftHandle* result, std::vector<int> sizes, cufftType type, int batch = 1) {
  return plan_many(result, int(sizes.size()), sizes.data(), nullptr, 1, 0, nullptr, 1, 0, type, batch);
}
inline cufftResult plan_1d(cufftHandle* result, int n, cufftType type, int batch) { return plan(result, {n}, type, batch); }
inline cufftResult plan_2d(cufftHandle* result, int nx, int ny, cufftType type) { return plan(result, {nx, ny}, type); }
inline cufftResult plan_3d(cufftHandle* result, int nx, int ny, int nz, cufftType type) { return plan(result, {nx, ny, nz}, type); }
inline cufftResult set_stream(cufftHandle, cudaStream_t) { return CUFFT_SUCCESS; }

// A replay still needs it. An adjoint leaves the caller's plan as it found it.
inline cufftResult destroy(cufftHandle plan) {
  const auto found = geometries.find(plan);
  if (!record->is_reverse || (found != geometries.end() && !found->second.is_foreign))
    record->cleanups.push_back([plan] { geometries.erase(plan), cufftDestroy(plan); });
  return CUFFT_SUCCESS;
}

inline Geometry geometry_of(cufftHandle plan) {
  const auto found = geometries.find(plan);
  if (found != geometries.end()) return found->second;
  fail("the sizes of a cuFFT plan are not known. Give them with kerngrad::host::describe_plan(plan, {nx, ny}, batch).");
}

template <class T> using Complex = std::conditional_t<sizeof(T) == 4, cufftComplex, cufftDoubleComplex>;

// A complex transform of that geometry, in place.
template <class T> void transform(Geometry geometry, T* data, int direction) {
  static KERNGRAD_PER_THREAD std::map<std::pair<std::vector<int>, int>, cufftHandle> plans;
  const auto key = std::make_pair(geometry.sizes, geometry.batch);
  if (!plans.count(key)) {
    cufftHandle made;
    must(cufftPlanMany(&made, int(geometry.sizes.size()), geometry.sizes.data(), nullptr, 1, 0, nullptr, 1, 0,
                       sizeof(T) == 4 ? CUFFT_C2C : CUFFT_Z2Z, geometry.batch));
    plans[key] = made;
    record->cleanups.push_back([key] { cufftDestroy(plans[key]), plans.erase(key); });
  }
  if constexpr (sizeof(T) == 4) must(cufftExecC2C(plans[key], (Complex<T>*)data, (Complex<T>*)data, direction));
  else must(cufftExecZ2Z(plans[key], (Complex<T>*)data, (Complex<T>*)data, direction));
}

// How an array stands for a whole complex one: as it is, by its real parts, or by the first half of each row.
enum Form { complex, real, half };

// Fills the whole array from the adjoint of one in this form, or adds the whole one to such an adjoint.
template <class T>
__global__ void convert(Form form, bool is_adding, size_t count, int length, T* whole, T* array) {
  KERNGRAD_EACH(i, count) {
    const int k = i % length;
    const size_t at = form == real ? i : 2 * (form == half ? i / length * (length / 2 + 1) + k : i);
    const int parts = form == real ? 1 : form == half && 2 * k > length ? 0 : 2;
    // An element of a half that is read stands for its conjugate too.
    const T weight = form == half && k > 0 && 2 * k < length ? 2 : 1;
    for (int part = 0; part < 2; part++) {
      if (!is_adding) whole[2 * i + part] = part < parts ? array[at + part] : T(0);
      else if (part < parts) array[at + part] += weight * whole[2 * i + part];
    }
  }
}

// A handle may have been given to another plan since its sizes were noted. So the plan transforms an impulse, which must give
// the wave that those sizes say, and nothing after it.
template <class T, class Apply>
void confirm(const Geometry& geometry, Form from, const T* in, Form to, const T* out, Apply apply) {
  if (!record->find(in) || !record->find(out)) fail("a transform's arrays are not in device memory");
  const size_t in_bytes = length_from((const char*)in), out_bytes = length_from((const char*)out);
  record->checkpoints.make_room(Pool::cost(in_bytes) + Pool::cost(out_bytes));
  const Snapshot source(record->pool, in_bytes), target(record->pool, out_bytes);
  const std::vector<int>& sizes = geometry.sizes;
  const auto length = [&](Form form, size_t axis) { return size_t(form == half && axis + 1 == sizes.size() ? sizes[axis] / 2 + 1 : sizes[axis]); };
  const int in_width = from == real ? 1 : 2, out_width = to == real ? 1 : 2;
  const bool is_wave = sizes.back() > 2;
  size_t impulse = geometry.batch - 1, count = 1;
  for (size_t axis = 0; axis < sizes.size(); axis++) impulse = impulse * length(from, axis) + (is_wave && sizes[axis] > 1), count *= length(to, axis);
  const size_t end = geometry.batch * count * out_width;
  bool agrees = (impulse + 1) * in_width * sizeof(T) <= in_bytes && end * sizeof(T) <= out_bytes;
  if (agrees) {
    const T one = 1;
    clear(source.data, in_bytes), upload((T*)source.data + impulse * in_width, &one, sizeof one);
    check(cudaMemsetAsync(target.data, 0xff, out_bytes, 0), "cudaMemset");
    apply((T*)source.data, (T*)target.data);
    agrees = (end + 1) * sizeof(T) > out_bytes || std::isnan(download((T*)target.data + end));
  }
  for (size_t sample = 0; agrees && sample < 8; sample++) {
    const size_t index = sample == 0 ? count - 1 : sample * 2654435761u % count;
    double turns = 0;
    for (size_t axis = sizes.size(), rest = index; is_wave && axis-- > 0; rest /= length(to, axis)) turns += double(rest % length(to, axis)) / sizes[axis];
    const double expected = (from == half && is_wave ? 2 : 1) * std::cos(8 * std::atan(1.0) * turns);
    agrees = std::fabs(download((T*)target.data + end - (count - index) * out_width) - expected) < 1e-3;
  }
  if (!agrees) fail("a cuFFT plan does not have the sizes that were given for it. Call kerngrad::host::describe_plan for each new plan.");
}

template <class T, class Execute>
cufftResult perform(cufftHandle plan, Form from, T* in, Form to, T* out, int direction, Execute execute) {
  const Geometry geometry = geometry_of(plan);
  if (in == out && from != to) fail("a real transform in place is not supported. Give it another array for its output.");
  const auto bytes_of = [=](Form form) { return sizeof(T) * (form == real ? 1 : 2) * (form == half ? geometry.half_count() : geometry.count()); };
  T* whole = from == half || record->is_reverse ? (T*)record->scratch(bytes_of(complex)) : nullptr;
  const auto apply = [=](T* source, T* target) {
    // cuFFT may overwrite the input of a complex-to-real transform.
    if (from == half) check(cudaMemcpyAsync(whole, source, bytes_of(half), cudaMemcpyDeviceToDevice, 0), "a copy");
    if (geometry.is_foreign) cudaDeviceSynchronize();
    must(execute(from == half ? whole : source, target));
    if (geometry.is_foreign) cudaDeviceSynchronize();
  };
  if (!std::exchange(geometries[plan].is_confirmed, true)) {
    record->cleanups.push_back([plan] { doubt(plan); });
    confirm(geometry, from, in, to, out, [&](T* source, T* target) { cudaDeviceSynchronize(), must(execute(source, target)), cudaDeviceSynchronize(); });
  }
  const bool varies = is_varied(in);
  const Action primal = [=] { apply(in, out); };
  const Action tangent = [=] { varies ? apply(shadow(in), shadow(out)) : clear(shadow(out), bytes_of(to)), primal(); };
  const Action adjoint = [=] {
    const size_t count = geometry.count();
    if (varies) run("a transform's adjoint", convert<T>, shape_for(count), to, false, count, geometry.sizes.back(), whole, shadow(out));
    clear(shadow(out), bytes_of(to));
    if (!varies) return;
    transform(geometry, whole, -direction);
    run("a transform's adjoint", convert<T>, shape_for(count), from, true, count, geometry.sizes.back(), whole, shadow(in));
  };
  record->perform("a transform", {input("its input", in), target(out, bytes_of(to))}, {primal, tangent, adjoint, false, true});
  return CUFFT_SUCCESS;
}

#define KERNGRAD_TRANSFORMS(T, both, to_half, from_half)                                                               \
  inline cufftResult both(cufftHandle plan, Complex<T>* in, Complex<T>* out, int direction) {                          \
    return perform(plan, complex, (T*)in, complex, (T*)out, direction,                                                 \
                   [=](T* a, T* b) { return cufftExec##both(plan, (Complex<T>*)a, (Complex<T>*)b, direction); });      \
  }                                                                                                                    \
  inline cufftResult to_half(cufftHandle plan, T* in, Complex<T>* out) {                                               \
    return perform(plan, real, in, half, (T*)out, CUFFT_FORWARD,                                                       \
                   [=](T* a, T* b) { return cufftExec##to_half(plan, a, (Complex<T>*)b); });                           \
  }                                                                                                                    \
  inline cufftResult from_half(cufftHandle plan, Complex<T>* in, T* out) {                                             \
    return perform(plan, half, (T*)in, real, out, CUFFT_INVERSE,                                                       \
                   [=](T* a, T* b) { return cufftExec##from_half(plan, (Complex<T>*)a, b); });                         \
  }
KERNGRAD_TRANSFORMS(float, C2C, R2C, C2R)
KERNGRAD_TRANSFORMS(double, Z2Z, D2Z, Z2D)
#undef KERNGRAD_TRANSFORMS
}  // namespace fft
}  // namespace host
