#pragma once

#include <cstddef>
#include <cstdlib>
#include <vector>

namespace swapsweep {

/// Floats in one logical vector. It is the same on every CPU, so that sums round alike on all.
inline constexpr int kLanes = 16;
inline constexpr int kLaneBits = 4;

template <class Integer>
constexpr Integer ceil_div(Integer count, Integer size) {
  return (count + size - 1) / size;
}

template <class Integer>
constexpr Integer pad_to_lanes(Integer count) {
  return ceil_div<Integer>(count, kLanes) * kLanes;
}

inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

/// Memory for `std::free`, aligned for vector loads. Throws `std::bad_alloc`.
void* allocate_aligned(std::size_t bytes);

template <class T>
struct AlignedAllocator {
  using value_type = T;
  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, AlignedAllocator<T>>;

template <class T>
struct RawAllocator : AlignedAllocator<T> {
  void construct(T* /*place*/) {}
};

/// Its new elements have no value, and their pages cost nothing until they are written.
template <class T>
using RawBuffer = std::vector<T, RawAllocator<T>>;

}  // namespace swapsweep
