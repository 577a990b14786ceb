#include "sim/device/virtual/redirect.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "base/files.h"

namespace rankdrill::vgpu {
namespace {

struct Function {
  std::string name;
  std::size_t offset;
};

// x86-64: movabs rdi, name; jmp [rip]; target. A plain redirection is the last two fields.
struct [[gnu::packed]] NamedJump {
  std::uint16_t load_first_argument = 0xbf48;
  const char* name;
  std::uint16_t jump = 0x25ff;
  std::uint32_t displacement = 0;
  void* target;
};
constexpr std::size_t kJumpStart = offsetof(NamedJump, jump);

bool is_runtime_function(std::string_view name, const GElf_Sym& symbol) {
  // Anything too short to hold a jump only forwards to another of these functions.
  return name.starts_with("cuda") && name.size() > 4 && std::isupper(name[4]) != 0 &&
         GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size >= sizeof(NamedJump);
}

std::vector<Function> find_runtime_functions(const fs::path& library) {
  const Descriptor file = open_file(library, O_RDONLY);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_begin(file.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  std::vector<Function> functions;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* symbols = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (name != nullptr && is_runtime_function(name, symbol)) {
        functions.push_back({name, symbol.st_value});
      }
    }
  }
  return functions;
}

}  // namespace

void redirect_cuda_runtime(const void* address, const CallTable& calls,
                           int (*fallback)(const char* name)) {
  Dl_info library{};
  dladdr(address, &library);
  static std::vector<Function> functions;  // The patched code points at these names.
  functions = find_runtime_functions(library.dli_fname);
  if (std::ranges::count(functions, "cudaMalloc", &Function::name) == 0) {
    throw CannotRun(
        "it is stripped, or links the CUDA runtime dynamically, and the virtual GPU needs to find "
        "that runtime in its symbol table");
  }

  auto* base = static_cast<std::byte*>(library.dli_fbase);
  const auto [lowest, highest] = std::ranges::minmax(functions, {}, &Function::offset);
  const std::size_t first = lowest.offset - lowest.offset % getpagesize();
  const std::size_t span = highest.offset + sizeof(NamedJump) - first;
  checked(mprotect(base + first, span, PROT_READ | PROT_WRITE), "cannot patch libnccl in memory");
  for (const Function& function : functions) {
    const auto call = calls.find(function.name);
    const bool known = call != calls.end();
    const NamedJump code{.name = function.name.c_str(),
                         .target = known ? call->second : reinterpret_cast<void*>(fallback)};
    const std::size_t skip = known ? kJumpStart : 0;
    std::memcpy(base + function.offset, reinterpret_cast<const std::byte*>(&code) + skip,
                sizeof code - skip);
  }
  checked(mprotect(base + first, span, PROT_READ | PROT_EXEC), "cannot patch libnccl in memory");
}

}  // namespace rankdrill::vgpu
