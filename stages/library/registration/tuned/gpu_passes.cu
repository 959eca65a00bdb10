// A pass has a few thousand items at most, far too few to fill a card with a thread for each. So a warp shares each
// point, keypoint or correspondence, and a block each pose. A pass then takes as long as one item's chain of walks
// through the tree, and the trip to the host, which decides on the next pass.
#include <list>
#include <mutex>

#include "common/cuda/device_context.hpp"
#include "stages/library/registration/passes/passes_on.hpp"
#include "stages/library/registration/tuned/gpu_passes.hpp"
#include "stages/library/registration/tuned/searched_tree.cuh"

namespace apod::tuned {
namespace passes {

template <class Team, class Body>
__global__ void __launch_bounds__(Team::kBlockThreads) each_item(int count, const __grid_constant__ Body body) {
  const int i = blockIdx.x * (Team::kBlockThreads / Team::kSize) + threadIdx.x / Team::kSize;
  if (i < count) body(Team{}, i);  // a team leaves as one, so its shuffles and barriers are safe
}

struct Resources {
  Resources() { cuda::check(cudaGetDevice(&device)); }

  int device = 0;
  std::mutex mutex;
  std::list<cuda::DeviceContext> idle;
  int clouds = 0;  // in the contexts' storage
};

// A context that no other thread has meanwhile, so that the two clouds are surveyed side by side.
class Lease {
 public:
  explicit Lease(Resources& shared) : shared_(shared) {
    cuda::check(cudaSetDevice(shared.device));  // a new thread starts on the first
    const std::scoped_lock lock(shared.mutex);
    if (shared.idle.empty()) shared.idle.emplace_back();
    held_.splice(held_.end(), shared.idle, shared.idle.begin());
    context().release_scratch();
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    const std::scoped_lock lock(shared_.mutex);
    shared_.idle.splice(shared_.idle.begin(), held_);
  }

  cuda::DeviceContext& context() { return held_.front(); }

  template <class T>
  const T* upload(const T* values, std::size_t count, T* room) {
    cuda::check(cudaMemcpyAsync(room, values, count * sizeof(T), cudaMemcpyHostToDevice, context().stream()),
                "copying to the device");
    return room;
  }

  template <class T>
  const T* store(const T* values, std::size_t count) {
    return upload(values, count, context().storage<T>(count));
  }

 private:
  Resources& shared_;
  std::list<cuda::DeviceContext> held_;
};

// Storage lasts while there is one of these.
class StorageUser {
 public:
  explicit StorageUser(std::shared_ptr<Resources> shared) : shared_(std::move(shared)) {
    const std::scoped_lock lock(shared_->mutex);
    if (shared_->clouds++ > 0) return;
    for (cuda::DeviceContext& context : shared_->idle) context.release_storage();
  }
  StorageUser(const StorageUser&) = delete;
  StorageUser& operator=(const StorageUser&) = delete;
  ~StorageUser() {
    const std::scoped_lock lock(shared_->mutex);
    --shared_->clouds;
  }

 private:
  std::shared_ptr<Resources> shared_;
};

// What is stored is waited for, since the next pass may be on another stream.
struct Gpu {
  using Tree = SearchedTree;
  using Thread = LoneThread;
  using Warp = WarpTeam;
  using Block = BlockTeam;

  std::shared_ptr<Resources> shared = std::make_shared<Resources>();

  template <class T>
  const T* keep(const T* values, std::size_t count) const {
    Lease lease(*shared);
    const T* kept = lease.store(values, count);
    lease.context().synchronize();
    return kept;
  }

  struct Cloud {
    Cloud(const Gpu& machine, Points given) : user(machine.shared) {
      Lease lease(*machine.shared);
      const int count = given.count;
      tree.points = {lease.store(given.x, count), lease.store(given.y, count), lease.store(given.z, count), count};
      tree.tree = build_tree(tree.points, lease.context());
      lease.context().synchronize();
    }

    StorageUser user;
    SearchedTree tree{};
  };

  class Pass {
   public:
    explicit Pass(const Gpu& machine) : lease_(*machine.shared) {}

    template <class T>
    const T* in(const T* values, std::size_t count) {
      return lease_.upload(values, count, room<T>(count));
    }

    template <class T>
    T* room(std::size_t count) {
      return lease_.context().scratch<T>(count);
    }

    template <class Team, class Body>
    void for_each(int count, Body body) {
      constexpr int kInABlock = Team::kBlockThreads / Team::kSize;
      if (count == 0) return;
      each_item<Team><<<(count - 1) / kInABlock + 1, Team::kBlockThreads, 0, lease_.context().stream()>>>(count, body);
    }

    template <class T>
    std::vector<T> out(const T* results, int count) {
      cuda::check(cudaGetLastError(), "starting a pass of the registration");
      std::vector<T> values(count);
      cuda::check(
          cudaMemcpyAsync(values.data(), results, count * sizeof(T), cudaMemcpyDeviceToHost, lease_.context().stream()),
          "copying from the device");
      lease_.context().synchronize();
      return values;
    }

   private:
    Lease lease_;
  };
};

}  // namespace passes

std::shared_ptr<const Passes> gpu_passes() { return std::make_shared<PassesOn<passes::Gpu>>(); }

}  // namespace apod::tuned
