// A runner: loads one module and calls it as the grader asks. It knows no problem, no reference and no expected answer.
#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>

#include "common/base/clock.hpp"
#include "common/base/files.hpp"
#include "common/base/step_range.hpp"
#include "grader/execute/runner/bound_call.hpp"
#include "grader/execute/runner/cpu_limit.hpp"
#include "grader/execute/runner/host_block.hpp"
#include "grader/execute/runner/last_words.hpp"
#include "grader/execute/runner/protocol.hpp"
#include "grader/execute/runner/recording_json.hpp"

namespace apod::runner {
namespace {

using nlohmann::json;
using Entry = void (*)(const Arguments&, Context&);

json transfer(const std::function<void()>& copies) {
  const auto start = std::chrono::steady_clock::now();
  copies();
  return {{"transfer_ms", milliseconds_since(start)}};
}

constexpr int kProbeFinished = 77;  // which a module that calls exit() is unlikely to choose

// The symbol that dlopen's complaint names, as C++.
std::string undefined_symbol(const std::string& complaint) {
  constexpr std::string_view kMarker = "undefined symbol: ";
  const std::size_t found = complaint.find(kMarker);
  if (found == std::string::npos) throw std::runtime_error(complaint);
  const std::string symbol = complaint.substr(found + kMarker.size());
  const std::unique_ptr<char, decltype(&free)> readable(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                        free);
  return readable ? readable.get() : symbol;
}

class Runner {
 public:
  json serve(const json& request) {
    const std::string action = request.at("do");
    if (request.contains("seconds")) limit_cpu_time(request["seconds"], *device_);
    if (action == "open") {
      device_->watch(request.at("watching"), request.at("ptxas"));
      device_->brief(request.at("briefing"));
      return open(request.at("module"));
    }
    if (action == "bind") return bind(request);
    if (action == "load") return load(request);
    if (action == "run") return execute(call_entry_);
    if (action == "loop") return loop();
    if (action == "probe") return probe(request.at("probe"));
    if (action == "fetch") return fetch(request.at("inputs"));
    if (action == "recorded") return {{"recording", device_->recorded()}};
    action == "stop" ? device_->stop_at(request.at("spot")) : device_->record(request.at("plan"));
    return json::object();
  }

 private:
  json open(const std::string& file) {
    void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);  // stays loaded: the process ends with it
    if (module == nullptr) return {{"undefined", undefined_symbol(dlerror())}};
    call_entry_ = reinterpret_cast<Entry>(dlsym(module, "apod_call"));
    prepare_entry_ = reinterpret_cast<Entry>(dlsym(module, "apod_prepare"));
    return call_entry_ != nullptr ? json::object() : json{{"undefined", "apod_call"}};
  }

  json bind(const json& request) {
    call_.arrays.clear();
    if (request.at("size") > shared_.bytes().size()) {
      device_->share({});
      shared_ = Mapping(protocol::kSharedMemory, request.at("size"));
      device_->share(shared_.bytes());
    }
    for (const json& array : request.at("arrays")) {
      const std::string name = array.at("name");
      const std::size_t bytes = array.at("bytes");
      auto block = array.at("on_host") ? std::make_unique<HostBlock>(name, bytes) : device_->allocate(name, bytes);
      call_.arrays.push_back({name, array.at("count"), array.at("input"), array.at("output"),
                              shared_.region(array.at("offset"), bytes), std::move(block)});
    }
    return json::object();
  }

  json load(const json& request) {
    call_.numbers.clear();
    for (const auto& number : request.at("numbers").items())
      call_.numbers[number.key()] = std::strtod(number.value().get<std::string>().c_str(), nullptr);
    return prepare(request.at("changed"));
  }

  json prepare(const std::vector<std::size_t>& changed) {
    device_->reset();
    for (BoundArray& array : call_.arrays) {
      if (!array.is_input) array.block->poison();
    }
    json reply = transfer([&] {
      for (const std::size_t i : changed) call_.arrays.at(i).block->upload(call_.arrays[i].region);
    });
    if (prepare_entry_ != nullptr) reply.update(execute(prepare_entry_));
    device_->context().release_scratch();
    return reply;
  }

