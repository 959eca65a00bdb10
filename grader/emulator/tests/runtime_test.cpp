// What the runtime reports of a whole program, beyond the findings that conformance/stream_faults.cu marks.
#include <gmock/gmock.h>

#include "common/base/files.hpp"
#include "grader/emulator/tests/support/conformance.hpp"

namespace apod::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Emulation emulate_text(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder / "program.cu", text);
  return emulate(folder / "program.cu");
}

TEST(Runtime, ARaceBetweenStreamsNamesBothLaunchesAndBothAccesses) {
  const Finding race = emulate(conformance_build("stream_faults.so"), {"read_on_another_stream"}).trace.findings.at(0);
  EXPECT_THAT(race.message,
              AllOf(HasSubstr("`fill` on line " + std::to_string(race.where.line - 1) + " writes byte 124"),
                    HasSubstr("`copy` on line " + std::to_string(race.where.line) + " reads it (line 8)"),
                    HasSubstr("(line 7)")));
}

TEST(Runtime, HabitsThatResembleFaultsPass) {
  const Emulation run = emulate_text(R"(__device__ int asked[64], told[64], *told_address = told;
__global__ void fill(int* cells) { cells[threadIdx.x] = -1; }
__global__ void raise_flags(int* found, int* seen) {
  if (!seen[threadIdx.x / 4]) seen[threadIdx.x / 4] = 1;
  if (threadIdx.x == 9) *found = 1;
  if (*found) seen[32 + threadIdx.x] = 2;
}
__global__ void use_totals(int* totals, int* out) {
  atomicAdd(totals, 1);
  if (threadIdx.x > totals[1]) atomicMax(totals + 1, threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = *totals;
}
int main() {
  int *address, *cells, back[128];
  cudaGetSymbolAddress((void**)&address, asked);
  fill<<<1, 32>>>(address + 32);
  cudaMemcpyFromSymbol(&address, told_address, sizeof address);
  cudaMemset(address, 0, 256);
  cudaMalloc(&cells, sizeof back);
  fill<<<1, 32>>>(cells);
  cudaMemcpy(back, cells, sizeof back, cudaMemcpyDeviceToHost);
  for (volatile int at = 64; at < 128; at = at + 1) back[at] = -1;
  for (volatile int at = 0; at < 128; at = at + 100) printf("%d ", back[at]);
  cudaMemset(cells, 0, sizeof back);
  raise_flags<<<1, 64>>>(address + 9, cells);
  use_totals<<<1, 64>>>(address, cells);
})");
  EXPECT_EQ(run.process.out, "-1 -1 ");
  EXPECT_EQ(run.process.err, "");
}

TEST(Runtime, OnlyOutputThatNobodyWaitsForIsReported) {
  const Emulation run = emulate_text(R"(__global__ void greet() { printf("hello\n"); }
int main() {
  greet<<<1, 1>>>();
  cudaStreamSynchronize(nullptr);
  greet<<<1, 1>>>();
})");
  ASSERT_EQ(run.trace.findings.size(), 1U) << run.process.err;
  EXPECT_EQ(run.trace.findings[0].where.line, 5);
  EXPECT_THAT(run.trace.findings[0].message, HasSubstr("cudaDeviceSynchronize"));
}

TEST(Runtime, AFailedAssertionIsEveryCallsErrorFromTheNextWaitUntilAReset) {
  const Emulation run = emulate_text(R"(__global__ void insist() { assert(threadIdx.x == 0); }
int main() {
  void* memory;
  insist<<<1, 2>>>();
  for (int error : {cudaGetLastError(), cudaDeviceSynchronize(), cudaGetLastError(), cudaMalloc(&memory, 4),
                    cudaDeviceReset(), cudaMalloc(&memory, 4)})
    printf("%d ", error);
})");
  EXPECT_EQ(run.process.out, "0 710 710 710 0 0 ");
  ASSERT_EQ(run.trace.findings.size(), 1U) << run.process.err;
  EXPECT_EQ(run.trace.findings[0].where.line, 1);
}

TEST(Runtime, AnErrorThatEndsTheProgramIsExplained) {
  const auto ending_with = [](const std::string& status) {
    return emulate_text(
        "__global__ void idle() {}\nint main() {\n  idle<<<1, 2048>>>();\n"
        "  if (cudaGetLastError() != cudaSuccess) exit(" +
        status + ");\n}");
  };
  const Emulation failed = ending_with("1");
  ASSERT_EQ(failed.trace.findings.size(), 1U) << failed.process.err;
  EXPECT_EQ(failed.trace.findings[0].where.line, 3);
  EXPECT_THAT(failed.trace.findings[0].message, ::testing::HasSubstr("1,024 threads"));
  EXPECT_TRUE(ending_with("0").trace.findings.empty());
}

TEST(Runtime, TheHostMayWaitForAHostFunctionsSignal) {
  const Emulation run = emulate_text(R"(#include <semaphore.h>
sem_t posted;
bool is_done;
__global__ void fill(int* cell, int value) { *cell = value; }
int main() {
  int* cell;
  cudaMallocHost(&cell, 4);
  sem_init(&posted, 0, 0);
  fill<<<1, 1>>>(cell, 1);
  cudaLaunchHostFunc(0, [](void*) { sem_post(&posted); }, nullptr);
  sem_wait(&posted);
  fill<<<1, 1>>>(cell, *cell + 1);
  cudaLaunchHostFunc(0, [](void*) { is_done = true; }, nullptr);
  while (!is_done) continue;
  printf("%d", *cell);
})");
  EXPECT_EQ(run.process.out, "2");
  EXPECT_EQ(run.process.err, "");
}

TEST(Runtime, ThreadsThatWaitForTheClockDoNotOversleep) {
  const Emulation run = emulate_text(R"(__global__ void wait(int* late) {
  const long long wanted = 1000000 + threadIdx.x % 3 * 500000;
  const long long start = clock64();
  long long waited = 0;
  while (waited < wanted) waited = clock64() - start;
  if (waited > 3 * wanted) atomicAdd(late, 1);
}
int main() {
  int* late;
  cudaMallocManaged(&late, sizeof *late);
  *late = 0;
  wait<<<64, 512>>>(late);
  cudaDeviceSynchronize();
  printf("%d", *late);
})");
  EXPECT_EQ(run.process.out, "0");
}

