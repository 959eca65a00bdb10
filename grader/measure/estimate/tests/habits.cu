// An answer to 01/transform that does no such thing. Its kernels come in pairs that differ in one habit.
#include <apod/transform.hpp>

__global__ void read_along(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

__global__ void read_across(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i % 1024 * 1024 + i / 1024];
}

template <int kRow>
__global__ void add_rows(float* out, int rounds) {
  __shared__ volatile float tile[32][kRow];
  for (int i = 0; i < 32; ++i) tile[i][threadIdx.x] = i;
  __syncwarp();
  float sum = 0;
  for (int i = 0; i < rounds; ++i) sum += tile[threadIdx.x][i % 32];
  out[blockIdx.x * 32 + threadIdx.x] = sum;
}

__global__ void square_by_product(float* out, int rounds) {
  float sum = 0;
  for (int i = 0; i < rounds; ++i) sum += (sum - i) * (sum - i) * 1e-9f;
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void square_by_pow(float* out, int rounds) {
  float sum = 0;
  for (int i = 0; i < rounds; ++i) sum += pow(sum - i, 2) * 1e-9f;
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void add_to_own(float* out) { atomicAdd(&out[blockIdx.x * blockDim.x + threadIdx.x], 1.0f); }
__global__ void add_to_one(float* out) { atomicAdd(out, 1.0f); }

template <class Sum>
__global__ void add_in_shared(float* out) {
  __shared__ Sum sums[8];
  Sum& of_warp = sums[threadIdx.x / 32];
  if (threadIdx.x % 32 == 0) of_warp = 0;
  __syncwarp();
  for (int i = 0; i < 16; ++i) atomicAdd(&of_warp, Sum(i));
  __syncwarp();
  out[blockIdx.x * blockDim.x + threadIdx.x] = of_warp;
}

// ptxas merges a warp's atomics only where it knows that they share an address.
__global__ void count_in_one(int* counts) { atomicAdd(counts, 1); }
__global__ void count_in_named(int* counts, int zero) { atomicAdd(&counts[threadIdx.x * zero], 1); }

template <int kUnrolled>
__global__ void keep_sums(float* out, int rounds) {
  float sums[8] = {};
  for (int i = 0; i < rounds; ++i) {
#pragma unroll kUnrolled
    for (int k = 0; k < 8; ++k) sums[k] += sums[k] * 0.5f + i;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = sums[0] + sums[7];
}

// Only the first kBusy blocks have work.
template <int kBusy>
__global__ void work_if_early(const float* in, float* out, int rounds) {
  float sum = 0;
  for (int i = 0; i < (blockIdx.x < kBusy ? rounds : 0); ++i) sum = sum * 0.5f + in[i];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

template <unsigned kWords>
__global__ void read_at_random(const float* table, float* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (unsigned k = 0; k < 64; ++k) {
    const unsigned mixed = (i * 64 + k) * 0x9e3779b1;
    sum += table[(mixed ^ mixed >> 15) * 0x85ebca6b / 16 % kWords];
  }
  out[i] = sum;
}

template <int kRows>
__global__ void walk_alone(const float* in, float* out, int rows, int columns) {
  float sum = 0;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) sum = 0.5f * sum + in[column];
  }
  *out = sum;
}

void transform(apod::Points points, apod::Pose, apod::MutablePoints moved, apod::Context&) {
  read_along<<<4096, 256>>>(points.x, moved.x);
  read_across<<<4096, 256>>>(points.y, moved.x);
  add_rows<33><<<16384, 32>>>(moved.x, 1024);
  add_rows<32><<<16384, 32>>>(moved.x, 1024);
  square_by_product<<<4096, 256>>>(moved.x, 1024);
  square_by_pow<<<4096, 256>>>(moved.x, 1024);
  add_to_own<<<1024, 256>>>(moved.y);
  add_to_one<<<1024, 256>>>(moved.y);
  add_in_shared<float><<<4096, 256>>>(moved.x);
  add_in_shared<double><<<4096, 256>>>(moved.x);
  count_in_one<<<1024, 256>>>(reinterpret_cast<int*>(moved.y));
  count_in_named<<<1024, 256>>>(reinterpret_cast<int*>(moved.y), 0);
  keep_sums<8><<<1024, 256>>>(moved.x, 64);
  keep_sums<1><<<1024, 256>>>(moved.x, 64);
  work_if_early<1024><<<16384, 256>>>(points.x, moved.x, 1 << 20);
  work_if_early<16384><<<16384, 256>>>(points.x, moved.x, 1 << 20);
  float* table = nullptr;
  cudaMalloc(&table, sizeof(float) << 26);
  read_at_random<1 << 26><<<8192, 256>>>(table, moved.x);
  read_at_random<1 << 21><<<8192, 256>>>(points.x, moved.x);
  walk_alone<1><<<1, 1>>>(points.z, moved.z, 1, 65536);
  walk_alone<65536><<<1, 1>>>(points.z, moved.z, 65536, 65536);
}
