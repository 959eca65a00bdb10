/// @file
/// Runs nvcc's build of an exercise in the interpreter, which sees whole warps.
#pragma once

#include "common/problem/call.hpp"
#include "grader/execute/cards/card_model.hpp"
#include "grader/execute/interpreter/recording.hpp"
#include "grader/execute/modules/module.hpp"

namespace apod {

/// The card that is meant where none is named.
constexpr const char* kUsualCard = "H100";

/// The names that a Site's `file` counts through.
std::vector<std::string> own_files(const Sources& sources);

/// As build_module().
Module build_for_interpreter(const Problem& problem, const Sources& sources, const CardModel& card, Limits limits);

/// Such a module, ready for a session. A kernel that the assembly lacks is taken to need few.
Module briefed(Module module, const Sources& sources, const CardModel& card, const interpreter::Assembly& assembly);

/// @throws Failure, with `needs_gpu` and a name for what the interpreter lacks.
interpreter::Recording interpret(const Module& module, const Call& call, Limits limits);

}  // namespace apod
