#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "swapsweep/base/buffer.hpp"

namespace swapsweep {

/// Aligned pieces of memory that are all given back at once, and then handed out again. Fresh pages can cost
/// more than the arithmetic that fills them.
class Arena {
 public:
  explicit Arena(double expected_bytes)
      : page_(expected_bytes > kHugePage / 4.0 ? kHugePage : kHugePage / 32) {}

  /// The elements have no value.
  template <class T>
  T* take(std::size_t count) {
    const std::size_t bytes = ceil_div(count * sizeof(T), kLine) * kLine;
    for (; next_ < pages_.size() && used_ + bytes > pages_[next_].size(); ++next_) used_ = 0;
    if (next_ == pages_.size()) pages_.emplace_back(std::max(page_, bytes > page_ / 8 ? 4 * bytes : 0));
    std::byte* piece = pages_[next_].data() + used_;
    used_ += bytes;
    taken_ += bytes;
    return reinterpret_cast<T*>(piece);
  }

  [[nodiscard]] std::size_t bytes() const { return taken_; }
  void rewind() { next_ = used_ = taken_ = 0; }

 private:
  static constexpr std::size_t kLine = kLanes * sizeof(float);

  std::size_t page_;
  std::vector<RawBuffer<std::byte>> pages_;
  std::size_t next_ = 0, used_ = 0, taken_ = 0;
};

}  // namespace swapsweep
