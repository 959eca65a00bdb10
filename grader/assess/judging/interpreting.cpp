#include "grader/assess/judging/interpreting.hpp"

#include "common/base/files.hpp"
#include "common/text/json/json.hpp"
#include "grader/execute/interpreter/recording_json.hpp"
#include "grader/execute/session/session.hpp"

namespace apod {

std::vector<std::string> own_files(const Sources& sources) {
  std::vector<std::string> names;
  for (const auto& [name, text] : sources.files) names.push_back(name);
  return names;
}

Module build_for_interpreter(const Problem& problem, const Sources& sources, const CardModel& card, Limits limits) {
  limits.capability = card.capability;
  return build_module(problem, sources, Target::kInterpreter, limits);
}

Module briefed(Module module, const Sources& sources, const CardModel& card, const interpreter::Assembly& assembly) {
  nlohmann::json briefing = interpreter::Briefing{read_file(module.by_product(".ptx")), own_files(sources), assembly};
  briefing["card"] = card;
  module.briefing = json_text(briefing, -1);
  return module;
}

interpreter::Recording interpret(const Module& module, const Call& call, Limits limits) {
  constexpr double kLeastSeconds = 30;  // its work is bounded, but not the module's host code
  limits.call_seconds = std::max(limits.call_seconds, kLeastSeconds);
  try {
    return parse_json(Session(module, limits).run_interpreted(call));
  } catch (const nlohmann::json::exception&) {
    throw Failure(verdict::kCrash, "it wrote to a descriptor that belongs to the runner");
  }
}

}  // namespace apod
