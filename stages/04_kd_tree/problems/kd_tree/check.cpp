#include "stages/04_kd_tree/problems/kd_tree/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "stages/00_cpu_reference/problems/nearest/check.hpp"

namespace apod {
namespace {

bool agrees(double given, double exact) { return std::abs(given - exact) <= distance2_tolerance(exact); }

// One query's part of the answer.
class Row {
 public:
  Row(const KdTreeCall& io, int query)
      : queries_(io.queries.view()),
        targets_(io.targets.view()),
        query_(query),
        k_(io.settings.k),
        limit_(io.settings.max_distance2),
        index_(io.index.data() + static_cast<std::size_t>(query) * k_),
        distance2_(io.distance2.data() + static_cast<std::size_t>(query) * k_) {}

  // Whether it names different targets within the limit, nearest first, with their true distances. `sorted` is spare
  // room.
  Mismatch check_form(std::vector<int>& sorted) const {
    for (int rank = 0; rank < k_; ++rank) {
      if (Mismatch mismatch = index_[rank] == -1 ? check_blank(rank) : check_entry(rank)) return mismatch;
    }
    if (k_ == 1) return std::nullopt;
    sorted.assign(index_, index_ + found());
    std::ranges::sort(sorted);
    const auto twice = std::ranges::adjacent_find(sorted);
    if (twice == sorted.end()) return std::nullopt;
    return fmt::format(
        "query {}: target {} is listed twice\nis a leaf visited twice, or an index not moved along with its distance?",
        query_, *twice);
  }

  // The closest of the candidates that belongs in the row and is not there, or -1. The form must be right.
  int left_out(const std::vector<int>& candidates) const {
    const bool full = found() == k_;
    const double edge = full ? exact(index_[k_ - 1]) : limit_;
    double least = std::isinf(edge) ? edge : edge - distance2_tolerance(edge);
    int closest = -1;
    for (const int target : candidates) {
      const double distance2 = exact(target);
      // Only arithmetic with no rounding in it lands on the limit exactly, so then there is no doubt.
      const bool belongs = distance2 < least || (!full && closest < 0 && distance2 == limit_);
      if (belongs && std::find(index_, index_ + k_, target) == index_ + k_) {
        least = distance2;
        closest = target;
      }
    }
    return closest;
  }

  std::string describe_miss(int target, const std::string& how_often) const {
    const std::string truth = fmt::format("target {} is at {:.7g}", target, std::sqrt(exact(target)));
    if (found() == k_) {
      return fmt::format(
          "query {}: {} target {} at distance {:.7g}; {}\n{}: is a branch skipped that could hold a closer point? {}",
          query_, k_ == 1 ? "you chose" : "your list ends with", index_[k_ - 1], std::sqrt(exact(index_[k_ - 1])),
          truth, how_often,
          k_ == 1 ? "Come back to the far side of every cut, and compare squared distances with squared distances"
                  : "The bound is the furthest of the k best, not the closest");
    }
    const char* advice =
        stops_short_of_limit(target) ? "a target at exactly max_distance2 counts"
        : k_ == 1
            ? "is the far side of every cut visited? Does the bound start at max_distance2, which is already squared?"
            : "the bound is the furthest of the k best, and stays at max_distance2 until k targets are found";
    return fmt::format("query {}: you found {}, but {}, and max_distance2 = {:.7g} reaches {:.7g}\n{}: {}", query_,
                       found() == 0 ? "nothing" : "only " + counted(found(), "target"), truth, limit_,
                       std::sqrt(limit_), how_often, advice);
  }

  // Whether leaving out this target may mean only that the limit itself is not counted.
  bool stops_short_of_limit(int target) const {
    return exact(target) == limit_ && (found() == 0 || exact(index_[found() - 1]) < limit_);
  }

 private:
  double exact(int target) const { return exact_distance2(queries_, query_, targets_, target); }
  int found() const { return static_cast<int>(std::find(index_, index_ + k_, -1) - index_); }
  std::string place(int rank) const {
    return k_ == 1 ? fmt::format("query {}", query_) : fmt::format("query {}, neighbour {}", query_, rank);
  }

  Mismatch check_blank(int rank) const {
    if (distance2_[rank] == kAnyDistance) return std::nullopt;
    return fmt::format("{}: the index is -1, so distance2 should be INFINITY, but it is {:.7g}\n{}", place(rank),
                       distance2_[rank], "is the bound that the search started from written out?");
  }

