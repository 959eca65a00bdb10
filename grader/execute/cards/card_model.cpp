#include "grader/execute/cards/card_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/text/json/json.hpp"
#include "grader/execute/kit.hpp"

namespace apod {
namespace {

constexpr int kCardFormat = 1;

// In two lists, since the library takes 63 at most.
#define APOD_CARD_KEYS                                                                                              \
  name, source, capability, sms, clock_mhz, memory_gb, l2_mb, l1_and_shared_kb, shared_kb, threads, blocks,         \
      fp32_lanes, fp64_lanes, int_lanes, special_lanes, conversion_lanes, shuffle_lanes, constant_lanes,            \
      division_lanes, tensor_lanes, l1_bytes, l1_requests, l1_lines, link_bytes, link_lines, l1_sharing,            \
      shared_swap_passes, l2_gb_per_s, l2_store_cost, l2_lone_bytes, l2_atomic_bytes, l2_kept_share, dram_gb_per_s, \
      dram_lone_bytes, dram_queueing, branch_cycles, parting_cycles
#define APOD_MORE_CARD_KEYS                                                                                        \
  barrier_cycles, special_cycles, division_cycles, shared_cycles, pass_cycles, l1_cycles, l2_cycles, dram_cycles,  \
      l2_spread_cycles, dram_spread_cycles, block_cycles, slice_bytes, atomic_ns, wide_atomic_ns, float_atomic_ns, \
      block_ns, block_sort_pass_us, sort_pass_us, sort_share, scan_us, scan_share, launch_us, call_us, queued_us,  \
      wait_us, waking_us, waking_call_us, pcie_gb_per_s, pageable_gb_per_s, small_allocation_us, allocation_us,    \
      allocation_gb_per_s, pinning_us, pinning_gb_per_s, registering_gb_per_s, managed_gb_per_s, stream_us

nlohmann::json keys_of_kit_card(const std::string& name) {
  std::string stem = lower_case(name);
  std::ranges::replace(stem, ' ', '_');
  const std::filesystem::path file = kit::share_folder() / "cards" / (stem + ".json");
  if (stem.find('/') != std::string::npos || !std::filesystem::exists(file))
    throw InputError(fmt::format("a card's file is like '{}', which is none of the kit's cards", printable(name)));
  return parse_json(read_file(file));
}

CardModel read_card_file(const std::filesystem::path& file) {
  try {
    nlohmann::json keys = parse_json(read_file(file));
    if (keys.value("format", kCardFormat) > kCardFormat) {
      throw InputError(fmt::format("{}: its format is newer than this apod reads", file.string()));
    }
    while (keys.contains("like")) {
      nlohmann::json related = keys_of_kit_card(keys["like"]);
      keys.erase("like");
      related.update(keys);
      keys = std::move(related);
    }
    for (const auto& [key, value] : keys.items()) {
      if (value.is_number() && value <= 0) throw InputError(fmt::format("{}: {} must be above 0", file.string(), key));
    }
    return keys;
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{} is no card's file: {}", file.string(), printable(error.what())));
  }
}

// The part of a card's name that tells it from others, such as "3060", with no digit beside it.
bool mentions(const std::string& text, const CardModel& card) {
  const std::string mark = lower_case(card.name.substr(card.name.rfind(' ') + 1));
  const std::string padded = " " + lower_case(text) + " ";
  const std::size_t at = padded.find(mark);
  const auto is_digit = [&](std::size_t i) { return std::isdigit(static_cast<unsigned char>(padded[i])) != 0; };
  return at != std::string::npos && !is_digit(at - 1) && !is_digit(at + mark.size());
}

}  // namespace

void to_json(nlohmann::json& nlohmann_json_j, const CardModel& nlohmann_json_t) {
  nlohmann_json_j["format"] = kCardFormat;
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, APOD_CARD_KEYS))
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, APOD_MORE_CARD_KEYS))
}

void from_json(const nlohmann::json& nlohmann_json_j, CardModel& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, APOD_CARD_KEYS))
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, APOD_MORE_CARD_KEYS))
}

const std::vector<CardModel>& card_models() {
  static const std::vector<CardModel> cards = [] {
    std::vector<CardModel> all;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(kit::share_folder() / "cards")) {
      if (file.extension() == ".json") all.push_back(read_card_file(file));
    }
    std::ranges::sort(all, {}, &CardModel::name);
    return all;
  }();
  return cards;
}

std::optional<CardModel> find_card_model(const std::string& text) {
  for (const CardModel& card : card_models()) {
    if (mentions(text, card)) return card;
  }
  return std::nullopt;
}

CardModel require_card_model(const std::string& name_or_file) {
  if (name_or_file.ends_with(".json")) return read_card_file(name_or_file);
  if (const std::optional<CardModel> card = find_card_model(name_or_file)) return *card;
  std::vector<std::string> names;
  for (const CardModel& card : card_models()) names.push_back(card.name);
  throw InputError(fmt::format("there is no file for a card '{}'\nchoose one of {}, or name a card's .json file",
                               printable(name_or_file), joined(names, ", ")));
}

}  // namespace apod
