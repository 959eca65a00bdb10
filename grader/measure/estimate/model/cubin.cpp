#include "grader/measure/estimate/model/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "common/base/error.hpp"

namespace apod::estimating {
namespace {

constexpr std::size_t kInstructionBytes = 16;

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, std::size_t at = 0) : bytes_(bytes), at_(at) {}

  bool has_more() const { return at_ < bytes_.size(); }
  std::size_t place() const { return at_; }
  void skip(std::size_t count) { at_ += count; }

  template <class T>
  T take() {
    if (at_ > bytes_.size() || bytes_.size() - at_ < sizeof(T)) throw MachineError("nvcc's cubin ends too early");
    T value;
    std::memcpy(&value, &bytes_[at_], sizeof value);
    at_ += sizeof value;
    return value;
  }

  // LEB128.
  std::int64_t take_number(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 7; shift < 64; shift += 7) {
      const auto byte = take<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << (shift - 7);
      if (byte >= 0x80) continue;
      return static_cast<std::int64_t>(is_signed && (byte & 0x40) != 0 ? value | ~std::uint64_t{0} << shift : value);
    }
    throw MachineError("nvcc's cubin has a number that is too long");
  }

 private:
  std::string_view bytes_;
  std::size_t at_;
};

struct Section {
  std::string name;
  std::string_view bytes;
};

std::vector<Section> sections_of(const std::string& file) {
  const auto header = ByteReader(file).take<Elf64_Ehdr>();
  if (!file.starts_with(ELFMAG)) throw MachineError("nvcc's cubin is no ELF file");
  const auto section_at = [&](std::size_t i) {
    return ByteReader(file, header.e_shoff + i * header.e_shentsize).take<Elf64_Shdr>();
  };
  const std::size_t names = section_at(header.e_shstrndx).sh_offset;
  std::vector<Section> sections;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr section = section_at(i);
    sections.push_back({file.c_str() + std::min(names + section.sh_name, file.size()),
                        std::string_view(file).substr(std::min(section.sh_offset, file.size()), section.sh_size)});
  }
  return sections;
}

// By the low nine bits, which leave out the forms of the operands.
Unit unit_of(unsigned opcode) {
  using enum Unit;
  static const std::map<unsigned, Unit> kFirstOfEach{
      {0x000, kInteger}, {0x020, kFloat},   {0x024, kMultiply}, {0x028, kDouble},  {0x030, kMultiply},
      {0x037, kTensor},  {0x038, kInteger}, {0x03b, kLoad},     {0x03c, kTensor},  {0x03e, kInteger},
      {0x03f, kTensor},  {0x040, kInteger}, {0x080, kOther},    {0x100, kSpecial}, {0x110, kConversion},
      {0x114, kOther},   {0x11d, kBarrier}, {0x11e, kOther},    {0x141, kJoin},    {0x142, kOther},
      {0x143, kCall},    {0x145, kOther},   {0x147, kBranch},   {0x148, kOther},   {0x14d, kExit},
      {0x14e, kOther},   {0x150, kExit},    {0x151, kOther},    {0x180, kLoad},    {0x182, kConstant},
      {0x183, kLoad},    {0x185, kStore},   {0x189, kShuffle},  {0x18a, kAtomic},  {0x18f, kOther},
      {0x192, kFence},   {0x193, kOther},   {0x1a1, kShuffle},  {0x1a2, kAtomic},  {0x1aa, kOther},
      {0x1ae, kLoad},    {0x1af, kOther}};
  return std::prev(kFirstOfEach.upper_bound(opcode))->second;
}

MachineInstruction decode(std::uint64_t low, std::uint64_t high, int index, int capability) {
  constexpr unsigned kAlways = 7;
  constexpr int kNoFlag = 7;
  const unsigned opcode = low & 0x1ff;
  const int flag = static_cast<int>(high >> 46 & 7);
  const unsigned size = high >> 9 & 7;
  const bool is_swap = opcode == 0x18d;  // which has sizes of its own
  MachineInstruction instruction{.unit = unit_of(opcode),
                                 .is_comparison = opcode == 0x00b || opcode == 0x00c || opcode == 0x08c,
                                 .is_guarded = (low >> 12 & 15) != kAlways,
                                 .is_local = opcode == 0x183 || opcode == 0x187,
                                 .is_swap = is_swap,
                                 .gathers_lanes = opcode == 0x086 || opcode == 0x1c4 || (low & 0xfff) == 0xf8c,
                                 .bytes = size == 6                   ? 16
                                          : size == (is_swap ? 2 : 5) ? 8
                                                                      : 4,
                                 .stall = static_cast<int>(high >> 41 & 15),
                                 .result_flag = flag == kNoFlag ? -1 : flag,
                                 .awaited = static_cast<unsigned>(high >> 52 & 63)};
  if (opcode != 0x147 && opcode != 0x144) return instruction;
  // A branch may also hang on a second predicate, or on whether the warp has come apart, which it seldom has.
  const unsigned on_divergence = opcode == 0x147 ? low >> 32 & 3 : 0;
  instruction.is_guarded = on_divergence == 2 || instruction.is_guarded || (high >> 23 & 15) != kAlways;
  std::int64_t words = static_cast<std::int64_t>(low) >> 34;
  if (capability >= 90) words = words * 256 + static_cast<std::int64_t>(low >> 16 & 0xff);
  if (on_divergence != 2) instruction.target = index + 1 + static_cast<int>(words / 4);
  return instruction;
}

