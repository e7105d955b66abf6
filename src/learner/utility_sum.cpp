#include "learner/utility_sum.hpp"

#include "swapsweep/base/arrays.hpp"

namespace swapsweep {

void UtilitySum::add(const Utility& utility) {
  std::size_t moving = moving_;
  utility.for_each_changed([&](std::size_t slab) { moving = std::min(moving, slab); });
  if (sum_.rounds_to_fold() == 1) moving = 0;
  catch_up(moving);
  float* recent = sum_.next_round().recent;
  // The first vector has the empty sequence, and is in no slab.
  add_scaled(1.0F, utility.data(), recent, kLanes);
  const int begin = first_slot(moving_);
  add_scaled(1.0F, utility.data() + begin, recent + begin, utility.size() - begin);
  if (rounds_++ == 0) moving_ = slabs_.size();
}

void UtilitySum::drain(float scale, Utility& out) {
  catch_up(0);
  sum_.drain(scale, out.data());
  rounds_ = 0;
}

int UtilitySum::first_slot(std::size_t slab) const {
  return slab < slabs_.size() ? slabs_[slab].first : slots_;
}

/// Brings the slabs from `moving` on up to date.
void UtilitySum::catch_up(std::size_t moving) {
  if (moving == moving_) return;
  float* still = sum_.recent() + first_slot(moving);
  if (rounds_ > 1)
    add_repeatedly(static_cast<int>(rounds_) - 1, still, still, first_slot(moving_) - first_slot(moving));
  moving_ = moving;
}

}  // namespace swapsweep
