/// @file
/// Collects the findings and counts of one call.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "common/problem/recording.hpp"
#include "grader/emulator/device/reports/source_lines.hpp"

namespace apod::emulator {

/// A finding whose line has not been looked up.
struct Fault {
  std::string kind;
  CodeAddress place = 0;
  std::string message;
  std::vector<Spot> spots;  ///< For an observer.
};

class Report {
 public:
  /// True once for each kind and pair of places: a fault in a kernel repeats in every thread.
  bool is_news(const std::string& kind, CodeAddress place, CodeAddress other = 0);

  /// Keeps the first of each kind on a line.
  void add(const Fault& fault);

  /// Gives the findings that have no line, from a kernel that is all a library's, the line of its launch.
  void place_strays(CodeAddress launch);

  bool has_findings() const { return !trace_.findings.empty(); }

  /// Drops all further findings of this call.
  void mute() { trace_.is_cut_short = true; }
  bool is_muted() const { return trace_.is_cut_short; }

  /// "line 12" for a message whose finding is at `home`, or "line 12 of tile.cuh" if the file is another.
  std::string line_name(CodeAddress place, CodeAddress home);

  /// Returns `place`. If that is inside a library's function, it will stand for the nearest present caller that is not.
  CodeAddress own_caller(CodeAddress place);

  /// Adds to a total, and to a line's count unless `place` is 0.
  void count(CodeAddress place, const std::string& name, double amount);

  /// Adds a part of another count, such as one array's share. Lines do not show it.
  void count_share(CodeAddress place, const std::string& name, double amount);

  void add_launch(LaunchCounts launch, CodeAddress place);

  /// Raises a total to at least `value`.
  void raise(const std::string& name, double value);

  /// Hands over all that was collected, and starts afresh.
  Trace take();

  SourceLines& lines() { return lines_; }

  /// Whether traces have their sites and launches.
  bool is_detailed = false;

  /// While this is set, each count also leaves there a call that makes it again.
  using Tape = std::vector<std::function<void()>>;
  Tape* tape = nullptr;

 private:
  void add_sites();

  SourceLines lines_;
  Trace trace_;
  std::map<CodeAddress, Counts> counts_;
  std::map<CodeAddress, Counts> shares_;
  std::vector<CodeAddress> launch_places_;
  std::set<std::tuple<std::string, CodeAddress, CodeAddress>> seen_;
};

}  // namespace apod::emulator
