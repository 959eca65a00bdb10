#include "grader/teach/viva/edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "grader/teach/code/tokens.hpp"

namespace apod {
namespace {

// What each atomic would be as a plain read and write of `*at`.
constexpr std::array<std::pair<std::string_view, const char*>, 7> kPlainForms = {
    {{"atomicAdd", "old + value"},
     {"atomicSub", "old - value"},
     {"atomicMin", "value < old ? value : old"},
     {"atomicMax", "value > old ? value : old"},
     {"atomicOr", "old | value"},
     {"atomicAnd", "old & value"},
     {"atomicExch", "value"}}};

class EditFinder {
  using enum CodeEdit::Kind;

 public:
  EditFinder(const std::string& file, const std::string& text, std::vector<CodeEdit>& edits)
      : file_(file), text_(text), tokens_(code_tokens(text)), edits_(edits) {}

  void find_all() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (at(i) == "__global__" || at(i) == "__device__") enter_device_code(i);
      if (at(i) == "<<<") double_block(i);
      if (at(i) == "if" && at(i + 1) == "(") drop_test(i);
      if (at(i) == "for" && at(i + 1) == "(") widen_loop(i);
      if (at(i + 1) == "(") change_call(i);
      if (at(i) == "__shared__" && at(i - 1) != "extern")
        add(kShared, i, i, "", "What happens if this is not __shared__?");
      if (at(i) == "blockIdx" && at(i + 2) == "x")
        add(kBlockIndex, i, i + 2, "0u", "What happens with 0 in the place of blockIdx.x here?");
    }
  }

 private:
  // Empty before the start and past the end.
  std::string_view at(std::size_t i) const { return i < tokens_.size() ? tokens_[i].text : ""; }

  // The first of the signs from there on that lies in no further bracket, or else the bracket that ends the search.
  std::size_t next_of(std::size_t i, std::initializer_list<std::string_view> signs) const {
    for (int depth = 0; i < tokens_.size(); ++i) {
      if (depth == 0 && std::ranges::count(signs, at(i)) > 0) break;
      if (at(i) == "(" || at(i) == "[" || at(i) == "{") ++depth;
      if ((at(i) == ")" || at(i) == "]" || at(i) == "}") && --depth < 0) break;
    }
    return i;
  }
  std::size_t closing(std::size_t bracket) const { return next_of(bracket + 1, {}); }

  std::string code(std::size_t first, std::size_t last) const {
    return {at(first).data(), at(last).data() + at(last).size()};
  }

  void add(CodeEdit::Kind kind, std::size_t first, std::size_t last, const std::string& with,
           const std::string& question) {
    if (last >= tokens_.size() || first > last) return;
    const std::string lines(tokens_[last].line - tokens_[first].line, '\n');
    const std::size_t offset = at(first).data() - text_.data();
    if (std::ranges::any_of(
            edits_, [&](const CodeEdit& one) { return one.file == file_ && one.offset == offset && one.kind == kind; }))
      return;
    edits_.push_back({kind, file_, tokens_[first].line, question, offset, code(first, last).size(), with + lines});
  }

  void enter_device_code(std::size_t i) {
    const std::size_t body = next_of(i, {"{", ";"});
    if (at(body) == "{") device_code_end_ = std::max(device_code_end_, closing(body));
  }

  void change_call(std::size_t i) {
    const std::string_view name = at(i);
    if (name == "__syncthreads" || name == "__syncwarp") {
      add(kBarrier, i, closing(i + 1), "(void)0", "What happens without this barrier?");
    } else if (name == "sync" && at(i - 1) == "." && at(i + 2) == ")" && at(i - 3) != "." && tokens_[i - 2].is_name()) {
      add(kBarrier, i - 2, i + 2, "(void)0", "What happens without this barrier?");
    } else if (name == "cudaStreamSynchronize" || name == "cudaEventSynchronize") {
      add(kBarrier, i, closing(i + 1), "cudaGetLastError()", "What happens if the host does not wait here?");
    } else if (name.starts_with("__shfl")) {
      add(kShuffle, i, i, "[](unsigned, auto value, auto...) { return value; }",
          "What happens if this shuffle gives each thread its own value back?");
    } else if (name.starts_with("cudaMemset")) {
      add(kMemset, i, closing(i + 1), "cudaGetLastError()", "What happens if this memory is not cleared?");
    } else if (const auto* plain = std::ranges::find(kPlainForms, name, [](const auto& form) { return form.first; });
               plain != kPlainForms.end()) {
      add(kAtomic, i, i,
          fmt::format("[](auto* at, auto value) {{ const auto old = *at; *at = {}; return old; }}", plain->second),
          fmt::format("What happens with a plain read and write in the place of this {}?", name));
    }
  }

