// Wrong uses of streams, graphs and host memory. A comment "finds KIND" marks each line that must be reported.
#include <cassert>
#include <cstdlib>

#include "harness.cuh"

__global__ void fill(int* values) { values[global_rank()] = 1; }
__global__ void copy(const int* from, int* to) { to[global_rank()] = from[global_rank()]; }

int* pinned_words() {
  int* words = nullptr;
  cudaMallocHost(&words, 128);
  memset(words, 0, 128);
  return words;
}

CASE(read_on_another_stream) {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  fill<<<1, 32, 0, first>>>(out);
  copy<<<1, 32, 0, second>>>(out + 31, out + 64);  // finds race
}

CASE(overwritten_while_it_is_read) {
  copy<<<1, 32, 0, lone_stream()>>>(out, out + 32);
  cudaMemsetAsync(out, 0, 4, lone_stream());  // finds race
}

CASE(default_stream_does_not_wait_for_a_lone_one) {
  int back[32];
  fill<<<1, 32, 0, lone_stream()>>>(out);
  cudaMemcpy(back, out, sizeof(back), cudaMemcpyDeviceToHost);  // finds race
}

CASE(memset_does_not_make_the_host_wait) {
  cudaMemset(out, 0, 128);
  fill<<<1, 32, 0, lone_stream()>>>(out);  // finds race
}

CASE(event_recorded_too_early) {
  const cudaStream_t first = lone_stream(), second = lone_stream();
  make_wait(second, first);
  fill<<<1, 32, 0, first>>>(out);
  copy<<<1, 32, 0, second>>>(out, out + 32);  // finds race
}

CASE(waits_for_the_wrong_stream) {
  const cudaStream_t other = lone_stream();
  int* pinned = pinned_words();
  cudaMemcpyAsync(pinned, in, 128, cudaMemcpyDeviceToHost, lone_stream());
  cudaStreamSynchronize(other);
  printf("%d\n", pinned[3]);  // finds race
}

CASE(source_refilled_during_its_copy) {
  int* pinned = pinned_words();
  cudaMemcpyAsync(out, pinned, 128, cudaMemcpyHostToDevice);
  pinned[pinned[0]] = 5;  // finds race
}

__global__ void count(int* total) { atomicAdd(total, 1); }
CASE(count_read_too_early) {
  int* pinned = pinned_words();
  count<<<1, 32>>>(pinned);
  printf("%d\n", *pinned);  // finds race
}

CASE(host_function_on_another_stream) {
  int* pinned = pinned_words();
  cudaMemcpyAsync(pinned, in, 128, cudaMemcpyDeviceToHost, lone_stream());
  cudaLaunchHostFunc(lone_stream(), [](void* words) { ++*static_cast<int*>(words); }, pinned);  // finds race
}

CASE(host_function_is_no_wait) {
  static int delivered[32];
  int* pinned = pinned_words();
  const cudaStream_t stream = lone_stream();
  cudaMemcpyAsync(pinned, in, 128, cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(stream, [](void* words) { memcpy(delivered, words, sizeof(delivered)); }, pinned);
  pinned[3] = delivered[0];  // finds race
}

CASE(timed_without_a_wait) {
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventRecord(start);
  fill<<<1, 32>>>(out);
  cudaEventRecord(end);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, end);  // finds cuda_error
}

CASE(used_before_its_allocation) {
  int* memory = nullptr;
  cudaMallocAsync(&memory, 128, lone_stream());
  fill<<<1, 32, 0, lone_stream()>>>(memory);  // finds race
}

CASE(freed_while_in_use) {
  int* memory = nullptr;
  cudaMallocAsync(&memory, 128, nullptr);
  cudaDeviceSynchronize();
  fill<<<1, 32, 0, lone_stream()>>>(memory);
  cudaFreeAsync(memory, nullptr);  // finds race
}

void end_and_launch(cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, stream);
}

CASE(branches_of_a_graph) {
  const cudaStream_t stream = lone_stream(), side = lone_stream();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  make_wait(side, stream);
  fill<<<1, 32, 0, stream>>>(out);
  copy<<<1, 32, 0, side>>>(out, out + 32);  // finds race
  make_wait(stream, side);
  end_and_launch(stream);
}

CASE(memory_of_a_graph_after_its_free) {
  const cudaStream_t stream = lone_stream();
  int* memory = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&memory, 128, stream);
  cudaFreeAsync(memory, stream);
  end_and_launch(stream);
  fill<<<1, 32, 0, stream>>>(memory);  // finds out_of_bounds
}

CASE(default_stream_in_a_capture) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  fill<<<1, 32>>>(out);  // finds cuda_error
  end_and_launch(stream);
}

__global__ void write_column(cudaSurfaceObject_t surface) {
  surf2Dwrite(1.0f, surface, threadIdx.x, 0);  // finds misaligned
}
CASE(surface_indexed_in_elements) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&resource.res.array.array, &format, 32, 2, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &resource);
  write_column<<<1, 32>>>(surface);
}

// On a card, the cases below would overrun the host's memory.
#ifdef APOD_EMULATOR

CASE(copy_into_a_short_block) {
  cudaMemcpy(calloc(25, 1), in, 25 * sizeof(int), cudaMemcpyDeviceToHost);  // finds out_of_bounds
}

CASE(copy_from_a_short_vector) {
  const std::vector<int> values(31);
  cudaMemcpy(out, values.data(), 128, cudaMemcpyHostToDevice);  // finds out_of_bounds
}

CASE(copy_into_a_short_local_array) {
  int back[31];
  cudaMemcpy(back, in, 128, cudaMemcpyDeviceToHost);  // finds out_of_bounds
}

__attribute__((noinline)) void send(int* to, const int* from, size_t bytes) {
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice);  // finds out_of_bounds
}
CASE(copy_from_a_short_static_array) {
  static int values[32];
  send(out, values + 1, 128);
}

__attribute__((noinline)) void fetch(int* to, const int* from, size_t bytes) {
  cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost);  // finds out_of_bounds
}
CASE(copy_past_a_callers_frame) {
  int back[8];
  fetch(back, in, 4096);
}

CASE(allocation_into_device_memory) {
  cudaMalloc(reinterpret_cast<int**>(out), 4);  // finds device_pointer
}

CASE(file_written_from_device_memory) {
  fwrite(in, 1, 4, tmpfile());  // finds device_pointer
}

__device__ int named_table[32];
__global__ void add_one(int* cells) {
  cells[threadIdx.x] += 1;  // finds uninitialised_read
}
__global__ void number(int* cells) { cells[threadIdx.x] = threadIdx.x; }

CASE(variable_named_in_a_launch) {
  number<<<1, 32>>>(named_table);  // finds host_pointer
}

CASE(variable_named_in_a_copy) {
  cudaMemcpy(named_table, in, 128, cudaMemcpyDeviceToDevice);  // finds cuda_error
}

CASE(garbage_moved_within_the_device) {
  int *first, *second;
  cudaMalloc(&first, 128);
  cudaMalloc(&second, 128);
  cudaMemcpy(second, first, 128, cudaMemcpyDeviceToDevice);
  add_one<<<1, 32>>>(second);
}

CASE(host_uses_what_no_thread_wrote) {
  int* cells;
  cudaMalloc(&cells, 160);
  number<<<1, 32>>>(cells);
  std::vector<int> back(40);
  cudaMemcpy(back.data(), cells, 160, cudaMemcpyDeviceToHost);
  put(out, {back[31]});
  put(out, {back[32]});  // finds uninitialised_read
}

#endif
