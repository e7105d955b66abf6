// A batch of any strategies: the ratios in the fans, times those of the other choices.

#include <algorithm>
#include <optional>
#include <utility>

#include "meter/batch.hpp"
#include "meter/fans.hpp"
#include "meter/responses.hpp"
#include "meter/stages.hpp"

#define HWY_TARGET_INCLUDE "meter/listed.cpp"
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

namespace {

class ListedBatch final : public Batch {
 public:
  ListedBatch(const MeterContext& context, std::vector<Strategy> strategies, float negligible)
      : strategies_(std::move(strategies)),
        fans_(context.tree, strategies_, negligible),
        touched_(ceil_div(size(), kLanes)),
        lanes_in_fans_(touched_.size()) {
    if (!fans_.all().empty()) in_fans_.resize(kPackStride * touched_.size());
    if (is_choice_of_fans(context.tree)) return;
    stages_.emplace(context.tree, strategies_, negligible,
                    static_cast<double>(context.rounds) * context.outline.places);
    combined_.resize(kPackStride);
    for (const PackedFan& fan : fans_.all())
      for (const PackedFan::Visit& visit : fan.visits) lanes_in_fans_[visit.pack] |= visit.lanes;
  }

  [[nodiscard]] int size() const override { return static_cast<int>(strategies_.size()); }
  [[nodiscard]] bool defers() const override { return false; }

  void add(const Policy& policy, int index) override {
    release();
    if (stages_) stages_->add(policy, index);
    if (!in_fans_.empty())
      fans_.evaluate(policy, {&in_fans_[std::size_t{kLanes} * index], kPackStride, touched_.data()});
  }

  Ratios end_block(int policies) override {
    release();
    policies_ = policies;
    if (stages_) stages_->evaluate(policies);
    return [this](int pack) { return take(pack); };
  }

  void subtract_earnings(int pack, const WeightedSums::Sums& sums, double* totals) const override {
    for (int i = pack * kLanes; i < std::min(size(), (pack + 1) * kLanes); ++i)
      for (const Choice& choice : strategies_[i].choices)
        totals[i % kLanes] -= sums.values[std::size_t{kLanes} * choice.sequence + i % kLanes];
    for (const PackedFan& fan : fans_.all()) {
      const auto visit = std::ranges::lower_bound(fan.visits, pack, {}, &PackedFan::Visit::pack);
      if (visit == fan.visits.end() || visit->pack != pack) continue;
      subtract_fan_earnings(
          fan.slab, sums, {&fan.words[visit - fan.visits.begin()], fan.visits.size(), visit->lanes}, totals);
    }
  }

 private:
  /// An odd number of cache lines, so that the packs do not compete for one cache set.
  static constexpr std::size_t kPackStride = std::size_t{kBlock + 1} * kLanes;

  const float* take(int pack) {
    release();
    if (std::exchange(touched_[pack], 0) != 0) taken_ = &in_fans_[kPackStride * pack];
    if (!stages_) return taken_;
    if (!stages_->write(pack, combined_.data())) return nullptr;
    if (const std::uint16_t lanes = lanes_in_fans_[pack]; lanes != 0)
      HWY_DYNAMIC_DISPATCH(multiply_lanes)(&in_fans_[kPackStride * pack], lanes, policies_, combined_.data());
    return combined_.data();
  }

  /// Zeroes the last pack's ratios while they are in the cache.
  void release() {
    if (taken_ != nullptr) std::fill_n(std::exchange(taken_, nullptr), kLanes * policies_, 0);
  }

  std::vector<Strategy> strategies_;
  Fans fans_;
  std::optional<Stages> stages_;
  int policies_ = 0;       ///< of the last block
  Buffer<float> in_fans_;  ///< [pack][policy][lane]
  std::vector<std::uint8_t> touched_;
  std::vector<std::uint16_t> lanes_in_fans_;
  Buffer<float> combined_;
  float* taken_ = nullptr;
};

}  // namespace

std::unique_ptr<Batch> listed_batch(const MeterContext& context, std::vector<Strategy> strategies,
                                    float negligible) {
  return std::make_unique<ListedBatch>(context, std::move(strategies), negligible);
}

}  // namespace swapsweep
#endif
