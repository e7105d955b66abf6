#include "swapsweep/base/buffer.hpp"

#include <sys/mman.h>

#include <new>

namespace swapsweep {

void* allocate_aligned(std::size_t bytes) {
  // A short run can spend more on first touching 4 kB pages than on its arithmetic.
  const bool huge = bytes >= kHugePage / 2;
  if (bytes % kHugePage >= kHugePage / 2) bytes = ceil_div(bytes, kHugePage) * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kLanes * sizeof(float), bytes) != 0) throw std::bad_alloc();
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

}  // namespace swapsweep
