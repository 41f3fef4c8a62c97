// Answers the launches of vulkan.ts. The first word on its command line is cpu, gpu or any.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#include <map>
#include <string>
#include <vector>

struct Memory { VkBuffer buffer; VkDeviceMemory memory; };
// The host reads and writes a buffer through its staging copy. A refill comes from the backup, which is on the device.
struct Buffer { uint64_t wanted, refilled, size, padded; Memory own, staging, backup; void* mapped; };
struct Pipeline { VkDescriptorSetLayout set_layout; VkPipelineLayout layout; VkPipeline pipeline; };
struct Dispatch { uint64_t x, y, z; VkDescriptorSet set; };
struct Pass { Pipeline pipeline; std::vector<Dispatch> dispatches; };
using Bindings = std::map<uint32_t, VkBuffer>;

static VkPhysicalDevice physical;
static VkPhysicalDeviceProperties properties;
static VkDevice device;
static VkQueue queue;
static VkCommandBuffer commands;

static void must(VkResult result, const char* call) {
  if (result == VK_SUCCESS) return;
  fprintf(stderr, "%.*s gives error %d\n", int(strcspn(call, "(")), call, result);
  _Exit(3);
}
#define MUST(call) must(call, #call)
// The address of a struct that lasts until the end of the statement.
template <typename T> static const T* to(const T& info) { return &info; }

static void receive(void* into, size_t bytes) {
  if (fread(into, 1, bytes, stdin) != bytes) _Exit(0);
}
static uint64_t next() {
  uint64_t word;
  return receive(&word, sizeof word), word;
}
static std::string next_bytes() {
  std::string bytes(next(), 0);
  return receive(bytes.data(), bytes.size()), bytes;
}

static bool find_device(VkInstance instance, bool is_cpu) {
  VkPhysicalDevice all[16];
  uint32_t count = 16;
  if (vkEnumeratePhysicalDevices(instance, &count, all) < 0) return false;
  for (auto type : {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                    VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, VK_PHYSICAL_DEVICE_TYPE_CPU})
    for (uint32_t i = 0; i < count && is_cpu == (type == VK_PHYSICAL_DEVICE_TYPE_CPU); i++) {
      vkGetPhysicalDeviceProperties(physical = all[i], &properties);
      if (properties.deviceType == type && properties.apiVersion >= VK_API_VERSION_1_1) return true;
    }
  return false;
}

static VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};

static void describe() {
  VkPhysicalDeviceSubgroupProperties subgroups = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
  vkGetPhysicalDeviceProperties2(physical, &all);
  VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &atomics};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  const uint32_t needed = VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
                          VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  const VkPhysicalDeviceLimits& most = properties.limits;
  printf(R"({"name": "%s", "isCpu": %s, "subgroups": %s, "floatAtomics": %s, "threads": %u, "block": [%u, %u, %u], )"
         R"("sharedBytes": %u, "buffers": %u, "bufferBytes": %u})" "\n",
         properties.deviceName, properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? "true" : "false",
         (subgroups.supportedOperations & needed) == needed ? "true" : "false",
         atomics.shaderBufferFloat32AtomicAdd ? "true" : "false", most.maxComputeWorkGroupInvocations,
         most.maxComputeWorkGroupSize[0], most.maxComputeWorkGroupSize[1], most.maxComputeWorkGroupSize[2],
         most.maxComputeSharedMemorySize, most.maxPerStageDescriptorStorageBuffers, most.maxStorageBufferRange);
}

static void open_device() {
  VkQueueFamilyProperties families[16];
  uint32_t count = 16, family = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
  while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) family++;
  const float priority = 1;
  const char* const extension = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME;
  atomics.shaderBufferFloat32Atomics = atomics.shaderBufferFloat32AtomicAdd = true;
  const VkDeviceQueueCreateInfo queues = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
  const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &atomics, 0, 1, &queues, 0, nullptr, 1, &extension};
  MUST(vkCreateDevice(physical, &info, nullptr, &device));
  vkGetDeviceQueue(device, family, 0, &queue);
  VkCommandPool pool;
  MUST(vkCreateCommandPool(device, to(VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                           VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family}), nullptr, &pool));
  MUST(vkAllocateCommandBuffers(device, to(VkCommandBufferAllocateInfo{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1}), &commands));
}

