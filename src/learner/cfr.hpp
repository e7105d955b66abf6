#pragma once

#include "learner/naps.hpp"
#include "learner/running_sum.hpp"
#include "swapsweep/learner/learner.hpp"

namespace swapsweep {

enum class Matching : std::uint8_t {
  plain,
  plus,        ///< stored regrets stop at zero
  predictive,  ///< as `plus`, and the last round's regret is added before matching
};

/// Regret matching on counterfactual values at every decision point. Uniform where no regret is positive.
class Cfr final : public PolicyLearner {
 public:
  /// With `reached_only`, a fan that is never entered finds its policy from its regrets in registers, and
  /// does not store it. That halves the memory that a round goes through.
  Cfr(const Tree& tree, Matching matching, bool reached_only = false);
  void observe(const Utility& utility) final;
  bool forget() final;

 private:
  template <class Needed>
  void refresh(Needed needed);

  Matching matching_;
  RunningSum regret_;
  Naps naps_;
  SequenceVector scratch_;
  std::vector<std::uint8_t> stale_;  ///< for each slab, or empty if none may be
};

}  // namespace swapsweep
