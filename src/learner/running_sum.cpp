#include "learner/running_sum.hpp"

#include "swapsweep/base/arrays.hpp"

namespace swapsweep {

void RunningSum::fold() {
  settled_.resize(recent_.size());
  for (std::size_t i = 0; i < recent_.size(); ++i) {
    const float sum = settled_[i] + recent_[i];
    recent_[i] -= sum - settled_[i];  // what the addition rounded away
    settled_[i] = sum;
  }
}

void RunningSum::drain(float scale, float* out) {
  set_scaled(scale, recent_.data(), out, static_cast<int>(recent_.size()));
  add_scaled(scale, settled_.data(), out, static_cast<int>(settled_.size()));
  clear();
}

void RunningSum::clear() {
  std::ranges::fill(recent_, 0);
  settled_.clear();
  rounds_ = 0;
}

}  // namespace swapsweep
