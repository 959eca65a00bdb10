/// @file
/// From addresses in a module's code to the student's lines.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/problem/trace.hpp"

/// In a function that a module calls: the place that called it.
#define APOD_CALLER() reinterpret_cast<::apod::emulator::CodeAddress>(__builtin_return_address(0))
#define APOD_PLACE_OR_CALLER(place) ((place) != 0 ? (place) : APOD_CALLER())

namespace apod::emulator {

/// The return address of a call from a module; 0 for nowhere.
using CodeAddress = std::uintptr_t;

/// Where the module that holds the place is loaded; 0 if there is none. Slow.
std::uintptr_t module_base(CodeAddress place);

/// Asks `addr2line`, and remembers its answers. A library's code counts as the line that called it, if it was inlined
/// or its callers were noted.
class SourceLines {
 public:
  /// Looks up many at the price of one.
  void prefetch(const std::vector<CodeAddress>& places);

  /// An empty line if it cannot be told.
  SourceLine find(CodeAddress place);

  /// Whether a library defines the function. False if that cannot be told.
  bool is_library_function(const void* function);

  /// Notes who called the function that holds the place, if that is on the present stack. The first callers are kept
  /// unless `afresh`.
  void note_callers(CodeAddress place, bool afresh = false);
  std::vector<CodeAddress>& callers_of(CodeAddress place) { return callers_[place]; }

  /// Called when another module may come to lie where this one is.
  void forget_places();

 private:
  using Key = std::pair<std::string, std::uintptr_t>;  // a module's file, and an offset in it

  const Key& key_of(CodeAddress place);
  void look_up(const std::vector<CodeAddress>& places);

  std::map<Key, SourceLine> known_;
  std::set<Key> with_library_frame_;
  std::map<CodeAddress, Key> keys_;
  std::map<CodeAddress, std::vector<CodeAddress>> callers_;
};

}  // namespace apod::emulator
