#pragma once

#include <algorithm>

#include "swapsweep/base/buffer.hpp"

namespace swapsweep {

/// Sums over rounds, each held as two floats. Rounds add to the small one, which is folded into the large
/// one now and then without loss. One float would stop counting after 2^24 rounds, and drift long before.
class RunningSum {
 public:
  struct View {
    float* recent;
    const float* settled;  ///< null while it is all zero
  };

  explicit RunningSum(std::size_t size) : recent_(size) {}

  /// Call it once for each round's additions.
  View next_round() {
    if (++rounds_ % kRoundsPerFold == 0) fold();
    return view();
  }
  View view() { return {recent_.data(), settled_.empty() ? nullptr : settled_.data()}; }

  /// How many rounds, the latest included, add to the same small floats.
  [[nodiscard]] int rounds_to_fold() const {
    return static_cast<int>(kRoundsPerFold - rounds_ % kRoundsPerFold);
  }
  /// For additions that were put off, but not past a fold.
  float* recent() { return recent_.data(); }

  void clear();
  /// Writes `scale` times a range of the sums to the same range of `out`. Once all that are not zero have
  /// been drained, `restart` does as much as `clear`.
  void drain(float scale, float* out, int begin, int end);
  void restart();

 private:
  static constexpr unsigned kRoundsPerFold = 256;
  void fold();

  Buffer<float> recent_, settled_;
  unsigned rounds_ = 0;
};

}  // namespace swapsweep
