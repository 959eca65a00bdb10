// The card's properties, and errors.
#include "grader/execute/interpreter/runtime/api.hpp"

namespace apod::interpreter {
namespace {

cudaDeviceProp properties() {
  const CardModel& card = recorder().card();
  cudaDeviceProp all{};
  card.name.copy(all.name, sizeof all.name - 1);
  all.major = card.capability / 10;
  all.minor = card.capability % 10;
  all.multiProcessorCount = card.sms;
  all.totalGlobalMem = static_cast<std::size_t>(card.memory_gb * (1 << 30));
  all.l2CacheSize = static_cast<int>(card.l2_mb * (1 << 20));
  all.warpSize = kLanes;
  all.maxThreadsPerBlock = all.maxThreadsDim[0] = all.maxThreadsDim[1] = 1024;
  all.maxThreadsDim[2] = 64;
  all.maxGridSize[0] = INT32_MAX;
  all.maxGridSize[1] = all.maxGridSize[2] = 65535;
  all.maxThreadsPerMultiProcessor = card.threads;
  all.maxBlocksPerMultiProcessor = card.blocks;
  all.regsPerBlock = all.regsPerMultiprocessor = 65536;
  all.totalConstMem = 65536;
  all.sharedMemPerBlock = 48 << 10;
  all.sharedMemPerMultiprocessor = card.shared_kb << 10;
  all.sharedMemPerBlockOptin = all.sharedMemPerMultiprocessor - (card.capability >= 80 ? 1024 : 0);
  all.cooperativeLaunch = all.unifiedAddressing = 1;
  return all;
}

}  // namespace
}  // namespace apod::interpreter

using namespace apod::interpreter;

// Those that change nothing here. Their arguments are never looked at.
#define APOD_SUCCEEDS(name)               \
  int succeeding_##name() __asm__(#name); \
  int succeeding_##name() { return cudaSuccess; }
APOD_SUCCEEDS(__cudaRegisterFatBinaryEnd)
APOD_SUCCEEDS(__cudaUnregisterFatBinary)
APOD_SUCCEEDS(cudaGetLastError)
APOD_SUCCEEDS(cudaPeekAtLastError)
APOD_SUCCEEDS(cudaSetDevice)
APOD_SUCCEEDS(cudaFuncSetAttribute)
APOD_SUCCEEDS(cudaFuncSetCacheConfig)
APOD_SUCCEEDS(cudaDeviceSetCacheConfig)
APOD_SUCCEEDS(cudaDeviceSetLimit)
APOD_SUCCEEDS(cudaEventDestroy)
APOD_SUCCEEDS(cudaGraphDestroy)
APOD_SUCCEEDS(cudaGraphExecDestroy)

extern "C" {

const char* cudaGetErrorString(cudaError_t error) { return error == cudaSuccess ? "no error" : "out of memory"; }
const char* cudaGetErrorName(cudaError_t error) { return cudaGetErrorString(error); }
cudaError_t cudaGetDevice(int* device) {
  return serve([=] { *device = 0; });
}
cudaError_t cudaGetDeviceCount(int* count) {
  return serve([=] { *count = 1; });
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* all, int) {
  return serve([=] { *all = properties(); });
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  const cudaDeviceProp all = properties();
  const std::map<cudaDeviceAttr, int> known{
      {cudaDevAttrComputeCapabilityMajor, all.major},
      {cudaDevAttrComputeCapabilityMinor, all.minor},
      {cudaDevAttrMultiProcessorCount, all.multiProcessorCount},
      {cudaDevAttrL2CacheSize, all.l2CacheSize},
      {cudaDevAttrWarpSize, all.warpSize},
      {cudaDevAttrMaxThreadsPerBlock, all.maxThreadsPerBlock},
      {cudaDevAttrMaxGridDimX, all.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, all.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, all.maxGridSize[2]},
      {cudaDevAttrMaxThreadsPerMultiProcessor, all.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, all.maxBlocksPerMultiProcessor},
      {cudaDevAttrMaxSharedMemoryPerBlock, all.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, all.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, all.sharedMemPerMultiprocessor},
      {cudaDevAttrCooperativeLaunch, all.cooperativeLaunch},
      {cudaDevAttrUnifiedAddressing, all.unifiedAddressing}};
  return serve([&] {
    if (!known.contains(attribute)) throw Unsupported("the device attribute " + std::to_string(attribute));
    *value = known.at(attribute);
  });
}
}  // extern "C"
