#include "grader/measure/estimate/estimate.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "common/base/error.hpp"
#include "common/tests/support/support.hpp"
#include "grader/assess/judging/cases.hpp"
#include "grader/assess/judging/interpreting.hpp"
#include "grader/assess/judging/variants.hpp"
#include "grader/assess/tests/submissions.hpp"
#include "grader/execute/kit.hpp"
#include "grader/execute/modules/nvcc_halves.hpp"
#include "grader/execute/plugins/plugins.hpp"
#include "grader/execute/session/session.hpp"
#include "grader/measure/history/files/run_files.hpp"
#include "grader/measure/history/tests/made_up_runs.hpp"

namespace apod::estimating {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

#define APOD_SKIP_WITHOUT_NVCC() \
  if (!kit::cuda_compiler()) GTEST_SKIP() << "needs nvcc"

TEST(CardFiles, AreFoundByAnySpellingOfTheirNames) {
  EXPECT_EQ(card_models().size(), 6);
  EXPECT_EQ(find_card_model("NVIDIA H100 80GB HBM3")->capability, 90);
  EXPECT_EQ(find_card_model("rtx3060")->name, "RTX 3060");
  EXPECT_EQ(find_card_model("Tesla T4")->name, "T4");
  EXPECT_FALSE(find_card_model("RTX A1000"));
  EXPECT_FALSE(find_card_model("T400"));
  EXPECT_THAT([] { require_card_model("V100"); }, ::testing::ThrowsMessage<InputError>(HasSubstr("RTX 4090")));

  const TemporaryFolder folder;
  nlohmann::json file = require_card_model("T4");
  write_file(folder / "own.json", file.dump());
  EXPECT_EQ(require_card_model(folder / "own.json").sms, 40);
  write_file(folder / "like.json", R"({"name": "Half", "like": "RTX 3060", "sms": 14})");
  const CardModel half = require_card_model(folder / "like.json");
  EXPECT_EQ(half.sms, 14);
  EXPECT_EQ(half.capability, 86);
  EXPECT_EQ(half.branch_cycles, require_card_model("H200").branch_cycles);
  write_file(folder / "like.json", R"({"like": "../own"})");
  EXPECT_THAT([&] { require_card_model(folder / "like.json"); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("none of the kit's cards")));
  file["sms"] = 0;
  write_file(folder / "own.json", file.dump());
  EXPECT_THAT([&] { require_card_model(folder / "own.json"); }, ::testing::ThrowsMessage<InputError>(HasSubstr("sms")));
}

void expect_right_answers(const Exercise& exercise, const Sources& sources) {
  const CardModel card = require_card_model(kUsualCard);
  const Module module = build_for_interpreter(*exercise.problem, sources, card, {});
  const std::vector<DrawnCase> cases = draw_cases(exercise, Target::kEmulator, {.seed = 1});
  Trial& trial = *cases.back().trial;
  Session(briefed(module, sources, card, {}), {}).run(trial.call());
  Random random(1);
  Sample sample(random, 1e7);
  EXPECT_EQ(trial.check(sample), std::nullopt) << sources.main;
}

// Between them: divergent loops, sorts, shuffles, votes, atomics, WMMA, and a host that waits for results.
TEST(Interpreter, GivesTheRightAnswersWhereItRunsEveryBlock) {
  APOD_SKIP_WITHOUT_NVCC();
  for (const char* id : {"04/kd_tree", "05/embed", "07/icp"}) {
    const Exercise& exercise = *find_kit_exercise(id);
    expect_right_answers(exercise, *kit_sources(exercise.solution()));
  }
  const Entry voting = testing::entry_of(
      "03/compact",
      read_file(testing::source_folder() / "stages/03_segmented_reductions/solution/styles/compact_odd_launch.cu"));
  expect_right_answers(voting.exercise, *voting.sources);
}

TEST(Estimate, TellsHabitsApartAndScalesUpLoopsThatItCannotRun) {
  APOD_SKIP_WITHOUT_NVCC();
  const Entry entry = testing::entry_of(
      "01/transform", read_file(testing::source_folder() / "grader/measure/estimate/tests/habits.cu"));
  const Estimate estimate = estimate_exercise(entry.exercise, *entry.sources, require_card_model("H100"), {});
  ASSERT_FALSE(estimate.is_rough) << estimate.doubts.at(0);
  std::map<std::string, double> ms;
  for (const history::KernelUse& kernel : estimate.kernels) ms[kernel.name] = kernel.milliseconds;
  EXPECT_GT(ms.at("read_across"), 2 * ms.at("read_along"));
  EXPECT_GT(ms.at("add_rows<32>"), 8 * ms.at("add_rows<33>"));
  EXPECT_GT(ms.at("square_by_pow"), 20 * ms.at("square_by_product"));
  EXPECT_GT(ms.at("add_to_one"), 20 * ms.at("add_to_own"));
  EXPECT_NEAR(ms.at("add_in_shared<double>") / ms.at("add_in_shared<float>"), 1.5, 0.3);
  EXPECT_GT(ms.at("count_in_named"), 10 * ms.at("count_in_one"));
  EXPECT_GT(ms.at("keep_sums<1>"), 10 * ms.at("keep_sums<8>"));
  EXPECT_GT(ms.at("work_if_early<16384>"), 6 * ms.at("work_if_early<1024>"));
  EXPECT_GT(ms.at("read_at_random<67108864u>"), 2 * ms.at("read_at_random<2097152u>"));
  EXPECT_NEAR(ms.at("walk_alone<65536>") / ms.at("walk_alone<1>") / 65536, 1, 0.35);

  EXPECT_EQ(estimate.bound, "latency");
  EXPECT_THAT(estimate.lines.at(0).text, HasSubstr("in[column]"));
  EXPECT_THAT(estimate.gains.at(0).change, HasSubstr("fill the card"));
}

TEST(Estimate, GoesOnWhenAMadeUpCountSizesALaunch) {
  APOD_SKIP_WITHOUT_NVCC();
  const Entry entry = testing::entry_of("01/transform", R"(#include <apod/transform.hpp>
__global__ void count_in_last(int* count) { if (blockIdx.x + 1 == gridDim.x) *count = 5; }
__global__ void clear(float* out) { out[blockIdx.x] = 0; }
void transform(apod::Points, apod::Pose, apod::MutablePoints moved, apod::Context& context) {
  int* count = context.scratch<int>(1);
  count_in_last<<<1 << 26, 256>>>(count);
  int blocks = 0;
  cudaMemcpy(&blocks, count, sizeof blocks, cudaMemcpyDeviceToHost);
  clear<<<blocks, 1>>>(moved.x);
  clear<<<blocks - 1, 1>>>(moved.x);
})");
  const Estimate estimate = estimate_exercise(entry.exercise, *entry.sources, require_card_model("H100"), {});
  EXPECT_FALSE(estimate.is_rough);
  EXPECT_THAT(estimate.doubts, ::testing::Contains(HasSubstr("made-up")));
  EXPECT_LT(estimate.timing.milliseconds, 200);
}

TEST(Estimate, CompilesInHalvesOnlyWhereItKnowsEveryStepOfNvcc) {
  const std::string steps = R"(#$ PATH=/it's here
#$ gcc -E "m.cu" -o "m.cpp4.ii"
#$ cudafe++ --gen_c_file_name "m.cudafe1.cpp" --gen_module_id_file --module_id_file_name "m.module_id"
#$ gcc -E "m.cu" -o "m.cpp1.ii"
#$ cicc "m.cpp1.ii" -o "m.ptx"
#$ ptxas "m.ptx" -o "m.sm_90.cubin"
#$ fatbinary "--image3=file=m.sm_90.cubin" --embedded-fatbin="m.fatbin.c"
#$ gcc -c "m.cudafe1.cpp" -o "m.o"
)";
  const std::string link = "#$ g++ \"m.o\" -o \"m.so\"\n";
  const std::optional<NvccHalves> halves = split_nvcc_steps(steps + link, "m");
  ASSERT_TRUE(halves);
  EXPECT_THAT(halves->script, AllOf(HasSubstr(R"(export 'PATH=/it'\''s here')"), Not(HasSubstr("--gen_module_id"))));
  EXPECT_FALSE(split_nvcc_steps(steps, "m"));
  EXPECT_FALSE(split_nvcc_steps(steps + "#$ nvlink\n" + link, "m"));
}

