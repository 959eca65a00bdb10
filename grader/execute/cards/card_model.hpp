/// @file
/// What is known of a kind of card without having one. A card's file is JSON, whose keys are these members' names.
/// With `"like": "H200"` it takes the keys that it lacks from that card of the kit.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace apod {

struct CardModel {
  std::string name;    ///< "H100", "RTX 3060"
  std::string source;  ///< Where its numbers come from, as every estimate says.
  int capability = 0;  ///< 90 for sm_90.
  int sms = 0;
  double clock_mhz = 0;  ///< Under load.
  double memory_gb = 0;
  double l2_mb = 0;

  /// What one SM holds. Its L1 cache is what shared memory leaves of `l1_and_shared_kb`.
  int l1_and_shared_kb = 0;
  int shared_kb = 0;
  int threads = 0;
  int blocks = 0;

  /// Results of one SM in a cycle. For Tensor Cores, multiply-adds of halves into floats.
  double fp32_lanes = 0;
  double fp64_lanes = 0;
  double int_lanes = 0;
  double special_lanes = 0;
  double conversion_lanes = 0;  ///< To or from 64 bits.
  double shuffle_lanes = 0;
  double constant_lanes = 0;  ///< When each reads another address of constant memory.
  double division_lanes = 0;  ///< Of 64-bit integers.
  double tensor_lanes = 0;

  /// What the memory pipeline of one SM does in a cycle.
  double l1_bytes = 0;            ///< Also of shared memory.
  double l1_requests = 0;         ///< To global memory, by whole warps.
  double l1_lines = 0;            ///< That it looks up.
  double link_bytes = 0;          ///< From the L2 cache.
  double link_lines = 0;          ///< The same, when each gives one sector.
  double shared_swap_passes = 0;  ///< What a compare-and-swap takes of shared memory, in passes of a load.

  /// The blocks of an SM that one fetch serves, if all sweep one long array. Those behind catch up, since they hit.
  double l1_sharing = 0;

  double l2_gb_per_s = 0;
  double l2_store_cost = 0;    ///< As a multiple of a load's.
  double l2_lone_bytes = 0;    ///< That the cache could deliver in the time of a sector that is alone in its line.
  double l2_atomic_bytes = 0;  ///< The same for an atomic that has no rival.
  double l2_kept_share = 0;    ///< Of its size, for data that all SMs read. A large cache is two halves with copies.
  double dram_gb_per_s = 0;
  double dram_lone_bytes = 0;
  double dram_queueing = 0;  ///< At a load u, latency has grown by this times u / (1 - u).

  /// Latencies, of a whole warp on an idle card.
  double branch_cycles = 0;
  double parting_cycles = 0;  ///< What a branch adds if the lanes go both ways.
  double barrier_cycles = 0;
  double special_cycles = 0;  ///< Also of a conversion.
  double division_cycles = 0;
  double shared_cycles = 0;
  double pass_cycles = 0;  ///< For each further pass through the banks.
  double l1_cycles = 0;
  double l2_cycles = 0;
  double dram_cycles = 0;
  double l2_spread_cycles = 0;  ///< The slowest of n lines comes ln(n) times this later than one does.
  double dram_spread_cycles = 0;
  double block_cycles = 0;  ///< From a block's end to the start of the one that takes its place.

  /// Atomics within so many bytes queue for one slice of the L2 cache.
  int slice_bytes = 0;
  double atomic_ns = 0;        ///< Between two of them.
  double wide_atomic_ns = 0;   ///< Between two of 8 bytes.
  double float_atomic_ns = 0;  ///< Between two on floats in one sector.
  double block_ns = 0;         ///< Between the starts of two blocks.

  /// The context's sort, for each 8 bits, and its scan: the time of a short array, and the share of DRAM's rate.
  double block_sort_pass_us = 0;  ///< If one block holds all keys.
  double sort_pass_us = 0;
  double sort_share = 0;
  double scan_us = 0;
  double scan_share = 0;

  /// The rest depends on the host too.
  double launch_us = 0;       ///< An empty launch on an idle card.
  double call_us = 0;         ///< The host's part in it.
  double queued_us = 0;       ///< The card's part, behind other work.
  double wait_us = 0;         ///< Until a waiting host notices the end.
  double waking_us = 0;       ///< What `bench` adds to each kernel's first launch, since its process has slept.
  double waking_call_us = 0;  ///< The same for the first call of each other kind.
  double pcie_gb_per_s = 0;
  double pageable_gb_per_s = 0;

  /// Each with its release.
  double small_allocation_us = 0;  ///< In a block that the driver already has.
  double allocation_us = 0;        ///< Of a block that a kernel uses, in a process that has slept.
  double allocation_gb_per_s = 0;
  double pinning_us = 0;
  double pinning_gb_per_s = 0;
  double registering_gb_per_s = 0;
  double managed_gb_per_s = 0;  ///< When a kernel touches it first.
  double stream_us = 0;

  double l2_kept_bytes() const { return l2_kept_share * l2_mb * (1 << 20); }
  double gflop_per_s() const { return 2 * fp32_lanes * sms * clock_mhz / 1e3; }
};

void to_json(nlohmann::json& file, const CardModel& card);
void from_json(const nlohmann::json& file, CardModel& card);

/// The cards that the kit has files for, by name.
const std::vector<CardModel>& card_models();

/// The kit's card that the text names, however it is spelt: "h100", "RTX3060", "NVIDIA A100-SXM4-40GB".
std::optional<CardModel> find_card_model(const std::string& text);

/// The same, or else the card in the file of that name. @throws InputError, with the names that there are.
CardModel require_card_model(const std::string& name_or_file);

}  // namespace apod