// A DWARF line table, whose lines are those of the PTX. `starts` has the kernel that each sequence is relocated to.
void read_ptx_lines(std::string_view table, const std::map<std::size_t, MachineKernel*>& starts) {
  enum Opcode { kExtended, kCopy, kAdvancePc, kAdvanceLine, kConstAddPc = 8, kFixedAdvancePc };
  ByteReader reader(table, 6);
  const std::size_t program = 10 + reader.take<std::uint32_t>();
  const auto [step, is_statement, line_base, line_range, opcode_base] = reader.take<std::array<std::uint8_t, 5>>();
  const std::string_view operand_counts = table.substr(reader.place(), opcode_base);
  reader = ByteReader(table, program);
  MachineKernel* kernel = nullptr;
  std::size_t address = 0;
  int line = 1;
  const auto add_row = [&] {
    if (kernel != nullptr && address / kInstructionBytes < kernel->instructions.size()) {
      kernel->instructions[address / kInstructionBytes].ptx_line = line;
    }
  };
  while (reader.has_more() && line_range > 0) {
    const auto opcode = reader.take<std::uint8_t>();
    if (opcode >= opcode_base) {
      address += (opcode - opcode_base) / line_range * step;
      line += static_cast<std::int8_t>(line_base) + (opcode - opcode_base) % line_range;
      add_row();
    } else if (opcode == kExtended) {  // it starts or ends a sequence
      const std::size_t length = reader.take_number(false);
      const auto start = starts.find(reader.place() + 1);
      kernel = start == starts.end() ? nullptr : start->second;
      address = 0;
      if (length == 1) line = 1;
      reader.skip(length);
    } else if (opcode == kCopy) {
      add_row();
    } else if (opcode == kAdvanceLine) {
      line += static_cast<int>(reader.take_number(true));
    } else if (opcode == kAdvancePc || opcode == kConstAddPc) {
      address += step * (opcode == kAdvancePc ? reader.take_number(false) : (255 - opcode_base) / line_range);
    } else if (opcode == kFixedAdvancePc) {
      address += reader.take<std::uint16_t>();
    } else {
      for (int i = 0; i < operand_counts.at(opcode - 1); ++i) reader.take_number(false);
    }
  }
}

}  // namespace

MachineCode read_cubin(const std::string& bytes, int capability) {
  constexpr std::string_view kCode = ".text.";
  const std::vector<Section> sections = sections_of(bytes);
  const auto named = [&](std::string_view name) {
    const auto found = std::ranges::find(sections, name, &Section::name);
    return found == sections.end() ? std::string_view() : found->bytes;
  };
  MachineCode code;
  for (const auto& [name, text] : sections) {
    if (!name.starts_with(kCode)) continue;
    std::vector<MachineInstruction>& instructions = code[name.substr(kCode.size())].instructions;
    for (ByteReader reader(text); reader.has_more();) {
      const auto [low, high] = reader.take<std::array<std::uint64_t, 2>>();
      instructions.push_back(decode(low, high, static_cast<int>(instructions.size()), capability));
    }
  }
  const auto kernel_of = [&](std::size_t symbol) -> MachineKernel* {
    const std::size_t section = ByteReader(named(".symtab"), symbol * sizeof(Elf64_Sym)).take<Elf64_Sym>().st_shndx;
    if (section >= sections.size() || !sections[section].name.starts_with(kCode)) return nullptr;
    return &code[sections[section].name.substr(kCode.size())];
  };

  constexpr std::uint16_t kRegisterCount = 0x2f04;
  constexpr std::uint8_t kHasBytes = 4;
  for (ByteReader reader(named(".nv.info")); reader.has_more();) {
    const auto [attribute, length] = reader.take<std::array<std::uint16_t, 2>>();
    if (attribute == kRegisterCount) {
      const auto [symbol, count] = ByteReader(reader).take<std::array<std::uint32_t, 2>>();
      if (MachineKernel* kernel = kernel_of(symbol)) kernel->registers = static_cast<int>(count);
    }
    if ((attribute & 0xff) == kHasBytes) reader.skip(length);
  }

  std::map<std::size_t, MachineKernel*> starts;
  for (const bool has_addend : {false, true}) {
    for (ByteReader reader(named(has_addend ? ".rela.nv_debug_line_sass" : ".rel.nv_debug_line_sass"));
         reader.has_more();) {
      const auto relocation = reader.take<Elf64_Rel>();
      starts[relocation.r_offset] = kernel_of(ELF64_R_SYM(relocation.r_info));
      if (has_addend) reader.skip(sizeof(Elf64_Sxword));
    }
  }
  if (!starts.empty()) read_ptx_lines(named(".nv_debug_line_sass"), starts);
  for (auto& [symbol, kernel] : code) {
    int line = 0;
    for (MachineInstruction& instruction : kernel.instructions) {
      line = instruction.ptx_line = instruction.ptx_line != 0 ? instruction.ptx_line : line;
    }
  }
  return code;
}

// Where ptxas knows that a warp's integer atomics share an address, the lanes vote, and one alone makes the atomic.
interpreter::Assembly assembly_of(const MachineCode& code) {
  interpreter::Assembly assembly;
  for (const auto& [symbol, kernel] : code) {
    assembly.registers[symbol] = kernel.registers;
    bool has_voted = false;
    for (const MachineInstruction& one : kernel.instructions) {
      has_voted = has_voted || (one.gathers_lanes && one.unit != Unit::kAtomic);
      if (one.gathers_lanes || (one.unit == Unit::kAtomic && one.is_guarded && has_voted))
        assembly.merged_atomics.insert(one.ptx_line);
    }
  }
  return assembly;
}

}  // namespace apod::estimating