class EstimateCommand : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(testing::run_apod({"init", workspace_.path()}).exit_code, 0); }
  void put(const std::string& name, const std::string& text) const {
    write_file(workspace_ / "01_naive_gpu" / name, text);
  }
  ProcessResult apod(const std::vector<std::string>& arguments) const {
    return testing::run_apod(arguments, workspace_.path());
  }

  TemporaryFolder workspace_;
};

// The times that cards took are in docs/estimates/timings.tsv.
TEST_F(EstimateCommand, ComesNearWhatACardTookAndSaysWhy) {
  APOD_SKIP_WITHOUT_NVCC();
  put("nearest.cu", testing::solution_text("01/nearest"));
  const ProcessResult shown = apod({"estimate", "--card", "H100", "--json"});
  ASSERT_EQ(shown.exit_code, 0) << shown.err;
  const nlohmann::json exercises = nlohmann::json::parse(shown.out).at("exercises");
  ASSERT_EQ(exercises.size(), 1);
  EXPECT_EQ(exercises[0]["id"], "01/nearest");
  EXPECT_NEAR(exercises[0]["milliseconds"].get<double>() / 5.42, 1, 0.4);
  EXPECT_EQ(exercises[0]["bound"], "latency");
  EXPECT_THAT(apod({"estimate"}).out, AllOf(HasSubstr("estimated"), ContainsRegex("nearest.cu:[0-9]+ takes"),
                                            HasSubstr("roofline"), Not(HasSubstr("from published figures"))));
  EXPECT_THAT(apod({"estimate", "--card", "T4"}).out, HasSubstr("from published figures"));
}

