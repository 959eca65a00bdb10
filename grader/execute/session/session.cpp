#include "grader/execute/session/session.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <shared_mutex>

#include "common/base/clock.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/problem/inspection.hpp"
#include "grader/execute/runner/recording_json.hpp"

namespace apod {
namespace {

using nlohmann::json;

// Sealed against shrinking, which would let the runner crash the grader.
Descriptor make_shared_file() {
  Descriptor file(memfd_create("apod", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) != 0) {
    throw MachineError("cannot make shared memory");
  }
  return file;
}

std::string located(const Finding& finding) {
  const SourceLine& where = finding.where;
  return printable(where.file.empty() ? finding.message
                                      : fmt::format("{}:{}: {}", where.file, where.line, finding.message));
}

// A finding's kind becomes the verdict, so the runner must not be able to choose just any.
bool is_kind_of_finding(std::string_view kind) {
  constexpr std::array kKinds{"out_of_bounds",   "misaligned",        "uninitialised_read", "race",
                              "write_collision", "divergent_barrier", "host_pointer",       "device_pointer",
                              "cuda_error",      "needs_gpu"};
  return std::ranges::find(kKinds, kind) != kKinds.end();
}

Trace trace_without_findings(const json& reply) {
  if (!reply.contains("trace")) return {};
  Trace trace = reply["trace"];
  if (!trace.findings.empty()) throw failure_for(trace.findings);
  return trace;
}

void check_guards(const Buffer& buffer, Region region) {
  std::array<std::byte, kGuardBytes> intact{};
  fill_with_poison(intact);
  const auto size = static_cast<std::int64_t>(buffer.element_size);
  std::optional<std::int64_t> element;
  if (const auto at = first_difference(region.back_guard(), intact)) {
    element = static_cast<std::int64_t>(buffer.bytes.size() + *at) / size;
  } else if (const auto before = first_difference(region.front_guard(), intact)) {
    element = -((static_cast<std::int64_t>(kGuardBytes - *before) + size - 1) / size);
  }
  if (!element) return;
  throw Failure(verdict::kOutOfBounds,
                fmt::format("it wrote {}[{}], but the array holds {}\nis every index tested against the count?",
                            buffer.name, *element, counted(static_cast<std::int64_t>(buffer.count()), "value")));
}

void check_unchanged(const Buffer& buffer, Region region) {
  if (const auto at = first_difference(region.array(), buffer.bytes)) {
    throw Failure(verdict::kInputModified, fmt::format("it changed {}[{}], which is an input\nwork on a copy from "
                                                       "context.scratch",
                                                       buffer.name, *at / buffer.element_size));
  }
}

}  // namespace

Failure failure_for(std::vector<Finding> findings) {
  // The races around a barrier that some threads miss are its consequences.
  std::ranges::stable_partition(findings, [](const Finding& finding) { return finding.kind == "divergent_barrier"; });
  constexpr std::size_t kFindingsShown = 3;
  std::vector<std::string> messages;
  for (const Finding& finding : findings) {
    if (messages.size() < kFindingsShown) messages.push_back(located(finding));
  }
  const std::string& kind = findings.at(0).kind;
  return {is_kind_of_finding(kind) ? kind : verdict::kCrash, joined(messages, "\n")};
}

Session::Session(const Module& module, const Limits& limits, std::vector<std::string> launcher, Watching watching)
    : shared_file_(make_shared_file()),
      connection_(module, limits, shared_file_.get(), std::move(launcher), watching),
      uses_card_(module.target == Target::kGpu) {}

Region Session::region(const Call& call, std::size_t i) const {
  return shared_.region(slots_[i].offset, call.buffers()[i]->bytes.size());
}

// Returns the request that it made.
json Session::bind(const Call& call) {
  slots_.clear();
  json arrays = json::array();
  std::size_t size = 0;
  for (const auto& buffer : call.buffers()) {
    slots_.push_back({buffer->owner, size, {}});
    arrays.push_back({{"name", buffer->name},
                      {"offset", size},
                      {"bytes", buffer->bytes.size()},
                      {"count", buffer->count()},
                      {"input", buffer->role != Buffer::Role::kOutput},
                      {"output", buffer->role != Buffer::Role::kInput},
                      {"on_host", buffer->on_host}});
    size += (buffer->bytes.size() / kGuardBytes + 3) * kGuardBytes;
  }
  if (size > shared_.bytes().size()) {
    if (ftruncate(shared_file_.get(), static_cast<off_t>(size)) != 0) throw MachineError("cannot grow shared memory");
    shared_ = Mapping(shared_file_.get(), size);
  }
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    fill_with_poison(region(call, i).front_guard());
    fill_with_poison(region(call, i).back_guard());
  }
  json request = {{"do", "bind"}, {"size", size}, {"arrays", arrays}};
  connection_.ask(request);
  return request;
}

// Returns the request that has the runner load them.
json Session::stage_inputs(const Call& call) {
  const auto same_buffer = [](const Slot& slot, const auto& buffer) { return slot.owner == buffer->owner; };
  if (!std::ranges::equal(slots_, call.buffers(), same_buffer)) bind(call);

  json changed = json::array();
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Buffer& buffer = *call.buffers()[i];
    if (buffer.role == Buffer::Role::kOutput || slots_[i].sent_version == buffer.version) continue;
    copy_bytes(buffer.bytes, region(call, i).array());
    slots_[i].sent_version = buffer.version;
    changed.push_back(i);
  }
  json numbers = json::object();  // as text, since JSON has no infinity
  for (const auto& [name, value] : call.numbers()) numbers[name] = fmt::format("{}", value);
  return {{"do", "load"}, {"numbers", numbers}, {"changed", changed}};
}

