#include "grader/emulator/tests/support/conformance.hpp"

#include <gmock/gmock.h>

#include <set>

#include "common/base/text.hpp"

namespace apod::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Trace trace_of(const std::string& program, const std::string& name) {
  return emulate(conformance_build(program + ".so"), {name}).trace;
}

std::string program_name(const ::testing::TestParamInfo<std::string>& program) { return program.param; }

class BuiltProgram : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam().starts_with("librar") && !std::filesystem::exists(conformance_build(GetParam() + ".so"))) {
      GTEST_SKIP() << "needs the headers of CUB, Thrust and libcu++";
    }
  }
};

class RecordedProgram : public BuiltProgram {};
INSTANTIATE_TEST_SUITE_P(Conformance, RecordedProgram, ::testing::ValuesIn(recorded_programs()), program_name);

TEST_P(RecordedProgram, GivesTheCardsResultsAndNoFinding) {
  const bool asks_nvcc = GetParam() == "resources";  // which needs the source
  if (asks_nvcc && !find_program("nvcc")) GTEST_SKIP() << "needs nvcc";
  const Emulation run = emulate(asks_nvcc ? conformance_source("resources.cu") : conformance_build(GetParam() + ".so"));
  EXPECT_EQ(run.process.err, "");
  EXPECT_EQ(run.process.out, read_file(conformance_source(GetParam() + ".txt")));
}

class FaultyProgram : public BuiltProgram {};
INSTANTIATE_TEST_SUITE_P(Conformance, FaultyProgram, ::testing::ValuesIn(faulty_programs()), program_name);

TEST_P(FaultyProgram, HasEveryFaultFoundOnItsLineAndNothingElse) {
  const std::string file = GetParam() + ".cu";
  constexpr std::string_view kMark = "// finds ";
  std::multiset<std::string> expected;
  const std::string source = read_file(conformance_source(file));
  int number = 0;
  for (const std::string_view line : lines_of(source)) {
    ++number;
    const std::size_t mark = line.find(kMark);
    if (mark == std::string_view::npos) continue;
    expected.insert(file + ":" + std::to_string(number) + " " + std::string(line.substr(mark + kMark.size())));
  }

  std::multiset<std::string> found;
  for (const std::string& name : cases_of(GetParam())) {
    const Emulation run = emulate(conformance_build(GetParam() + ".so"), {name});
    EXPECT_EQ(run.process.exit_code, 1) << name;
    for (const auto& [kind, where, message] : run.trace.findings) {
      found.insert(where.file + ":" + std::to_string(where.line) + " " + kind);
    }
  }
  EXPECT_GE(expected.size(), cases_of(GetParam()).size());
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(found, expected);
}

TEST(Conformance, MessagesNameTheBlockTheThreadsAndBothLines) {
  const Finding race = trace_of("faults", "syncwarp_for_a_block").findings.at(0);
  EXPECT_THAT(
      race.message,
      AllOf(HasSubstr("line " + std::to_string(race.where.line - 2) + ", thread 0 of block 0 writes"),
            HasSubstr("line " + std::to_string(race.where.line) + ", thread 32 reads"), HasSubstr("shared `tile`")));
  EXPECT_THAT(trace_of("faults", "read_past_the_end").findings.at(0).message,
              AllOf(HasSubstr("thread 63 of block 1 reads element 8,192"), HasSubstr("holds 8,192 elements")));
}

TEST(Conformance, EachMissingBarrierGetsItsOwnAdvice) {
  const std::pair<const char*, const char*> cases[] = {
      {"no_barrier_after_the_load", "missing after the writes on"},
      {"racing_store_changes_nothing", "missing after the writes on"},
      {"no_barrier_before_the_next_load", "is a __syncthreads() missing after the reads on"},
      {"sum_without_barriers", "missing between one step and the next"},
      {"histogram_without_atomics", "combine the values with an atomic"},
      {"last_block_overwrites_without_a_fence", "needs a __threadfence()"},
      {"no_second_barrier_in_a_loop", "is a second __syncthreads() missing after the reads on"}};
  for (const auto& [name, advice] : cases) {
    EXPECT_THAT(trace_of("faults", name).findings.at(0).message, HasSubstr(advice)) << name;
  }
}

TEST(Counts, SectorsFollowTheStride) {
  const std::pair<const char*, double> patterns[] = {{"coalesced", 4}, {"shifted", 5},   {"stride_2", 8},
                                                     {"stride_8", 32}, {"broadcast", 1}, {"backwards", 4},
                                                     {"vectors", 16},  {"triples", 12}};
  for (const auto& [name, sectors] : patterns) {
    const Counts totals = trace_of("patterns", name).totals;
    EXPECT_EQ(totals.at("global_load_sectors") / totals.at("global_load_requests"), sectors) << name;
  }
}

TEST(Counts, BankConflictsFollowTheRowLengthAndTheWidth) {
  const std::pair<const char*, double> patterns[] = {{"transposed", 31},
                                                     {"transposed_padded", 0},
                                                     {"transposed_shorts", 15},
                                                     {"transposed_pairs", 30},
                                                     {"transposed_vectors", 4}};
  for (const auto& [name, conflicts_per_warp] : patterns) {
    EXPECT_EQ(trace_of("patterns", name).totals.at("bank_conflicts"), 32 * conflicts_per_warp) << name;
  }
}

TEST(Counts, LanesMeetAgainAfterAnUnevenInnerLoop) {
  const Counts totals = trace_of("patterns", "halo").totals;
  EXPECT_EQ(totals.at("global_load_sectors"), 4 * (4 + 1));
  EXPECT_EQ(totals.at("bank_conflicts"), 0);
}

TEST(Counts, TellHowTheWorkIsShared) {
  const Trace trace = trace_of("patterns", "uneven_sum");
  const Counts expected = {{"launches", 1},
                           {"threads", 128},
                           {"barriers", 2},
                           {"shuffles", 20},
                           {"global_float_atomics", 4},
                           {"global_load_bytes", 768},
                           {"max_thread_load_bytes", 12},
                           {"max_warp_load_bytes", 384},
                           {"max_block_load_bytes", 512},
                           {"shared_load_bytes", 0},
                           {"device_to_host_bytes", 32768}};
  for (const auto& [name, count] : expected) EXPECT_EQ(trace.totals.at(name), count) << name;

  const std::string source = read_file(conformance_source("patterns.cu"));
  const auto shuffling =
      std::ranges::find_if(trace.lines, [](const LineCounts& line) { return line.counts.contains("shuffles"); });
  ASSERT_NE(shuffling, trace.lines.end());
  EXPECT_THAT(std::string(lines_of(source).at(shuffling->where.line - 1)), HasSubstr("__shfl_down_sync"));
}

}  // namespace
}  // namespace apod::testing
