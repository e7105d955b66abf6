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

void RunningSum::drain(float scale, float* out, int begin, int end) {
  set_scaled(scale, recent_.data() + begin, out + begin, end - begin);
  if (!settled_.empty()) add_scaled(scale, settled_.data() + begin, out + begin, end - begin);
  std::fill(recent_.begin() + begin, recent_.begin() + end, 0);
}

void RunningSum::restart() {
  settled_.clear();
  rounds_ = 0;
}

void RunningSum::clear() {
  std::ranges::fill(recent_, 0);
  restart();
}

}  // namespace swapsweep
