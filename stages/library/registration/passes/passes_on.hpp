/// @file
/// Passes, written once for any machine. A Machine is a handle that may be copied, and gives these:
///
///     Thread, Warp, Block          teams of threads that share an item, each with kSize and rank()
///       Warp                         also sum() and in_turn()
///       Block                        also sum(), place_after() and wait()
///     Tree                         `points`, and nearest(), k_nearest() and within() for one query
///     Cloud(machine, points)       owns a `tree`
///     keep(values, count)          the values where items can read them, while some Cloud lasts
///     Pass(machine)                one pass's memory and loops:
///       in(values, count)            as keep(), for this pass only
///       room<T>(count)               for items to write, and later loops to read
///       for_each<Team>(count, body)  body(team, i)
///       out(room, count)             what the loops have written, as a vector
#pragma once

#include "stages/library/registration/passes/passes.hpp"

namespace apod {

/// Calls `body(team, i)`, and writes down its result, on which the team agrees.
template <class T, class Body>
struct Recording {
  Body body;
  T* results;

  template <class Team>
  APOD_DEVICE void operator()(const Team& team, int i) const {
    const T result = body(team, i);
    if (team.rank() == 0) results[i] = result;
  }
};

/// The results of `body(team, i)` for each i below `count`.
template <class Team, class T, class Pass, class Body>
std::vector<T> map_items(Pass& pass, std::size_t count, Body body) {
  T* results = pass.template room<T>(count);
  pass.template for_each<Team>(static_cast<int>(count), Recording<T, Body>{body, results});
  return pass.out(results, static_cast<int>(count));
}

template <class Machine>
class CloudIndexOn final : public CloudIndex {
 public:
  using Tree = Machine::Tree;
  using Thread = Machine::Thread;
  using Warp = Machine::Warp;

  CloudIndexOn(const Machine& machine, Points points) : machine_(machine), cloud_(machine, points) {}

  /// Null gives a tree that must not be searched.
  static Tree tree_of(IndexHandle index) {
    return index == nullptr ? Tree{} : dynamic_cast<const CloudIndexOn&>(*index).cloud_.tree;
  }
  static Rays<Tree> rays_of(const Rays<IndexHandle>& rays) {
    return {tree_of(rays.ends), tree_of(rays.directions), rays.viewpoint};
  }

  std::vector<Neighbour> nearest(Points queries, float max_distance2) const override {
    typename Machine::Pass pass(machine_);
    const int count = queries.count;
    const Points at{pass.in(queries.x, count), pass.in(queries.y, count), pass.in(queries.z, count), count};
    const Tree tree = cloud_.tree;
    return map_items<Thread, Neighbour>(
        pass, count, [=] APOD_DEVICE(Thread, int i) { return tree.nearest(Vector3::at(at, i), max_distance2); });
  }

  std::vector<Patch> patches(std::span<const int> rows, int neighbours, bool planar) const override {
    typename Machine::Pass pass(machine_);
    const int* row = pass.in(rows.data(), rows.size());
    const Tree tree = cloud_.tree;
    return map_items<Warp, Patch>(pass, rows.size(), [=] APOD_DEVICE(Warp warp, int i) {
      return Surroundings(warp, tree, row[i], neighbours, planar).patch();
    });
  }

  std::vector<Surfel> surfels(std::span<const int> rows, int neighbours, bool planar) const override {
    typename Machine::Pass pass(machine_);
    const int* row = pass.in(rows.data(), rows.size());
    const Tree tree = cloud_.tree;
    return map_items<Warp, Surfel>(pass, rows.size(), [=] APOD_DEVICE(Warp warp, int i) {
      return Surroundings(warp, tree, row[i], neighbours, planar).surfel();
    });
  }

 private:
  Machine machine_;
  Machine::Cloud cloud_;
};

template <class Machine>
class PosePassesOn final : public PosePasses {
 public:
  using Tree = Machine::Tree;
  using Thread = Machine::Thread;
  using Block = Machine::Block;

  PosePassesOn(const Machine& machine, const SurveyView<IndexHandle>& survey)
      : machine_(machine), survey_{survey, keep(survey.source), keep(survey.target)} {}

  std::vector<Motion> fit_carefully(std::span<const Motion> starts, FitEffort effort) const override {
    typename Machine::Pass pass(machine_);
    const Motion* start = pass.in(starts.data(), starts.size());
    int* room = pass.template room<int>(starts.size() * effort.probes);
    const SurveyView<Tree> survey = survey_;
    return map_items<Block, Motion>(pass, starts.size(), [=] APOD_DEVICE(Block block, int i) {
      return CarefulFit<Block, Tree>(block, survey, start[i], room + i * effort.probes).run(effort);
    });
  }

  ScaleFit fit_scale(const Motion& fitted) const override {
    typename Machine::Pass pass(machine_);
    int* room = pass.template room<int>(ScaleFit::kProbes);
    const SurveyView<Tree> survey = survey_;
    return map_items<Block, ScaleFit>(pass, 1, [=] APOD_DEVICE(Block block, int /*i*/) {
      return CarefulFit<Block, Tree>(block, survey, fitted, room).run_with_scale();
    })[0];
  }

