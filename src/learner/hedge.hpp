#pragma once

#include "learner/utility_sum.hpp"
#include "swapsweep/learner/learner.hpp"

namespace swapsweep {

/// Multiplicative weights over pure strategies: P(x) ∝ exp(rate · <x, the utilities so far>).
/// That distribution is a policy, which one pass up the tree finds in logarithms.
class Hedge final : public PolicyLearner {
 public:
  /// An optimistic learner counts the last utility twice.
  Hedge(const Tree& tree, double rate, bool optimistic);
  void observe(const Utility& utility) final;
  void skim(const Utility& utility, std::int64_t unseen) final;

 private:
  float rate_;
  bool optimistic_;
  UtilitySum total_;
  SequenceVector scratch_;
};

}  // namespace swapsweep
