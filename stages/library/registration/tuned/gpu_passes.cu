// A thread for each point, keypoint or correspondence, and a block for each pose. A pass has a few thousand items at
// most, far too few to fill a card. So it takes as long as one item's chain of walks through the tree, and then the
// trip to the host, which decides on the next pass.
#include <mutex>

#include "common/cuda/device_context.hpp"
#include "stages/library/registration/passes/passes_on.hpp"
#include "stages/library/registration/tuned/block_team.cuh"
#include "stages/library/registration/tuned/gpu_passes.hpp"
#include "stages/library/spatial/tuned/tree.cuh"

namespace apod::tuned {
namespace passes {

constexpr int kItemThreads = 64;  // small blocks spread the items over more multiprocessors

template <class Body>
__global__ void __launch_bounds__(kItemThreads) each_item(int count, const __grid_constant__ Body body) {
  const int i = blockIdx.x * kItemThreads + threadIdx.x;
  if (i < count) body(i);
}

template <class T, class Body>
__global__ void __launch_bounds__(kItemThreads) map_items(int count, const __grid_constant__ Body body, T* results) {
  const int i = blockIdx.x * kItemThreads + threadIdx.x;
  if (i < count) results[i] = body(i);
}

template <class T, class Body>
__global__ void __launch_bounds__(BlockTeam::kSize) map_blocks(const __grid_constant__ Body body, T* results) {
  const T result = body(BlockTeam{}, static_cast<int>(blockIdx.x));
  if (threadIdx.x == 0) results[blockIdx.x] = result;
}

// The tuned tree, with answers in the cloud's own order.
struct SearchedTree {
  Points points;
  Tree tree;

  __device__ Neighbour nearest(Vector3 at, float max_distance2) const {
    Closest closest(max_distance2);
    walk(tree, {at.x, at.y, at.z}, closest);
    return closest.slot < 0 ? Neighbour{} : neighbour(closest.slot, closest.least);
  }

  __device__ int k_nearest(Vector3 at, Neighbour* found, int k, float max_distance2) const {
    struct Collector {
      SortedNeighbours slots;

      __device__ float bound() const { return slots.bound; }
      __device__ void offer(float distance2, int slot) { slots.offer({slot, distance2}); }
    } few{{just_above(max_distance2), found, k}};
    walk(tree, {at.x, at.y, at.z}, few);
    for (int i = 0; i < few.slots.count; ++i) found[i] = neighbour(found[i].index, found[i].distance2);
    return few.slots.count;
  }

  // There is no room for a list, so the loop that it gives walks the tree each time.
  __device__ auto within(Vector3 at, float max_distance2) const {
    return [=, this](auto visit) {
      Visitor<decltype(visit)> all{*this, just_above(max_distance2), visit};
      walk(tree, {at.x, at.y, at.z}, all);
    };
  }

  __device__ Neighbour neighbour(int slot, float distance2) const {
    return {__ldg(&tree.points[slot].index), distance2};
  }

  template <class Visit>
  struct Visitor {
    const SearchedTree& searched;
    float limit;
    Visit visit;

    __device__ float bound() const { return limit; }
    __device__ void offer(float distance2, int slot) { visit(searched.neighbour(slot, distance2)); }
  };
};

// The two clouds are surveyed side by side, and take turns here.
struct Resources {
  std::mutex turn;
  cuda::DeviceContext context;
  int clouds = 0;

  template <class T>
  const T* upload(const T* values, std::size_t count, T* room) {
    cuda::check(cudaMemcpyAsync(room, values, count * sizeof(T), cudaMemcpyHostToDevice, context.stream()),
                "copying to the device");
    return room;
  }
};

struct Gpu {
  using Tree = SearchedTree;
  using Team = BlockTeam;

  std::shared_ptr<Resources> shared = std::make_shared<Resources>();

  template <class T>
  const T* keep(const T* values, std::size_t count) const {
    const std::scoped_lock lock(shared->turn);
    return shared->upload(values, count, shared->context.storage<T>(count));
  }

  class Cloud {
   public:
    Cloud(const Gpu& machine, Points given) : shared_(machine.shared) {
      const std::scoped_lock lock(shared_->turn);
      cuda::DeviceContext& context = shared_->context;
      context.release_scratch();
      if (shared_->clouds == 0) context.release_storage();
      const auto keep = [&](const float* values) {
        return shared_->upload(values, given.count, context.storage<float>(given.count));
      };
      tree.points = {keep(given.x), keep(given.y), keep(given.z), given.count};
      tree.tree = build_tree(tree.points, context);
      ++shared_->clouds;
    }
    Cloud(const Cloud&) = delete;
    Cloud& operator=(const Cloud&) = delete;
    ~Cloud() {
      const std::scoped_lock lock(shared_->turn);
      --shared_->clouds;
    }

    SearchedTree tree{};

   private:
    std::shared_ptr<Resources> shared_;
  };

  class Pass {
   public:
    explicit Pass(const Gpu& machine) : shared_(*machine.shared), lock_(shared_.turn) {
      shared_.context.release_scratch();
    }

    template <class T>
    const T* in(const T* values, std::size_t count) {
      return shared_.upload(values, count, room<T>(count));
    }

    template <class T>
    T* room(std::size_t count) {
      return shared_.context.scratch<T>(count);
    }

    template <class Body>
    void for_each(int count, Body body) {
      if (count > 0) each_item<<<(count - 1) / kItemThreads + 1, kItemThreads, 0, stream()>>>(count, body);
    }

    template <class T, class Body>
    std::vector<T> map(int count, Body body) {
      T* results = room<T>(count);
      if (count > 0) map_items<<<(count - 1) / kItemThreads + 1, kItemThreads, 0, stream()>>>(count, body, results);
      return download(results, count);
    }

    template <class T, class Body>
    std::vector<T> map_teams(int count, Body body) {
      T* results = room<T>(count);
      if (count > 0) map_blocks<<<count, BlockTeam::kSize, 0, stream()>>>(body, results);
      return download(results, count);
    }

   private:
    cudaStream_t stream() const { return shared_.context.stream(); }

    template <class T>
    std::vector<T> download(const T* results, int count) {
      cuda::check(cudaGetLastError(), "starting a pass of the registration");
      std::vector<T> values(count);
      cuda::check(cudaMemcpyAsync(values.data(), results, count * sizeof(T), cudaMemcpyDeviceToHost, stream()));
      shared_.context.synchronize();
      return values;
    }

    Resources& shared_;
    std::scoped_lock<std::mutex> lock_;
  };
};

}  // namespace passes

std::shared_ptr<const Passes> gpu_passes() { return std::make_shared<PassesOn<passes::Gpu>>(); }

}  // namespace apod::tuned