  std::vector<Testimony> hear(std::span<const Motion> poses, int probes) const override {
    typename Machine::Pass pass(machine_);
    const Motion* pose = pass.in(poses.data(), poses.size());
    const SurveyView<Tree> survey = survey_;
    const int count = static_cast<int>(poses.size());
    const int each = witness_count(survey, false, probes) + witness_count(survey, true, probes);
    auto* witnesses = pass.template room<Witness>(poses.size() * each);
    auto* gaps = pass.template room<float>(poses.size() * each);
    auto* heard = pass.template room<Testimony>(count);
    pass.template for_each<Thread>(count * each, [=] APOD_DEVICE(Thread, int i) {
      Hearing<Tree>(survey, probes, i / each, witnesses, gaps).hear(pose[i / each], i % each);
    });
    pass.template for_each<Block>(count, [=] APOD_DEVICE(Block block, int i) {
      Hearing<Tree>(survey, probes, i, witnesses, gaps).sum_touches(block, heard[i]);
    });
    pass.template for_each<Block>(count * kTallies, [=] APOD_DEVICE(Block block, int i) {
      const Hearing<Tree> hearing(survey, probes, i / kTallies, witnesses, gaps);
      hearing.sum_information(block, static_cast<Tally>(i % kTallies), heard[i / kTallies]);
    });
    return pass.out(heard, count);
  }

  std::vector<int> count_close(std::span<const Motion> poses) const override {
    typename Machine::Pass pass(machine_);
    const Motion* pose = pass.in(poses.data(), poses.size());
    const SurveyView<Tree> survey = survey_;
    return map_items<Block, int>(
        pass, poses.size(), [=] APOD_DEVICE(Block block, int i) { return apod::count_close(block, survey, pose[i]); });
  }

  std::vector<Contact> touches(const Motion& pose, std::span<const int> surfels) const override {
    typename Machine::Pass pass(machine_);
    const int* surfel = pass.in(surfels.data(), surfels.size());
    const SurveyView<Tree> survey = survey_;
    return map_items<Thread, Contact>(pass, surfels.size(), [=] APOD_DEVICE(Thread, int i) {
      const Overlay<Tree> overlay(survey, pose, false);
      const Contact contact = overlay.contact(surfel[i], 2 * survey.spacing);
      return overlay.meeting(contact) == Meeting::kTouching ? contact : Contact{};
    });
  }

 private:
  ScanView<Tree> keep(const ScanView<IndexHandle>& scan) const {
    return {{CloudIndexOn<Machine>::tree_of(scan.tree), machine_.keep(scan.surfels, scan.count), scan.count},
            machine_.keep(scan.probes, scan.probe_count),
            scan.probe_count,
            scan.area,
            CloudIndexOn<Machine>::rays_of(scan.rays)};
  }

  Machine machine_;
  SurveyView<Tree> survey_;
};

template <class Machine>
class PassesOn final : public Passes {
 public:
  using Tree = Machine::Tree;
  using Thread = Machine::Thread;
  using Warp = Machine::Warp;
  using Index = CloudIndexOn<Machine>;

  std::shared_ptr<const CloudIndex> index(Points points) const override {
    return std::make_shared<Index>(machine_, points);
  }

  std::vector<RayCounts> cast(const Rays<IndexHandle>& rays, std::span<const Surfel> surfels,
                              std::span<const float> margins) const override {
    typename Machine::Pass pass(machine_);
    const Surfel* surfel = pass.in(surfels.data(), surfels.size());
    const float* margin = pass.in(margins.data(), margins.size());
    const Rays<Tree> here = Index::rays_of(rays);
    return map_items<Thread, RayCounts>(pass, surfels.size(),
                                        [=] APOD_DEVICE(Thread, int i) { return here.at(surfel[i], margin[i]); });
  }

  std::vector<global::LookAlikes> look_alikes(const SurfelView<IndexHandle>& from, const SurfelView<IndexHandle>& to,
                                              float side) const override {
    typename Machine::Pass pass(machine_);
    const SurfelView<Tree> own{Index::tree_of(from.tree), pass.in(from.surfels, from.count), from.count};
    const SurfelView<Tree> others{Index::tree_of(to.tree), pass.in(to.surfels, to.count), to.count};
    auto* descriptors = pass.template room<global::Descriptor>(own.count + others.count);
    pass.template for_each<Warp>(own.count + others.count, [=] APOD_DEVICE(Warp warp, int i) {
      const global::Descriptor described =
          global::describe(warp, i < own.count ? own : others, i < own.count ? i : i - own.count, side);
      if (warp.rank() == 0) descriptors[i] = described;
    });
    return map_items<Warp, global::LookAlikes>(pass, own.count, [=] APOD_DEVICE(Warp warp, int i) {
      return global::look_alikes(warp, descriptors[i], descriptors + own.count, others.surfels, others.count, side);
    });
  }

  std::vector<global::Hypothesis> grow(std::span<const global::Correspondence> pairs, float side) const override {
    const std::vector<global::KeypointBlock> blocks = global::to_blocks(pairs, side);
    const int words = static_cast<int>(blocks.size() / 2);
    const int rows = words * global::kWordBits;
    typename Machine::Pass pass(machine_);
    const global::CompatibilityGraph graph{pass.in(pairs.data(), pairs.size()), pass.in(blocks.data(), blocks.size()),
                                           static_cast<int>(pairs.size()), words,
                                           pass.template room<std::uint64_t>(rows * words)};
    pass.template for_each<Thread>(rows * words, [=] APOD_DEVICE(Thread, int i) { graph.compare(i % rows, i / rows); });
    pass.template for_each<Thread>(words * words,
                                   [=] APOD_DEVICE(Thread, int i) { graph.mirror(i / words, i % words); });
    return map_items<Warp, global::Hypothesis>(
        pass, graph.count, [=] APOD_DEVICE(Warp warp, int i) { return global::grow(warp, graph, i, side); });
  }

  std::unique_ptr<const PosePasses> for_poses(const SurveyView<IndexHandle>& survey) const override {
    return std::make_unique<PosePassesOn<Machine>>(machine_, survey);
  }

 private:
  Machine machine_;
};

}  // namespace apod
