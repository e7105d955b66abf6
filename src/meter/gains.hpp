#pragma once

#include <vector>

#include "meter/likelihoods.hpp"
#include "meter/mixing.hpp"
#include "meter/weighted_sums.hpp"

namespace swapsweep {

/// For each strategy x of a batch, what the best swap would have gained in the rounds that played x.
class Gains {
 public:
  /// Both are sums over rounds, weighted by x's probability, in units of x's drawn chance.
  struct Gain {
    double gain, weight;
  };

  /// Likelihood ratios at or below `negligible` may count as zero.
  Gains(const MeterContext& context, std::vector<Strategy> batch, float negligible);

  void observe(const Round& round);
  std::vector<Gain> finish();

 private:
  void end_block();

  const Tree& tree_;
  std::vector<Strategy> batch_;
  Likelihoods likelihoods_;
  Mixing mixing_;
  WeightedSums sums_;
};

}  // namespace swapsweep