TEST_F(EstimateCommand, FallsBackOnTheEmulatorAndSaysThatThisIsRougher) {
  const std::string solution = testing::solution_text("01/transform");
  put("transform.cu",
      *replace_once(solution, "if (points.count == 0) return;", "size_t free, all; cudaMemGetInfo(&free, &all);"));
  const ProcessResult shown = apod({"estimate", "01/transform", "--json"});
  ASSERT_EQ(shown.exit_code, 0) << shown.err;
  const nlohmann::json estimate = nlohmann::json::parse(shown.out)["exercises"][0];
  EXPECT_EQ(estimate["rough"], true);
  EXPECT_EQ(estimate["bound"], "memory");
  EXPECT_THAT(estimate["doubts"][0].get<std::string>(), HasSubstr("rougher"));
}

TEST_F(EstimateCommand, CallsAnUntouchedStarterNotStarted) {
  for (const char* command : {"estimate", "bench", "profile"}) {
    const ProcessResult shown = apod({command, "01/nearest"});
    EXPECT_EQ(shown.exit_code, 1) << command;
    EXPECT_THAT(shown.out, HasSubstr("not started")) << command;
  }
  const TemporaryFolder marks;
  EXPECT_THAT(apod({"grade", ".", "--out", marks.path()}).out,
              AllOf(ContainsRegex("07/icp +not started"), Not(HasSubstr("wrong"))));
  EXPECT_THAT(apod({"estimate", "--card", "V100"}).err, HasSubstr("choose one of"));
}

TEST_F(EstimateCommand, BenchesSideVersionsAndKeepsEstimatesApartUntilARealRunComes) {
  const std::string solution = testing::solution_text("01/transform");
  put("transform.cu", solution);
  put("transform.tiny.cu", *replace_once(solution, "kThreads = 256", "kThreads = 4"));
  const ProcessResult benched = apod({"bench", "--backend", "cpu"});
  ASSERT_EQ(benched.exit_code, 0) << benched.out << benched.err;
  EXPECT_THAT(benched.out, AllOf(HasSubstr("version tiny"), HasSubstr("est. kernel ms")));
  EXPECT_THAT(apod({"check", "01/transform", "--backend", "cpu"}).out, HasSubstr("01/transform.tiny  pass"));
  EXPECT_THAT(apod({"table", "improvements", "01/transform"}).out, ContainsRegex("tiny \\| latest .* faster"));

  history::save_run(workspace_.path(), testing::made_up_run("", {testing::made_up_time("00/nearest", 50)}, ""));
  EXPECT_THAT(apod({"table", "--format", "csv"}).out, ContainsRegex(",ms,.*,est. ms,"));
  history::Run real = testing::made_up_run("", {testing::made_up_time("01/transform", 7)}, "NVIDIA H100");
  real.time = "2000";
  history::save_run(workspace_.path(), real);
  EXPECT_THAT(apod({"table", "--card", "H100"}).out, AllOf(HasSubstr("7.00"), Not(HasSubstr("est. "))));
  EXPECT_THAT(apod({"table", "--card", "estimated"}).out, HasSubstr("est. ms"));
}

}  // namespace
}  // namespace apod::estimating