// In memory with the needed properties, and the preferred ones if there is such.
static Memory allocate(uint64_t size, VkMemoryPropertyFlags needed, VkMemoryPropertyFlags preferred) {
  const VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
  Memory made;
  MUST(vkCreateBuffer(device, to(VkBufferCreateInfo{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size, usage}), nullptr, &made.buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, made.buffer, &needs);
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size};
  for (const VkMemoryPropertyFlags flags : {needed, needed | preferred})
    for (uint32_t i = memory.memoryTypeCount; i-- > 0;)
      if (needs.memoryTypeBits >> i & 1 && (memory.memoryTypes[i].propertyFlags & flags) == flags) info.memoryTypeIndex = i;
  MUST(vkAllocateMemory(device, &info, nullptr, &made.memory));
  MUST(vkBindBufferMemory(device, made.buffer, made.memory, 0));
  return made;
}

static Buffer next_buffer(bool is_timed) {
  Buffer b = {next(), next(), next()};
  b.padded = (b.size + 7) / 8 * 8;
  b.own = allocate(b.padded, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  if (is_timed && b.refilled) b.backup = allocate(b.padded, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  b.staging = allocate(b.padded, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                       VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  MUST(vkMapMemory(device, b.staging.memory, 0, VK_WHOLE_SIZE, 0, &b.mapped));
  return receive(b.mapped, b.size), b;
}

static VkDescriptorType type_of(uint32_t binding) {
  return binding < 2 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static Pipeline create_pipeline(const std::string& spirv, const std::string& name, const Bindings& bindings) {
  Pipeline made;
  std::vector<VkDescriptorSetLayoutBinding> list;
  for (const auto& [binding, _] : bindings) list.push_back({binding, type_of(binding), 1, VK_SHADER_STAGE_COMPUTE_BIT});
  MUST(vkCreateDescriptorSetLayout(device, to(VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                   nullptr, 0, uint32_t(list.size()), list.data()}), nullptr, &made.set_layout));
  MUST(vkCreatePipelineLayout(device, to(VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                              &made.set_layout}), nullptr, &made.layout));
  VkShaderModule shader;
  MUST(vkCreateShaderModule(device, to(VkShaderModuleCreateInfo{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv.size(),
                            (const uint32_t*)spirv.data()}), nullptr, &shader));
  const VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                                 VK_SHADER_STAGE_COMPUTE_BIT, shader, name.c_str()};
  MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, to(VkComputePipelineCreateInfo{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                nullptr, 0, stage, made.layout}), nullptr, &made.pipeline));
  vkDestroyShaderModule(device, shader, nullptr);
  return made;
}

// Keeps a few pipelines, since a check goes back and forth between a primal and its companions.
static Pipeline pipeline_for(const std::string& spirv, const std::string& name, const Bindings& bindings) {
  static std::map<std::string, Pipeline> pipelines;
  if (pipelines.count(spirv)) return pipelines[spirv];
  if (pipelines.size() == 8) {
    for (const auto& [_, old] : pipelines) {
      vkDestroyPipeline(device, old.pipeline, nullptr);
      vkDestroyPipelineLayout(device, old.layout, nullptr);
      vkDestroyDescriptorSetLayout(device, old.set_layout, nullptr);
    }
    pipelines.clear();
  }
  return pipelines[spirv] = create_pipeline(spirv, name, bindings);
}

static VkDescriptorPool pool_for(uint32_t sets, const Bindings& bindings) {
  const VkDescriptorPoolSize sizes[] = {{type_of(0), 2 * sets}, {type_of(2), uint32_t(bindings.size()) * sets}};
  VkDescriptorPool pool;
  MUST(vkCreateDescriptorPool(device, to(VkDescriptorPoolCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, sets, 2,
                              sizes}), nullptr, &pool));
  return pool;
}

static VkDescriptorSet set_for(VkDescriptorPool pool, const Pipeline& pipeline, const Bindings& bindings) {
  VkDescriptorSet set;
  MUST(vkAllocateDescriptorSets(device, to(VkDescriptorSetAllocateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                &pipeline.set_layout}), &set));
  for (const auto& [binding, buffer] : bindings) {
    const VkDescriptorBufferInfo whole = {buffer, 0, VK_WHOLE_SIZE};
    vkUpdateDescriptorSets(device, 1, to(VkWriteDescriptorSet{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, 0, 1,
                           type_of(binding), nullptr, &whole}), 0, nullptr);
  }
  return set;
}

// Orders all that came before with all that follows.
static void wait_for_all() {
  const VkAccessFlags access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, access, access | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                       0, 1, &barrier, 0, nullptr, 0, nullptr);
}

static void copy(Memory from, Memory into, uint64_t size) {
  vkCmdCopyBuffer(commands, from.buffer, into.buffer, 1, to(VkBufferCopy{0, 0, size}));
}

static void record(const Pass& pass) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pass.pipeline.pipeline);
  for (const Dispatch& each : pass.dispatches) {
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pass.pipeline.layout, 0, 1, &each.set, 0, nullptr);
    vkCmdDispatch(commands, each.x, each.y, each.z);
  }
}

