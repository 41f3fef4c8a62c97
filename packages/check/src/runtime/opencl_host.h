// Answers the launches of opencl.ts, which declares Argument. The first word on its command line is cpu, gpu or any.
#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Bytes { char* data; size_t size; };
struct Buffer { uint64_t wanted, refilled; Bytes contents; cl_mem memory; };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_int status;

static const char* reason_for(cl_int error) {
  switch (error) {
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE: return ": the device has no blocks of this size";
    case CL_INVALID_BUFFER_SIZE:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return ": an array is too large for the device";
    case CL_OUT_OF_RESOURCES: return ": the kernel needs more than the device has, or reads out of bounds";
    default: return "";
  }
}

static void must(cl_int error, const char* call) {
  if (error == CL_SUCCESS) return;
  fprintf(stderr, "%.*s gives error %d%s\n", int(strcspn(call, "(")), call, error, reason_for(error));
  _Exit(3);
}
#define MUST(call) must(call, #call)

static void receive(void* to, size_t bytes) {
  if (fread(to, 1, bytes, stdin) != bytes) _Exit(0);
}
static uint64_t next() {
  uint64_t word;
  return receive(&word, sizeof word), word;
}
// A zero follows them, so that they can serve as a string.
static Bytes next_bytes() {
  const size_t size = next();
  char* data = (char*)calloc(size + 1, 1);
  if (!data) must(CL_OUT_OF_HOST_MEMORY, "calloc");
  return receive(data, size), Bytes{data, size};
}

static bool find_device(cl_device_type type) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  if (clGetPlatformIDs(16, platforms, &count) != CL_SUCCESS) return false;
  for (cl_uint i = 0; i < count && i < 16; i++)
    if (clGetDeviceIDs(platforms[i], type, 1, &device, nullptr) == CL_SUCCESS) return true;
  return false;
}

// Keeps the last program, since launches mostly come in runs of one.
static void build(Bytes source) {
  static Bytes built;
  if (program && !strcmp(source.data, built.data)) return free(source.data);
  if (program) clReleaseProgram(program), free(built.data);
  built = source;
  program = clCreateProgramWithSource(context, 1, (const char**)&source.data, nullptr, &status);
  must(status, "clCreateProgramWithSource");
  status = clBuildProgram(program, 1, &device, "-cl-std=CL1.2", nullptr, nullptr);
  static char log[1 << 20];
  if (status != CL_SUCCESS) clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
  if (const char* error = status != CL_SUCCESS ? strstr(log, "error") : nullptr)
    fprintf(stderr, "%.*s\n", int(strcspn(error, "\n")), error);
  must(status, "clBuildProgram");
}

static void set_argument(cl_kernel kernel, cl_uint index, const Buffer* buffers) {
  const uint64_t kind = next();
  if (kind == Argument::value) {
    const Bytes value = next_bytes();
    MUST(clSetKernelArg(kernel, index, value.size, value.data));
    free(value.data);
  } else if (kind == Argument::shared) {
    MUST(clSetKernelArg(kernel, index, next(), nullptr));
  } else {
    MUST(clSetKernelArg(kernel, index, sizeof(cl_mem), kind == Argument::null ? nullptr : &buffers[next()].memory));
  }
}

static double run(cl_kernel kernel, const size_t* threads, const size_t* block) {
  cl_event event;
  cl_ulong start, end;
  MUST(clEnqueueNDRangeKernel(queue, kernel, 3, nullptr, threads, block, 0, nullptr, &event));
  MUST(clWaitForEvents(1, &event));
  MUST(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr));
  MUST(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
  return clReleaseEvent(event), 1e-6 * double(end - start);
}

// As for CUDA, a GPU reads more than any cache holds. A timed launch then neither finds its inputs there nor pays to write a refill back.
static void empty_cache() {
  static const char* source =
      "__kernel void empty_cache(__global int4* zeros) { if (any(zeros[get_global_id(0)] != 0)) zeros[get_global_id(0)].x = 0; }";
  static const size_t bytes = 256 << 20, threads = bytes / sizeof(cl_int4);
  static cl_kernel kernel;
  cl_device_type type;
  MUST(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr));
  if (type & CL_DEVICE_TYPE_CPU) return;
  if (!kernel) {
    const cl_program own = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    MUST(clBuildProgram(own, 1, &device, "", nullptr, nullptr));
    kernel = clCreateKernel(own, "empty_cache", nullptr);
    const cl_mem zeros = clCreateBuffer(context, 0, bytes, nullptr, nullptr);
    MUST(clEnqueueFillBuffer(queue, zeros, "", 1, 0, bytes, 0, nullptr, nullptr));
    MUST(clSetKernelArg(kernel, 0, sizeof zeros, &zeros));
  }
  MUST(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &threads, nullptr, 0, nullptr, nullptr));
}

static void serve_launch(FILE* replies) {
  build(next_bytes());
  const Bytes name = next_bytes();
  const cl_kernel kernel = clCreateKernel(program, name.data, &status);
  must(status, "clCreateKernel");
  size_t threads[3], block[3];
  for (size_t& blocks : threads) blocks = next();
  for (int axis = 0; axis < 3; axis++) threads[axis] *= block[axis] = next();
  const uint64_t repeats = next(), count = next();
  Buffer* const buffers = new Buffer[count];
  for (Buffer* b = buffers; b < buffers + count; b++) {
    *b = Buffer{next(), next(), next_bytes()};
    b->memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, b->contents.size, b->contents.data, &status);
    must(status, "clCreateBuffer");
  }
  for (uint64_t i = 0, arguments = next(); i < arguments; i++) set_argument(kernel, i, buffers);

  if (repeats == 0) run(kernel, threads, block);
  for (uint64_t i = 0; i < repeats; i++) {
    for (Buffer* b = buffers; b < buffers + count; b++)
      if (b->refilled) MUST(clEnqueueWriteBuffer(queue, b->memory, true, 0, b->contents.size, b->contents.data, 0, nullptr, nullptr));
    empty_cache();
    const double milliseconds = run(kernel, threads, block);
    fwrite(&milliseconds, sizeof milliseconds, 1, replies);
  }

  for (Buffer* b = buffers; b < buffers + count; b++) {
    if (b->wanted) {
      MUST(clEnqueueReadBuffer(queue, b->memory, true, 0, b->contents.size, b->contents.data, 0, nullptr, nullptr));
      fwrite(b->contents.data, 1, b->contents.size, replies);
    }
    clReleaseMemObject(b->memory), free(b->contents.data);
  }
  fflush(replies);
  clReleaseKernel(kernel), free(name.data);
  delete[] buffers;
}

int main(int count, char** words) {
  const bool found = !strcmp(words[1], "cpu") ? find_device(CL_DEVICE_TYPE_CPU)
                     : find_device(CL_DEVICE_TYPE_GPU) || (!strcmp(words[1], "any") && find_device(CL_DEVICE_TYPE_ALL));
  if (!found) return 1;
  if (count > 2) {
    char name[1024];
    MUST(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr));
    return printf("%s (OpenCL)\n", name), 0;
  }
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  must(status, "clCreateContext");
  queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  must(status, "clCreateCommandQueue");
  for (FILE* replies = fdopen(3, "wb");;) serve_launch(replies);
}
