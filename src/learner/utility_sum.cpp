#include "learner/utility_sum.hpp"

#include <utility>

#define HWY_TARGET_INCLUDE "learner/utility_sum.cpp"
#include <hwy/foreach_target.h>

#include "base/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

HWY_FLATTEN void add_backlogs(std::span<const Slab> slabs, UtilitySum::Backlog* backlogs, float* sums) {
  for (const Slab fan : slabs) {
    UtilitySum::Backlog& backlog = *backlogs++;
    if (backlog.stretches.empty()) continue;
    float *first = sums + fan.first, *second = first + fan.stride;
    const auto add_to_tile = [&]<int kPacks>(int at, Pack(&plus)[kPacks]) SWAPSWEEP_KERNEL {
      Pack minus[kPacks], terms[kPacks];
      for (int i = 0; i < kPacks; ++i)
        plus[i] = load(first + at + i * kLanes), minus[i] = load(second + at + i * kLanes);
      const std::uint32_t* bits = backlog.bits.data();
      for (const auto stretch : backlog.stretches) {
        for (int i = 0; i < kPacks; ++i) terms[i] = signs_at({bits, stretch.magnitude}, at + i * kLanes);
        for (int round = 0; round < stretch.rounds; ++round)
          for (int i = 0; i < kPacks; ++i) plus[i] = plus[i] + terms[i], minus[i] = minus[i] - terms[i];
        bits += Signs::words(fan.points);
      }
      for (int i = 0; i < kPacks; ++i)
        store(plus[i], first + at + i * kLanes), store(minus[i], second + at + i * kLanes);
    };
    for_each_tile<std::max(4 / kParts, 1)>(0, fan.stride, add_to_tile);
    backlog.stretches.clear();
    backlog.bits.clear();
  }
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(add_backlogs);

void UtilitySum::add(const Utility& utility) {
  if (sum_.rounds_to_fold() == 1 || !utility.has_signs()) catch_up();
  float* recent = sum_.next_round().recent;
  ++rounds_;
  int done = 0;
  const auto add_floats_before = [&](int end) {
    if (end > done) add_scaled(1.0F, utility.floats() + done, recent + done, end - done);
  };
  if (utility.has_signs()) backlogs_.resize(slabs_.size()), behind_ = true;
  for (std::size_t i = 0; i < slabs_.size() && behind_; ++i) {
    Backlog& backlog = backlogs_[i];
    const auto signs = utility.signs(i);
    if (!signs) {
      if (!backlog.stretches.empty())
        HWY_DYNAMIC_DISPATCH(add_backlogs)(slabs_.subspan(i, 1), &backlog, recent);
      continue;
    }
    add_floats_before(slabs_[i].first);
    done = slabs_[i].first + slabs_[i].size;
    if (backlog.stretches.empty() || utility.changed(i)) {
      backlog.stretches.push_back({signs->magnitude, 0});
      backlog.bits.insert(backlog.bits.end(), signs->bits, signs->bits + Signs::words(slabs_[i].points));
    }
    ++backlog.stretches.back().rounds;
  }
  add_floats_before(utility.size());
}

RunningSum::View UtilitySum::next_round() {
  catch_up();
  ++rounds_;
  return sum_.next_round();
}

void UtilitySum::drain(float scale, Utility& out) {
  float* floats = out.overwrite();
  int done = 0;
  for (std::size_t i = 0; i < backlogs_.size(); ++i) {
    // Signs that held still throughout are signs in the sum too.
    Backlog& backlog = backlogs_[i];
    if (backlog.stretches.empty() || backlog.stretches[0].rounds < rounds_) continue;
    float magnitude = 0;
    for (int round = 0; round < rounds_; ++round) magnitude += backlog.stretches[0].magnitude;
    out.set_signs(i, {backlog.bits.data(), scale * magnitude});
    backlog.stretches.clear();
    backlog.bits.clear();
  }
  catch_up();
  for (std::size_t i = 0; i < backlogs_.size(); ++i) {
    if (!out.signs(i)) continue;
    sum_.drain(scale, floats, done, slabs_[i].first);
    done = slabs_[i].first + slabs_[i].size;
  }
  sum_.drain(scale, floats, done, out.size());
  sum_.restart();
  rounds_ = 0;
}

void UtilitySum::catch_up() {
  if (std::exchange(behind_, false))
    HWY_DYNAMIC_DISPATCH(add_backlogs)(slabs_, backlogs_.data(), sum_.recent());
}

}  // namespace swapsweep
#endif