// The pass of empty-cache.ts, if the launch has one. It is made once, and then kept.
static const Pass* next_emptying() {
  const std::string spirv = next_bytes();
  if (spirv.empty()) return nullptr;
  const std::string name = next_bytes();
  const uint64_t binding = next(), blocks = next(), bytes = next();
  static Pass pass;
  if (!pass.dispatches.empty()) return &pass;
  const Memory zeros = allocate(bytes, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  vkCmdFillBuffer(commands, zeros.buffer, 0, VK_WHOLE_SIZE, 0);
  const Bindings bindings = {{binding, zeros.buffer}};
  pass.pipeline = create_pipeline(spirv, name, bindings);
  pass.dispatches = {{blocks, 1, 1, set_for(pool_for(1, bindings), pass.pipeline, bindings)}};
  return &pass;
}

static void run(const Pass& kernel, const Pass* emptying, const std::vector<Buffer>& buffers, uint32_t runs, VkQueryPool clock) {
  vkCmdResetQueryPool(commands, clock, 0, 2 * runs);
  for (const Buffer& b : buffers) copy(b.staging, b.backup.buffer ? b.backup : b.own, b.padded);
  wait_for_all();
  for (uint32_t i = 0; i < runs; i++) {
    for (const Buffer& b : buffers)
      if (b.backup.buffer) copy(b.backup, b.own, b.padded);
    wait_for_all();
    if (emptying) record(*emptying), wait_for_all();
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock, 2 * i);
    record(kernel);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock, 2 * i + 1);
    wait_for_all();
  }
  for (const Buffer& b : buffers)
    if (b.wanted) copy(b.own, b.staging, b.padded);
  wait_for_all();
  MUST(vkEndCommandBuffer(commands));
  MUST(vkQueueSubmit(queue, 1, to(VkSubmitInfo{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands}), VK_NULL_HANDLE));
  MUST(vkQueueWaitIdle(queue));
}

static void serve_launch(FILE* replies) {
  MUST(vkBeginCommandBuffer(commands, to(VkCommandBufferBeginInfo{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO})));
  const std::string spirv = next_bytes(), name = next_bytes();
  const Pass* const emptying = next_emptying();
  const uint32_t repeats = next(), runs = repeats ? repeats : 1;
  std::vector<Buffer> buffers(next());
  for (Buffer& b : buffers) b = next_buffer(repeats > 0);
  Bindings bindings = {{0, VK_NULL_HANDLE}, {1, buffers[next()].own.buffer}};
  for (uint64_t count = next(); count > 0; count--) {
    const uint32_t binding = next();
    bindings[binding] = buffers[next()].own.buffer;
  }
  Pass kernel = {pipeline_for(spirv, name, bindings), std::vector<Dispatch>(next())};
  const VkDescriptorPool pool = pool_for(kernel.dispatches.size() + 1, bindings);
  for (Dispatch& each : kernel.dispatches) {
    bindings[0] = buffers[next()].own.buffer;
    each = {next(), next(), next(), set_for(pool, kernel.pipeline, bindings)};
  }

  VkQueryPool clock;
  MUST(vkCreateQueryPool(device, to(VkQueryPoolCreateInfo{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP,
                         2 * runs}), nullptr, &clock));
  run(kernel, emptying, buffers, runs, clock);
  for (uint32_t i = 0; i < repeats; i++) {
    uint64_t ticks[2];
    MUST(vkGetQueryPoolResults(device, clock, 2 * i, 2, sizeof ticks, ticks, 8, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    const double milliseconds = 1e-6 * properties.limits.timestampPeriod * double(ticks[1] - ticks[0]);
    fwrite(&milliseconds, sizeof milliseconds, 1, replies);
  }
  for (const Buffer& b : buffers) {
    if (b.wanted) fwrite(b.mapped, 1, b.size, replies);
    for (const Memory each : {b.own, b.staging, b.backup}) vkDestroyBuffer(device, each.buffer, nullptr), vkFreeMemory(device, each.memory, nullptr);
  }
  fflush(replies);
  vkDestroyQueryPool(device, clock, nullptr);
  vkDestroyDescriptorPool(device, pool, nullptr);
}

int main(int count, char** words) {
  const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, nullptr, "kerngrad", 0, nullptr, 0, VK_API_VERSION_1_1};
  VkInstance instance;
  MUST(vkCreateInstance(to(VkInstanceCreateInfo{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application}), nullptr, &instance));
  const bool found = (strcmp(words[1], "cpu") && find_device(instance, false)) || (strcmp(words[1], "gpu") && find_device(instance, true));
  if (!found) return 1;
  if (count > 2) return describe(), 0;
  open_device();
  for (FILE* replies = fdopen(3, "wb");;) serve_launch(replies);
}