json Session::make_call(bool in_a_loop, CallReport& report) {
  static std::shared_mutex card;
  std::unique_lock alone(card, std::defer_lock);
  std::shared_lock among_others(card, std::defer_lock);
  if (uses_card_) is_timed_ ? alone.lock() : among_others.lock();
  const json request = {{"do", in_a_loop ? "loop" : "run"}};
  const auto start = std::chrono::steady_clock::now();
  json ran = connection_.ask(request);
  report.witnessed_ms = milliseconds_since(start);
  return ran;
}

CallReport Session::exchange(Call& call, bool check_inputs, bool in_a_loop) {
  const json load = stage_inputs(call);
  const auto handed_over = std::chrono::steady_clock::now();
  const json loaded = connection_.ask(load);
  trace_without_findings(loaded);
  CallReport report{.round_trip_ms = milliseconds_since(handed_over)};

  const json ran = make_call(in_a_loop, report);
  const auto ended = std::chrono::steady_clock::now();
  report.trace = trace_without_findings(ran);
  report.milliseconds = ran.at("ms");
  if (in_a_loop) ran.at("loop_ms").get_to(report.loop_ms);
  report.scratch_bytes = ran.at("scratch_bytes");
  report.upload_ms = loaded.at("transfer_ms");
  report.download_ms = connection_.ask({{"do", "fetch"}, {"inputs", check_inputs}}).at("transfer_ms");
  report.round_trip_ms += report.witnessed_ms + milliseconds_since(ended);
  return report;
}

CallReport Session::run(Call& call, bool check_inputs, bool in_a_loop) {
  CallReport report;
  try {
    report = exchange(call, check_inputs, in_a_loop);
  } catch (const json::exception&) {
    throw Failure(verdict::kCrash, "it wrote to a descriptor that belongs to the runner");
  }
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Buffer& buffer = *call.buffers()[i];
    check_guards(buffer, region(call, i));
    if (buffer.role != Buffer::Role::kInput) {
      copy_bytes(region(call, i).array(), buffer.bytes);  // judged in private, where the runner cannot change it
    } else if (check_inputs) {
      check_unchanged(buffer, region(call, i));
    }
  }
  for (const auto& buffer : call.buffers()) {
    if (buffer->role == Buffer::Role::kInput) continue;
    if (const Mismatch unfit = find_unfit_value(*buffer)) throw Failure(verdict::kWrongAnswer, *unfit);
  }
  return report;
}

std::optional<Session::Outputs> Session::run_probed(const Call& call, const KernelProbe& probe) {
  if (slots_.empty()) connection_.ask(stage_inputs(call));
  const json reply = connection_.ask({{"do", "probe"}, {"probe", probe}});
  if (!reply.contains("finished") || reply["finished"] != true) return std::nullopt;
  Outputs outputs;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const std::span<const std::byte> bytes = region(call, i).array();
    if (call.buffers()[i]->role != Buffer::Role::kInput)
      outputs[call.buffers()[i].get()] = {bytes.begin(), bytes.end()};
  }
  return outputs;
}

void Session::record(const RecordingPlan& plan) { connection_.ask({{"do", "record"}, {"plan", plan}}); }

Recording Session::recorded() {
  try {
    return connection_.ask({{"do", "recorded"}}).at("recording");
  } catch (const json::exception&) {
    throw Failure(verdict::kCrash, "it wrote to a descriptor that belongs to the runner");
  }
}

std::vector<std::string> Session::save(const Module& module, const Call& call, const Spot& stop,
                                       const std::filesystem::path& folder) {
  const json requests = {open_request(module, Watching::kByLine), json{{"do", "stop"}, {"spot", stop}}, bind(call),
                         stage_inputs(call), json{{"do", "run"}}};
  write_file(folder / protocol::kSavedRequests, requests.dump());
  write_file(folder / protocol::kSavedArrays,
             std::string_view(reinterpret_cast<const char*>(shared_.bytes().data()), shared_.bytes().size()));
  return {runner_program(module.target), folder.string()};
}

std::string Session::run_interpreted(const Call& call) {
  trace_without_findings(connection_.ask(stage_inputs(call)));
  const json ran = connection_.ask({{"do", "run"}});
  trace_without_findings(ran);
  return ran.value("interpreted", "");
}

Session::Sampled Session::run_sampled(const Call& call) {
  try {
    Counts totals;
    for (const json& request : {stage_inputs(call), json{{"do", "run"}}}) {
      const Trace trace = connection_.ask(request).value("trace", Trace());
      if (!trace.findings.empty() && trace.findings[0].kind != verdict::kNeedsGpu) return {failure_for(trace.findings)};
      if (!trace.findings.empty() || trace.is_cut_short) return {};
      for (const auto& [name, amount] : trace.totals) totals[name] += amount;
    }
    return {.can_go_on = true, .totals = std::move(totals)};
  } catch (const Failure&) {
    return {};
  } catch (const json::exception&) {
    return {};
  }
}

}  // namespace apod