  Mismatch check_entry(int rank) const {
    const int target = index_[rank];
    if (target < 0 || target >= targets_.count) {
      return fmt::format("{}: you chose target {}, but the targets are 0..{}, and -1 means none\n{}", place(rank),
                         target, targets_.count - 1,
                         "is the padding of the last leaf searched, or the tree kept in scratch memory?");
    }
    const double distance2 = exact(target);
    if (!agrees(distance2_[rank], distance2)) {
      return fmt::format("{}: you chose target {} with a distance2 of {:.7g}, but that target's is {:.7g}\n{}",
                         place(rank), target, distance2_[rank], distance2, distance_advice(target, distance2_[rank]));
    }
    if (distance2 > limit_ + distance2_tolerance(limit_)) {
      return fmt::format("{}: target {} has a distance2 of {:.7g}, above max_distance2 = {:.7g}\n{}", place(rank),
                         target, distance2, limit_,
                         "start the bound at max_distance2, and answer -1 where nothing is within it");
    }
    if (rank > 0 && (index_[rank - 1] == -1 || exact(index_[rank - 1]) > distance2 + distance2_tolerance(distance2))) {
      return fmt::format("{}: its distance2 of {:.7g} comes after {:.7g}\n{}", place(rank), distance2_[rank],
                         distance2_[rank - 1],
                         "the list must be nearest first: a heap is not in that order until it is sorted");
    }
    return std::nullopt;
  }

  // Looks for the pair of points that the distance does belong to.
  std::string distance_advice(int target, double given) const {
    if (std::isinf(given)) return "where nothing was found, the index must be -1";
    if (std::abs(given * given - exact(target)) <= 1e-5 * exact(target)) {
      return "that is the distance itself: leave out the square root";
    }
    std::vector<std::string> guesses;  // a distance of 0, for one, can fit both
    for (int other = 0; other < targets_.count; ++other) {
      if (!agrees(given, exact(other))) continue;
      guesses.push_back(fmt::format(
          "that is the distance2 of target {}: is the index a place in the tree, not in the caller's order?", other));
      break;
    }
    for (int other = 0; other < queries_.count; ++other) {
      if (!agrees(given, exact_distance2(queries_, other, targets_, target))) continue;
      guesses.push_back(
          fmt::format("that answer fits query {}: is each written back to its query's own place?", other));
      break;
    }
    if (!guesses.empty()) return joined(guesses, "\nor, ");
    return "do the index and the distance belong to the same target? Is the tree in storage, rather than scratch "
           "memory?";
  }

  Points queries_;
  Points targets_;
  int query_;
  int k_;
  double limit_;
  const int* index_;
  const float* distance2_;
};

// The fault of the first row that has one. The rows are shared among the cores, since each entry is a cache miss.
Mismatch check_forms(const KdTreeCall& io) {
  constexpr int kRows = 1 << 14;
  const int count = io.queries.size();
  std::vector<Mismatch> faults(count / kRows + 1);
  parallel_for(std::ssize(faults), [&](std::int64_t piece) {
    std::vector<int> spare;
    const auto end = static_cast<int>(std::min<std::int64_t>(count, (piece + 1) * kRows));
    for (auto q = static_cast<int>(piece * kRows); q < end && !faults[piece]; ++q)
      faults[piece] = Row(io, q).check_form(spare);
  });
  const auto first = std::ranges::find_if(faults, [](const Mismatch& fault) { return fault.has_value(); });
  return first == faults.end() ? std::nullopt : *first;
}

}  // namespace

NeighbourWitness::NeighbourWitness(Points targets)
    : trees_((targets.count + kShare - 1) / kShare), count_(targets.count) {
  parallel_for(std::ssize(trees_), [&](std::int64_t tree) {
    const auto first = static_cast<int>(tree * kShare);
    trees_[tree].emplace(
        Points{targets.x + first, targets.y + first, targets.z + first, std::min(kShare, count_ - first)});
  });
}

std::vector<int> NeighbourWitness::candidates(Points queries, int query, int k) const {
  std::vector<int> targets;
  std::vector<Neighbour> found(k);
  for (int tree = 0; tree < std::ssize(trees_); ++tree) {
    const int count = trees_[tree]->k_nearest(queries.x[query], queries.y[query], queries.z[query], found);
    for (int i = 0; i < count; ++i) targets.push_back((tree * kShare + found[i].index - first_ + count_) % count_);
  }
  return targets;
}

Mismatch check_neighbours(const KdTreeCall& io, const NeighbourWitness& witness, Sample& sample) {
  const int k = io.settings.k;
  if (k == 0) return std::nullopt;
  if (Mismatch fault = check_forms(io)) return fault;

  const std::vector<std::int64_t> picked = sample.pick(io.queries.size(), witness.operations(k));
  std::vector<std::pair<int, int>> misses;
  for (const std::int64_t picked_query : picked) {
    const auto q = static_cast<int>(picked_query);
    const int target = Row(io, q).left_out(witness.candidates(io.queries.view(), q, k));
    if (target >= 0) misses.emplace_back(q, target);
  }
  if (misses.empty()) return std::nullopt;
  const auto plain = std::ranges::find_if(
      misses, [&](const auto& miss) { return !Row(io, miss.first).stops_short_of_limit(miss.second); });
  const auto [query, target] = plain != misses.end() ? *plain : misses.front();
  return Row(io, query).describe_miss(target, fmt::format("this happens to {} of the {} checked", misses.size(),
                                                          counted(std::ssize(picked), "query", "queries")));
}

}  // namespace apod
