#include "grader/execute/interpreter/ptx/program.hpp"

#include <algorithm>
#include <set>

#include "grader/execute/interpreter/machine/lanes.hpp"
#include "grader/execute/interpreter/ptx/loops.hpp"
#include "grader/execute/interpreter/ptx/register_file.hpp"

namespace apod::interpreter {
namespace {

constexpr int kWorkOfGlobalLoad = 20;
constexpr int kCostOfBasicBlock = 4;

void refuse(const Instruction& instruction, Warp& /*warp*/, void* /*result*/) {
  const Statement& statement = *instruction.statement;
  std::string what = "the instruction " + statement.spelling;
  for (const Operand& operand : statement.operands) {
    if (!operand.declared && !operand.name.empty()) what += " " + operand.name;
  }
  throw Unsupported(what);
}

// Lanes run in step and memory is always up to date, so these have nothing to do.
bool changes_nothing(const Statement& statement) {
  static const std::set<std::string> kOpcodes{"membar",   "fence",     "nanosleep",
                                              "prefetch", "prefetchu", "griddepcontrol"};
  return kOpcodes.contains(statement.opcode) || statement.spelling == "bar.warp.sync" ||
         (statement.opcode.starts_with("bar") && statement.has("arrive")) ||
         statement.spelling.starts_with("cp.async.commit") || statement.spelling.starts_with("cp.async.wait");
}

bool ends_block(const Statement& statement) {
  static const std::set<std::string> kOpcodes{"bra", "ret", "exit", "trap", "call", "bar", "barrier"};
  return kOpcodes.contains(statement.opcode) && !changes_nothing(statement);
}

}  // namespace

// Decodes one kernel, with all that it calls.
class Decoder {
 public:
  Decoder(Program& program, Kernel& kernel) : program_(program), kernel_(kernel) {}

  // Code without lines of the student's own takes that of the call.
  const Function& decode(const std::string& symbol, const Site& call) {
    const Routine& routine = *program_.text_.routine(symbol);
    Function& function = kernel_.functions.emplace_back();
    RegisterFile& file =
        files_.try_emplace(symbol, function, routine.is_kernel, [this](const std::string& name) { return find(name); })
            .first->second;
    functions_[symbol] = &function;
    for (const Variable& parameter : routine.parameters) {
      if (!routine.is_kernel) file.declare(parameter);
      if (routine.is_kernel) add_parameter(parameter);
    }
    for (const Variable& result : routine.results) file.declare(result);
    for (const Variable& variable : routine.variables) {
      if (variable.space == Space::kShared) place_in_shared(variable);
      if (variable.space != Space::kShared) file.declare(variable);
    }

    const int first_site = static_cast<int>(kernel_.sites.size());
    std::map<std::size_t, int> block_at{{0, 0}, {routine.statements.size(), 0}};
    for (const auto& [label, statement] : routine.labels) block_at[statement];
    for (std::size_t i = 0; i < routine.statements.size(); ++i) {
      Site& site = kernel_.sites.emplace_back(routine.statements[i].site);
      if (site.file < 0) std::tie(site.file, site.line) = std::tie(call.file, call.line);
      if (ends_block(routine.statements[i])) block_at[i + 1];
    }
    int count = 0;
    for (auto& [statement, block] : block_at) block = statement == routine.statements.size() ? -1 : count++;
    function.blocks.resize(std::max(count, 1));
    for (auto at = block_at.begin(); at->second >= 0; ++at) {
      BasicBlock& block = function.blocks[at->second];
      block.first_site = first_site + static_cast<int>(at->first);
      block.end_site = first_site + static_cast<int>(std::next(at)->first);
      block.next.block = std::next(at)->second;
      block.cost = kCostOfBasicBlock;
      for (int site = block.first_site; site < block.end_site; ++site) {
        const Statement& statement = routine.statements[site - first_site];
        add(statement, site, file, block);
        if (statement.opcode == "bra")
          block.taken.block = block_at.at(routine.labels.at(statement.operands.at(0).name));
      }
    }
    find_loops(function);
    for (const BasicBlock& block : function.blocks) {
      kernel_.waits_for_blocks = kernel_.waits_for_blocks || (block.polls_grid && block.loop >= 0);
    }
    return function;
  }

