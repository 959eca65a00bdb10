/// @file
/// nvcc's work for the interpreter, in halves that can run side by side. nvcc itself runs its steps in turn, since the
/// host's code embeds the device's. The interpreter reads that from other files, so here an empty stand-in is embedded.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace apod {

struct NvccHalves {
  std::map<std::string, std::string> files;  ///< To be written first.
  std::string script;                        ///< For the shell. It fails as nvcc would, and with its words.
};

/// From what `nvcc --keep --dryrun` says that it would do with `stem`.cu. Nothing, unless the steps are the usual ones.
std::optional<NvccHalves> split_nvcc_steps(const std::string& dry_run, const std::string& stem);

}  // namespace apod
