#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "meter/fans.hpp"
#include "meter/stages.hpp"

namespace swapsweep {

/// The probability of each strategy of a batch under each policy of a block, divided by the chance that
/// the strategy had when it was drawn.
///
/// The factors are multiplied, not added as logarithms, so a zero stays a zero and nothing cancels.
/// Dividing by the drawn chance, a few points at a time, keeps the product in the range of a float: it is a
/// likelihood ratio, which exceeds 2^b with probability at most 2^−b. A ratio that falls to `negligible`
/// may become zero and cost no more work. docs/mathematics.md bounds what that loses.
class Likelihoods {
 public:
  /// No block will have more than `most_policies`.
  Likelihoods(const Tree& tree, Batch batch, float negligible, double most_policies);

  [[nodiscard]] const Fans& fans() const { return fans_; }
  [[nodiscard]] int count() const { return count_; }
  /// Adds a policy to the block, which must not be full.
  void add(const Policy& policy);

  /// Calls `use` with a function that gives each pack's ratios, once, and then starts the next block.
  /// They are [policy][lane], or null if all are zero, and last until the next pack's are asked for.
  template <class Use>
  void end_block(Use use) {
    if (stages_ && count_ > 0) stages_->evaluate(count_);
    use([this](int pack) { return take(pack); });
    release();
    count_ = 0;
  }

 private:
  /// An odd number of cache lines, so that the packs do not compete for one cache set.
  static constexpr std::ptrdiff_t kPackStride = (kBlock + 1) * kLanes;

  const float* take(int pack);
  void release();

  Fans fans_;
  std::optional<Stages> stages_;
  int count_ = 0;
  Buffer<float> in_fans_;  ///< [pack][policy][lane]
  std::vector<std::uint8_t> touched_;
  std::vector<std::uint16_t> lanes_in_fans_;
  Buffer<float> combined_;
  int taken_ = -1;
};

}  // namespace swapsweep