TEST(Runtime, ALaunchThatNeedsTooManyRegistersIsRefused) {
  if (!find_program("nvcc")) GTEST_SKIP() << "needs nvcc";
  const Emulation run = emulate_text(R"(template <int kSums>
__global__ void sum(double* totals, int steps) {
  double sums[kSums] = {};
  while (steps-- > 0) for (int at = 0; at < kSums; ++at) sums[at] = sums[at] * steps + at;
  for (int at = 0; at < kSums; ++at) atomicAdd(totals + at, sums[at]);
}
int main() {
  double* totals;
  cudaMalloc(&totals, 512);
  cudaMemset(totals, 0, 512);
  sum<4><<<1, 1024>>>(totals, 2);
  sum<48><<<1, 512>>>(totals, 2);
  sum<48><<<1, 1024>>>(totals, 2);
})");
  ASSERT_EQ(run.trace.findings.size(), 1U) << run.process.err;
  EXPECT_EQ(run.trace.findings[0].where.line, 13);
  EXPECT_THAT(run.trace.findings[0].message, HasSubstr("cudaErrorLaunchOutOfResources"));
}

TEST(Runtime, ALaunchThatIsSparedIsCountedAllTheSame) {
  const Counts totals = emulate(conformance_build("host_work.so"), {"repeated_launches"}).trace.totals;
  EXPECT_EQ(totals.at("launches"), 12 + 2 + 3 + 9 + 3);
  EXPECT_EQ(totals.at("global_store_bytes"), 4 * ((12 + 3) * 1024 + 2 + 9 * 512));
}

}  // namespace
}  // namespace apod::testing