  // Calls again and again from the same start, and never sleeps between calls, so the CPU's caches stay warm.
  json loop() {
    constexpr std::size_t kFewest = 3;
    constexpr std::size_t kMost = 41;
    constexpr double kSeriesMs = 100;
    std::vector<std::size_t> overwritten;
    for (std::size_t i = 0; i < call_.arrays.size(); ++i) {
      if (call_.arrays[i].is_input && call_.arrays[i].is_output) overwritten.push_back(i);
    }
    const auto start = std::chrono::steady_clock::now();
    for (std::vector<double> times;; prepare(overwritten)) {
      json reply = execute(call_entry_);
      times.push_back(reply.at("ms"));
      const bool enough = times.size() >= (milliseconds_since(start) > kSeriesMs ? kFewest : kMost);
      if (!enough && reply.at("trace").at("findings").empty()) continue;
      reply["loop_ms"] = times;
      return reply;
    }
  }

  // In a copy of this process, so that the untimed step runs once for all probes, and one that goes astray harms no
  // other.
  json probe(const KernelProbe& probe) {
    std::fflush(nullptr);
    const pid_t copy = fork();
    if (copy < 0) throw std::runtime_error("the runner cannot start a copy of itself");
    if (copy == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO, protocol::kSocket}) close(descriptor);
      device_->disturb(probe);
      const bool finished = execute(call_entry_).at("trace").at("findings").empty();
      fetch(false);
      _exit(finished ? kProbeFinished : 0);
    }
    int status = 0;
    waitpid(copy, &status, 0);
    return {{"finished", WIFEXITED(status) && WEXITSTATUS(status) == kProbeFinished}};
  }

  json execute(Entry entry) {
    const StepRange range(entry == call_entry_ ? "call" : "prepare");
    Context& context = device_->context();
    std::optional<Finding> thrown;
    Execution execution = device_->execute([&] {
      try {
        entry(call_, context);
      } catch (const std::exception& error) {
        thrown = {"crash", {}, std::string("it threw an exception: ") + error.what()};
      }
    });
    if (thrown) execution.trace.findings.push_back(*thrown);
    return {{"ms", execution.milliseconds},
            {"scratch_bytes", execution.scratch_bytes},
            {"trace", execution.trace},
            {"interpreted", execution.interpreted}};
  }

  json fetch(bool inputs_too) {
    const auto download = [&](bool outputs) {
      for (const BoundArray& array : call_.arrays) {
        if (array.is_output == outputs) array.block->download(array.region);
      }
    };
    if (inputs_too) download(false);
    return transfer([&] { download(true); });
  }

  std::unique_ptr<Device> device_ = make_device();
  Mapping shared_;
  BoundCall call_;
  Entry call_entry_ = nullptr;
  Entry prepare_entry_ = nullptr;
};

// Names the array whose end was passed. Any other fault is met again on return, and kills the process.
void explain_overrun(int /*signal*/, siginfo_t* fault, void* /*state*/) {
  const HostBlock* block = HostBlock::overrun_at(fault->si_addr);
  if (block == nullptr) return;
  const Finding finding{
      "out_of_bounds", {}, "it read or wrote past the end of " + block->name() + "\ndoes a loop run one step too far?"};
  end_with({.findings = {finding}});
}

void serve_grader() {
  struct sigaction on_fault{};
  on_fault.sa_sigaction = explain_overrun;
  on_fault.sa_flags = SA_SIGINFO | SA_RESETHAND;
  sigaction(SIGSEGV, &on_fault, nullptr);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that what was printed before a crash is seen

  Runner runner;
  protocol::send(protocol::kSocket, json::object());
  while (const auto request = protocol::receive(protocol::kSocket)) {
    const json reply = runner.serve(*request);
    std::fflush(nullptr);
    protocol::send(protocol::kSocket, reply);
  }
}

// Makes a call that a session has saved, with no grader and no time limit: under a debugger, as often as wanted.
void replay(const std::filesystem::path& folder) {
  const int arrays = open((folder / protocol::kSavedArrays).c_str(), O_RDWR);
  if (dup2(arrays, protocol::kSharedMemory) < 0) throw std::runtime_error("cannot open the saved call");
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Runner runner;
  for (const json& request : json::parse(read_file(folder / protocol::kSavedRequests))) runner.serve(request);
}

}  // namespace

void end_with(const Trace& trace) {
  protocol::send(protocol::kSocket, {{"trace", trace}});
  _exit(0);
}

}  // namespace apod::runner

int main(int argc, char** argv) {
  try {
    argc > 1 ? apod::runner::replay(argv[1]) : apod::runner::serve_grader();
  } catch (const std::exception& error) {
    apod::protocol::send(apod::protocol::kSocket, {{"fault", error.what()}});
  }
  return 0;
}
