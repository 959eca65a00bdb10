#include "common/problem/point_set.hpp"
#include "stages/library/registration/passes/passes_on.hpp"
#include "stages/library/registration/passes/runs.hpp"
#include "stages/library/spatial/kd_tree.hpp"

namespace apod {
namespace {

// A team of one thread, which takes `kItemsInARun` at a time.
template <int kItemsInARun>
struct Alone {
  static constexpr int kSize = 1;
  static constexpr int kRun = kItemsInARun;

  static int rank() { return 0; }
  static auto sum(const auto& part) { return part; }
  static int place_after(int& count, bool wanted) { return wanted ? count++ : count; }
  static void in_turn(bool wanted, auto value, auto visit) {
    if (wanted) visit(value);
  }
  static void wait() {}
};

struct Cpu {
  using Thread = Alone<256>;  // fewer are not worth a thread
  using Warp = Thread;
  using Block = Alone<1>;

  struct Tree {
    Points points;
    const KdTree* tree;

    Neighbour nearest(Vector3 at, float max_distance2) const { return tree->nearest(at.x, at.y, at.z, max_distance2); }
    int k_nearest(Vector3 at, std::span<Neighbour> found, float max_distance2) const {
      return tree->k_nearest(at.x, at.y, at.z, found, max_distance2);
    }
    int k_nearest(Warp /*warp*/, Vector3 at, Neighbour* found, int k) const {
      return k_nearest(at, std::span(found, k), kAnyDistance);
    }
    // The loop that it gives holds until this thread asks again.
    auto within(Warp /*warp*/, Vector3 at, float max_distance2) const {
      thread_local std::vector<Neighbour> found;
      tree->within(at.x, at.y, at.z, max_distance2, found);
      return [all = std::span(found)](auto visit) {
        for (const Neighbour next : all) visit(next);
      };
    }
  };

  struct Cloud {
    Cloud(const Cpu& /*machine*/, Points given) : points(given), kd_tree(given), tree{points.view(), &kd_tree} {}

    PointSet points;
    KdTree kd_tree;
    Tree tree;
  };

  static auto keep(const auto* values, std::size_t /*count*/) { return values; }

  class Pass {
   public:
    explicit Pass(const Cpu& /*machine*/) {}

    static auto in(const auto* values, std::size_t /*count*/) { return values; }

    template <class T>
    T* room(std::size_t count) {
      return reinterpret_cast<T*>(rooms_.emplace_back(new std::byte[count * sizeof(T)]).get());
    }

    template <class Team>
    static void for_each(int count, auto body) {
      for_each_in_runs(count, Team::kRun, [&](int i) { body(Team{}, i); });
    }

    template <class T>
    static std::vector<T> out(const T* results, int count) {
      return {results, results + count};
    }

   private:
    std::vector<std::unique_ptr<std::byte[]>> rooms_;
  };
};

}  // namespace

std::shared_ptr<const Passes> cpu_passes() { return std::make_shared<PassesOn<Cpu>>(); }

}  // namespace apod
