#include "lib/engine/gpu/delayed_free.hpp"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

namespace psim::gpu {
namespace {

// The hash tables have at least 64 pointers. At most 64 MB is held back.
constexpr std::size_t kLeastBytes = 512, kMostBytes = 1 << 16, kBlocksHeld = 1024;

void free_later(void* block) {
  static std::array<std::atomic<void*>, kBlocksHeld> held;
  static std::atomic<std::size_t> turn;
  const std::size_t bytes = malloc_usable_size(block);
  std::free(bytes >= kLeastBytes && bytes <= kMostBytes ? held[turn++ % kBlocksHeld].exchange(block) : block);
}

template <class Object>
Object* object_at(std::uintptr_t address) {
  return reinterpret_cast<Object*>(address);  // NOLINT(performance-no-int-to-ptr): ELF gives numbers
}

}  // namespace

// The library calls `free` through an entry of its global offset table, which is pointed at free_later.
void delay_frees_of(void* handle) {
  link_map* library = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, &library) != 0) return;
  std::array<std::uintptr_t, DT_NUM> tags{};
  for (const Elf64_Dyn* entry = library->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag < DT_NUM) tags.at(entry->d_tag) = entry->d_un.d_ptr;
  }
  const auto page_bytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  for (const Elf64_Rela& call :
       std::span(object_at<const Elf64_Rela>(tags[DT_JMPREL]), tags[DT_PLTRELSZ] / sizeof(Elf64_Rela))) {
    const Elf64_Sym& symbol = object_at<const Elf64_Sym>(tags[DT_SYMTAB])[ELF64_R_SYM(call.r_info)];
    if (std::string_view(object_at<const char>(tags[DT_STRTAB] + symbol.st_name)) != "free") continue;
    const std::uintptr_t entry = library->l_addr + call.r_offset;
    if (mprotect(object_at<void>(entry - entry % page_bytes), page_bytes, PROT_READ | PROT_WRITE) == 0)
      *object_at<void (*)(void*)>(entry) = &free_later;
  }
}

}  // namespace psim::gpu