 private:
  void add_parameter(const Variable& parameter) {
    std::byte* place = program_.memory_.allocate(parameter.bytes);
    kernel_.parameters.emplace_back(place, parameter.bytes);
    symbols_[parameter.name] = {.space = Space::kConstant, .value = reinterpret_cast<std::uintptr_t>(place)};
  }

  // The end stays aligned for the dynamic part, which follows.
  Symbol place_in_shared(const Variable& variable) {
    if (variable.bytes == 0) return {Space::kShared, Preset::Source::kDynamicShared};
    const std::size_t alignment = std::max<std::size_t>(variable.alignment, 16);
    const std::size_t start = (kernel_.shared_bytes + alignment - 1) / alignment * alignment;
    kernel_.shared_bytes = (start + variable.bytes + 15) / 16 * 16;
    return symbols_[variable.name] = {.space = Space::kShared, .value = start};
  }

  Symbol find(const std::string& name) {
    if (const auto known = symbols_.find(name); known != symbols_.end()) return known->second;
    const auto workspace = reinterpret_cast<std::uintptr_t>(program_.grid_barrier_);
    if (name == "%envreg1" || name == "%envreg2") return {.value = name.back() == '1' ? workspace >> 32 : workspace};
    // Cooperative groups keep the barriers of their large tiles in the 1 KB that each block has reserved.
    if (name == "%reserved_smem_offset_1") return place_in_shared({.name = name, .bytes = 1024});
    const auto variable = std::ranges::find(program_.text_.variables(), name, &Variable::name);
    if (variable == program_.text_.variables().end()) throw Unsupported(name);
    if (variable->space == Space::kShared) return place_in_shared(*variable);
    return {.space = variable->space, .value = reinterpret_cast<std::uintptr_t>(program_.variable(name))};
  }

  void add_call(const Instruction& call, RegisterFile& file, BasicBlock& block) {
    const std::vector<Operand>& operands = call.statement->operands;
    const std::size_t at = operands.at(0).is_list ? 1 : 0;
    const std::string& symbol = operands.at(at).name;
    if (symbol == "vprintf" || symbol == "__assertfail") return;
    const Routine* routine = program_.text_.routine(symbol);
    if (routine == nullptr) throw Unsupported(symbol);
    kernel_.sites[call.site].operation = Operation::kCall;
    block.callee = functions_.contains(symbol) ? functions_[symbol] : &decode(symbol, Site(kernel_.sites[call.site]));
    const auto pair_up = [&](const std::vector<Variable>& theirs, std::size_t list, std::vector<Passing>& passings) {
      for (std::size_t i = 0; list < operands.size() && i < std::min(theirs.size(), operands[list].parts.size()); ++i) {
        passings.push_back({file.frame_offset(operands[list].parts[i].name),
                            files_.at(symbol).frame_offset(theirs[i].name),
                            static_cast<std::uint32_t>(theirs[i].bytes)});
      }
    };
    pair_up(routine->parameters, at + 1, block.arguments);
    if (at == 1) pair_up(routine->results, 0, block.returned);
    block.end = BasicBlock::End::kCall;
  }

  void add_end(Instruction last, RegisterFile& file, BasicBlock& block) {
    const Statement& statement = *last.statement;
    if (statement.opcode == "call") {
      add_call(last, file, block);
    } else if (statement.opcode.starts_with("bar")) {
      block.end = BasicBlock::End::kBarrier;
      kernel_.sites[last.site].operation = Operation::kBarrier;
      if (statement.has("red")) {
        last.mode = statement.has("popc")  ? BarrierVote::kCount
                    : statement.has("and") ? BarrierVote::kAll
                                           : BarrierVote::kAny;
        if (statement.operands.back().is_negated) last.mode |= BarrierVote::kNegated;
        last.result = file.of(statement.operands.at(0), {});
        last.in[0] = file.of(statement.operands.back(), {});
      }
    } else {
      block.end = statement.opcode == "bra" ? BasicBlock::End::kBranch : BasicBlock::End::kExit;
      if (!last.is_guarded) block.next.block = -1;
    }
    block.last = std::move(last);
  }

