#include "meter/likelihoods.hpp"

#include <algorithm>
#include <utility>

#define HWY_TARGET_INCLUDE "meter/likelihoods.cpp"
#include <hwy/foreach_target.h>

#include "base/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

void multiply_lanes(const float* factors, std::uint32_t lanes, int policies, float* ratios) {
  for (int at = 0; at < policies * kLanes; at += kLanes)
    store(load(ratios + at) * select(mask_of_bits(lanes), load(factors + at), splat(1)), ratios + at);
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(multiply_lanes);

Likelihoods::Likelihoods(const Tree& tree, Batch batch, float negligible, double most_policies)
    : fans_(tree, batch, negligible), touched_(packs_of(batch)), lanes_in_fans_(packs_of(batch)) {
  if (!fans_.all().empty()) in_fans_.resize(kPackStride * packs_of(batch));
  if (fans_.whole()) return;
  stages_.emplace(tree, batch, negligible, most_policies);
  combined_.resize(kPackStride);
  for (const PackedFan& fan : fans_.all())
    for (const PackedFan::Visit& visit : fan.visits) lanes_in_fans_[visit.pack] |= visit.lanes;
}

void Likelihoods::add(const Policy& policy) {
  if (stages_) stages_->add(policy, count_);
  if (!in_fans_.empty())
    fans_.evaluate(policy, {&in_fans_[std::size_t{kLanes} * count_], kPackStride, touched_.data()});
  ++count_;
}

const float* Likelihoods::take(int pack) {
  release();
  const float* in_fans = in_fans_.empty() ? nullptr : &in_fans_[kPackStride * pack];
  if (std::exchange(touched_[pack], 0) != 0) taken_ = pack;
  if (!stages_) return taken_ == pack ? in_fans : nullptr;
  if (count_ == 0 || !stages_->write(pack, combined_.data())) return nullptr;
  if (lanes_in_fans_[pack] != 0)
    HWY_DYNAMIC_DISPATCH(multiply_lanes)(in_fans, lanes_in_fans_[pack], count_, combined_.data());
  return combined_.data();
}

/// Zeroes the last pack's ratios while they are in the cache.
void Likelihoods::release() {
  if (taken_ >= 0) std::fill_n(&in_fans_[kPackStride * std::exchange(taken_, -1)], kLanes * count_, 0);
}

}  // namespace swapsweep
#endif
