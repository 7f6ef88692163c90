// Overwrites what C++ frees when `MALLOC_PERTURB_` is set, as glibc's allocator would. Tests use this to find a pass that
// looks at an erased instruction.

#include "wrap.h"
#include <cstdlib>
#include <cstring>
#include <malloc.h>

namespace {

const bool perturbs = std::getenv("MALLOC_PERTURB_");

void perturb(void *block) {
  if (perturbs && block)
    std::memset(block, 0xa5, malloc_usable_size(block));
}

} // namespace

WRAP("_ZdlPv", void, delete_block, void *block) {
  perturb(block);
  original_delete_block(block);
}

WRAP("_ZdlPvm", void, delete_sized_block, void *block, size_t size) {
  perturb(block);
  original_delete_sized_block(block, size);
}