  // To or from a generic address is to add or take away the tag of the space.
  const Statement& as_addition(const Statement& statement) {
    const std::uint64_t tag = tag_of(statement.has("shared")  ? Space::kShared
                                     : statement.has("local") ? Space::kLocal
                                                              : Space::kGlobal);
    Statement& sum = program_.rewritten_.emplace_back(statement);
    sum.opcode = "add";
    sum.spelling = statement.types.at(0).is_wide() ? "add.u64" : "add.u32";
    sum.operands.push_back({.number = static_cast<std::int64_t>(statement.has("to") ? -tag : tag)});
    return sum;
  }

  void add(const Statement& statement, int site, RegisterFile& file, BasicBlock& block) {
    ++block.work;
    if (changes_nothing(statement)) return;
    Instruction instruction{.site = site,
                            .statement = statement.opcode == "cvta" ? &as_addition(statement) : &statement};
    if (!statement.types.empty())
      std::tie(instruction.type, instruction.source_type) = std::tie(statement.types.front(), statement.types.back());
    try {
      if (statement.guard) {
        instruction.guard = file.of(*statement.guard, {});
        instruction.is_guarded = true;
        instruction.guard_is_negated = statement.guard->is_negated;
      }
      if (ends_block(statement)) return add_end(instruction, file, block);
      Site& counted = kernel_.sites[site];
      if (!decode_access(instruction, file, counted) && !decode_warp_call(instruction, file, counted) &&
          !decode_matrix(instruction, file, counted) && !decode_arithmetic(instruction, file, counted)) {
        throw Unsupported(statement.spelling);
      }
    } catch (const Unsupported&) {
      instruction.run = refuse;
      instruction.has_result = false;
    }
    const Operation operation = kernel_.sites[site].operation;
    instruction.merges_lanes = program_.merged_atomics_.contains(statement.site.ptx_line);
    const bool reads =
        operation == Operation::kLoad || operation == Operation::kAtomic || operation == Operation::kMatrixAccess;
    if (reads && instruction.space <= Space::kGlobal) {
      block.reads_global = true;
      block.work += kWorkOfGlobalLoad;
    }
    const bool polls = reads && (statement.has("volatile") || statement.has("relaxed") || statement.has("acquire") ||
                                 statement.has("cas"));
    block.polls = block.polls || polls;
    block.polls_grid = block.polls_grid || (polls && instruction.space <= Space::kGlobal && !statement.has("cta"));
    block.cost += instruction.cost;
    block.instructions.push_back(std::move(instruction));
  }

  Program& program_;
  Kernel& kernel_;
  std::map<std::string, Symbol> symbols_;
  std::map<std::string, RegisterFile> files_;
  std::map<std::string, const Function*> functions_;
};

Program::Program(Briefing briefing, DeviceMemory& memory)
    : merged_atomics_(briefing.assembly.merged_atomics),
      text_(std::move(briefing)),
      memory_(memory),
      grid_barrier_(memory.allocate(16)) {
  for (const Variable& variable : text_.variables()) {
    if (variable.space == Space::kShared) continue;
    std::byte* place = variables_[variable.name] = memory.allocate(std::max(variable.bytes, variable.initial.size()));
    if (place == nullptr) throw Unsupported("a variable as large as " + variable.name);
    std::ranges::copy(variable.initial, place);
  }
}

std::byte* Program::variable(const std::string& symbol) const {
  const auto found = variables_.find(symbol);
  return found == variables_.end() ? nullptr : found->second;
}

const Kernel& Program::kernel(const std::string& symbol) {
  if (text_.routine(symbol) == nullptr) throw Unsupported("the kernel " + symbol);
  const auto [found, is_new] = kernels_.try_emplace(symbol);
  if (is_new) Decoder(*this, found->second).decode(symbol, {});
  return found->second;
}

}  // namespace apod::interpreter
