#pragma once

#include "learner/running_sum.hpp"
#include "swapsweep/tree/vectors.hpp"

namespace swapsweep {

/// The sum of the utilities of consecutive rounds, to the same bits as a `RunningSum` of them. A slab that
/// holds still from the first round on is not touched until it changes.
class UtilitySum {
 public:
  explicit UtilitySum(const Tree& tree) : slabs_(tree.slabs()), slots_(tree.slots()), sum_(slots_) {}

  void add(const Utility& utility);
  /// Writes `scale` times the sum to `out`, and starts again from zero.
  void drain(float scale, Utility& out);

 private:
  [[nodiscard]] int first_slot(std::size_t slab) const;
  void catch_up(std::size_t moving);

  std::span<const Slab> slabs_;
  int slots_;
  RunningSum sum_;
  std::int64_t rounds_ = 0;
  /// The slabs before this one have held still, and hold the first round's utility alone. Fast slabs tend to
  /// come last, so one boundary serves.
  std::size_t moving_ = 0;
};

}  // namespace swapsweep