  // Where the number behind that name is written: `name = 256`, `#define name 256` or `dim3 name(16, 16)`, perhaps
  // through other names. The declaration nearest before `use` counts.
  std::optional<std::size_t> number_behind(std::size_t use) const {
    if (use >= tokens_.size() || tokens_[use].is_number())
      return use < tokens_.size() ? std::optional(use) : std::nullopt;
    if (at(use) == "dim3") return number_behind(use + 2);
    for (std::size_t i = use; i-- > 1;) {
      if (at(i) != at(use) || !tokens_[i - 1].is_name()) continue;
      if (at(i - 1) == "define") return i + 1 < use ? number_behind(i + 1) : std::nullopt;
      if (i + 4 < use && (at(i + 1) == "=" || at(i + 1) == "{" || (at(i - 1) == "dim3" && at(i + 1) == "(")))
        return number_behind(i + 2);
    }
    return std::nullopt;
  }

  void double_block(std::size_t launch) {
    const std::size_t first = next_of(launch + 1, {",", ">>>"}) + 1;
    const std::size_t last = next_of(first, {",", ">>>"}) - 1;
    if (at(first - 1) != "," || last < first || last >= tokens_.size()) return;
    const std::optional<std::size_t> number = number_behind(first);
    if (number && *number < launch) {
      add(kBlock, *number, *number, fmt::format("(2 * {})", at(*number)),
          fmt::format("This {} sets the block of the launch on line {}. What happens with twice that?", at(*number),
                      tokens_[launch].line));
    } else {
      const std::size_t from = number.value_or(first);
      const std::size_t to = number.value_or(last);
      if (tokens_[from].line == tokens_[to].line)
        add(kBlock, from, to, fmt::format("(2 * ({}))", code(from, to)),
            "What happens with twice the block, and the same grid?");
    }
  }

  void drop_test(std::size_t i) {
    const std::size_t end = closing(i + 1);
    const bool compares = next_of(i + 2, {"<", "<=", ">", ">="}) < end;
    if (end >= tokens_.size() || next_of(i + 2, {";", "="}) < end || (!compares && end != i + 3)) return;
    const std::string_view then = at(end + 1) == "{" ? at(end + 2) : at(end + 1);
    const bool leaves = then == "return" || then == "continue" || then == "break";
    add(i < device_code_end_ ? kGuard : kCondition, i + 2, end - 1, leaves ? "false" : "true",
        leaves ? "What happens without this test?" : "What happens if this test is always true?");
  }

  void widen_loop(std::size_t i) {
    const std::size_t start = next_of(i + 2, {";"});
    const std::size_t sign = next_of(start + 1, {"<", ";"});
    if (at(start) == ";" && at(sign) == "<")
      add(kLoopBound, sign, sign, "<=", "What happens with <= in the place of < in this loop?");
  }

  const std::string& file_;
  const std::string& text_;
  std::vector<CodeToken> tokens_;
  std::vector<CodeEdit>& edits_;
  std::size_t device_code_end_ = 0;
};

}  // namespace

std::vector<CodeEdit> find_edits(const Sources& sources) {
  constexpr std::size_t kLongestSearched = 100'000;  // the search is quadratic at worst
  std::vector<CodeEdit> edits;
  const auto search = [&](const std::string& name, const std::string& text) {
    if (text.size() <= kLongestSearched) EditFinder(name, text, edits).find_all();
  };
  search(sources.main, sources.files.at(sources.main));
  for (const auto& [name, text] : sources.files) {
    if (name != sources.main) search(name, text);
  }
  return edits;
}

Sources with_edit(Sources sources, const CodeEdit& edit) {
  sources.files.at(edit.file).replace(edit.offset, edit.length, edit.with);
  for (auto& [name, text] : sources.files) text = without_comments(text);
  return sources;
}

}  // namespace apod
