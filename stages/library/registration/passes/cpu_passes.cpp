#include "common/problem/point_set.hpp"
#include "stages/library/registration/passes/passes_on.hpp"
#include "stages/library/registration/passes/runs.hpp"
#include "stages/library/spatial/kd_tree.hpp"

namespace apod {
namespace {

struct Cpu {
  struct Tree {
    Points points;
    const KdTree* tree;

    Neighbour nearest(Vector3 at, float max_distance2) const { return tree->nearest(at.x, at.y, at.z, max_distance2); }
    int k_nearest(Vector3 at, Neighbour* found, int k, float max_distance2) const {
      return tree->k_nearest(at.x, at.y, at.z, std::span(found, k), max_distance2);
    }
    // The loop that it gives holds until this thread asks again.
    auto within(Vector3 at, float max_distance2) const {
      thread_local std::vector<Neighbour> found;
      tree->within(at.x, at.y, at.z, max_distance2, found);
      return [all = std::span(found)](auto visit) {
        for (const Neighbour next : all) visit(next);
      };
    }
  };

  struct Team {
    static constexpr int kSize = 1;

    static int rank() { return 0; }
    static auto sum(const auto& part) { return part; }
    static int place_after(int& count, bool wanted) { return wanted ? count++ : count; }
    static void wait() {}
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

    static void for_each(int count, auto body) {
      constexpr int kRun = 256;  // fewer are not worth a thread
      for_each_in_runs(count, kRun, body);
    }

    template <class T>
    static std::vector<T> map(int count, auto body) {
      std::vector<T> results(count);
      for_each(count, [&](int i) { results[i] = body(i); });
      return results;
    }

    template <class T>
    static std::vector<T> map_teams(std::size_t count, auto body) {
      std::vector<T> results(count);
      parallel_for(std::ssize(results), [&](std::int64_t i) { results[i] = body(Team{}, static_cast<int>(i)); });
      return results;
    }

   private:
    std::vector<std::unique_ptr<std::byte[]>> rooms_;
  };
};

}  // namespace

std::shared_ptr<const Passes> cpu_passes() { return std::make_shared<PassesOn<Cpu>>(); }

}  // namespace apod
