#pragma once

#include <functional>
#include <memory>

#include "meter/batch.hpp"
#include "meter/mixing.hpp"

namespace swapsweep {

/// For each strategy x of a batch, what the best swap would have gained in the rounds that played x.
class Gains {
 public:
  /// Both are sums over rounds, weighted by x's ratio.
  using Visit = std::function<void(int strategy, double gain, double weight)>;

  Gains(const MeterContext& context, std::unique_ptr<Batch> batch);

  void observe(const Round& round);
  void finish(const Visit& visit);

 private:
  void end_block();

  const Tree& tree_;
  std::unique_ptr<Batch> batch_;
  int policies_ = 0;  ///< in the block
  Mixing mixing_;
  Mixing::Held held_;
  WeightedSums sums_;
};

}  // namespace swapsweep
