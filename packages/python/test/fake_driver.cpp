// A driver whose memory is the host's, and which only says what it would launch. cuda.h holds it to the real prototypes.
#include <cuda.h>
#include <string.h>

#include <string>

static std::string calls, image;
static CUcontext current;
static int allowed_bytes = 16;
static const CUcontext primary = (CUcontext)0x10;

extern "C" const char* calls_so_far() { return calls.c_str(); }

static CUresult in_context() { return current == primary ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT; }
static CUresult find(const char* name) {
  return image.find(std::string(name) + '\0') == image.npos ? CUDA_ERROR_NOT_FOUND : in_context();
}

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult, const char** text) { return *text = "the fake says no", CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int number) { return *device = number, CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 8 : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 6 : -1;
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) { return *context = primary, CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext* context) { return *context = current, current = nullptr, CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext* context) { return *context = current, CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }

CUresult cuModuleLoadData(CUmodule*, const void* cubin) {
  // The names come before the ELF file's table of sections.
  image.assign((const char*)cubin, ((const size_t*)cubin)[5]);
  return in_context();
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  return *function = (CUfunction)strdup(name), find(name);
}
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t*, CUmodule, const char* name) {
  return *address = (CUdeviceptr)calloc(1, 256), find(name);
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) {
  return *value = allowed_bytes, which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int value) {
  return value > 1000 ? CUDA_ERROR_INVALID_VALUE : (allowed_bytes = value, CUDA_SUCCESS);
}
CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                        unsigned bytes, CUstream stream, void** arguments, void**) {
  calls += (char*)function;
  for (size_t each : {size_t(threads), size_t(bytes), size_t(stream), size_t(*(unsigned*)arguments[0])})
    calls += " " + std::to_string(each);
  calls += "\n";
  return int(bytes) > allowed_bytes ? CUDA_ERROR_INVALID_VALUE : in_context();
}
CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                                   unsigned bytes, CUstream stream, void** arguments) {
  calls += "cooperative ";
  return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, bytes, stream, arguments, nullptr);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream) {
  return memset((void*)to, byte, bytes), in_context();
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
  return memcpy((void*)to, (void*)from, bytes), in_context();
}
CUresult cuStreamSynchronize(CUstream) { return in_context(); }
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus* status) {
  return *status = CU_STREAM_CAPTURE_STATUS_NONE, in_context();
}
