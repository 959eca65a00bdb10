#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/command/command.hpp"
#include "common/cuda/card.hpp"
#include "common/text/json/json.hpp"
#include "grader/measure/calibrate/microbenchmarks.hpp"

namespace apod {
namespace {

class CalibrateCommand final : public Command {
 public:
  std::vector<Option> options() override {
    return {{"--out", &file_, "The card's file to write, which ends in .json"}};
  }

  Exit run() override {
    if (file_.extension() != ".json") throw InputError("--out must end in .json, by which --card knows a file");
    if (!find_card().card) throw InputError("calibrate needs a GPU: " + find_card().why_not);
#if APOD_HAVE_CUDA
    nlohmann::json card = estimating::measure_card();
    constexpr double kLeast = 0.001;  // a difference of two times may come out below 0, which no card's file may hold
    for (nlohmann::json& value : card) {
      if (value.is_number_float() && !(value.get<double>() > 0)) value = kLeast;
    }
    write_file(file_, json_text(card));
    fmt::print("wrote {0}. On any machine: apod estimate --card {0}\n", file_.string());
#endif
    return Exit::kDone;
  }

 private:
  std::filesystem::path file_ = "card.json";
};

const bool kCalibrateRegistered = register_command<CalibrateCommand>(
    "calibrate", "Instructor", "Measure this GPU, and write the file that estimates need");

}  // namespace
}  // namespace apod
