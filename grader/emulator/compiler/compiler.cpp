#include "grader/emulator/compiler.hpp"

#include "grader/emulator/compiler/rewrites.hpp"

namespace apod::emulator {

void rewrite_extensions(Tokens& tokens, const Names& linked) {
  rewrite_sides(tokens);
  rewrite_shifts(tokens);
  rewrite_assembly(tokens);
  rewrite_variables(tokens, linked);
  rewrite_kernel_casts(tokens);
  rewrite_launches(tokens);
  rewrite_kernels(tokens);
}

std::string translate(std::string_view source, std::string_view file_name, const Names& linked) {
  Tokens tokens(source);
  rewrite_local_arrays(tokens);
  rewrite_extensions(tokens, linked);
  return "#line 1 " + string_literal(file_name) + "\n" + tokens.text() + "\n";
}

std::vector<std::string> compile_flags(const std::filesystem::path& share, const Libraries& libraries, bool is_cuda) {
  const std::filesystem::path headers = share / "emulator";
  const std::filesystem::path prelude =
      libraries.precompiled.empty() ? headers / "emulated/prelude.h" : libraries.precompiled;
  std::vector<std::string> flags = {APOD_EMULATOR_FLAGS};  // from CMakeLists.txt, which precompiles the prelude
  // nvcc lets pass some templates that are never used, and that g++ would refuse.
  if (!libraries.folder.empty()) flags.insert(flags.end(), {"-fpermissive", "-isystem", libraries.folder.string()});
  flags.insert(flags.end(), {"-isystem", headers.string()});
  if (is_cuda) flags.insert(flags.end(), {"-include", prelude.string()});
  flags.insert(flags.end(), {"-x", "c++"});
  return flags;
}

std::vector<std::string> link_flags() {
  // The compiler does not instrument the C library, so these calls go to device/library_hooks.cpp.
  return {"-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=printf,--wrap=clock,--wrap=__assert_fail",
          "-Wl,--wrap=malloc,--wrap=free,--wrap=_Znwm,--wrap=_Znam,--wrap=_ZdlPv,--wrap=_ZdlPvm,--wrap=_ZdaPv",
          "-Wl,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign,--wrap=_ZdaPvm",
          "-Wl,--wrap=fread,--wrap=fwrite,--wrap=sem_post,-Bsymbolic"};
}

}  // namespace apod::emulator
