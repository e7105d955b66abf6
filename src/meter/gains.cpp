#include "meter/gains.hpp"

#include <algorithm>
#include <array>

#define HWY_TARGET_INCLUDE "meter/gains.cpp"
#include <hwy/foreach_target.h>

#include "base/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {
namespace {

using Sums = WeightedSums::Sums;

HWY_INLINE Pack at(const Sums& sums, std::ptrdiff_t slot) { return load(sums.values + slot * kLanes); }

/// Adds term(0) + ... + term(count − 1) to each lane's total. Only a few terms are summed as floats.
template <class Term>
HWY_INLINE void add_terms(int count, double* totals, Term term) {
  for (int begin = 0; begin < count; begin += kLanes) {
    Pack part = splat(0);
    for (int p = begin; p < std::min(count, begin + kLanes); ++p) part = part + term(p);
    add_widened(1, part, totals);
  }
}

/// Adds each lane's best response to its total, by one pass up the tree that uses up the sums.
HWY_INLINE void add_best_responses(const Tree& tree, const Sums& sums, double* totals) {
  const auto slabs = tree.slabs();
  const auto add_to = [&](std::ptrdiff_t parent, Pack value) HWY_ATTR {
    if (parent == kEmptySequence) return add_widened(1, value, totals);
    store(at(sums, parent) + value, sums.values + parent * kLanes);
  };
  for (std::size_t i = slabs.size(); i-- > 0;) {
    const Slab slab = slabs[i];
    const auto best = [&](int p) HWY_ATTR {
      Pack top = at(sums, slab.first + p);
      for (int a = 1; a < slab.actions; ++a) top = max(top, at(sums, slab.first + a * slab.stride + p));
      return top;
    };
    if (slab.parent == Slab::kMixedParents) {
      for (int p = 0; p < slab.points; ++p) add_to(tree.parents(slab)[p], best(p));
      continue;
    }
    alignas(64) double siblings[kLanes] = {};
    if (sums.mirrored_fans && slab.fan()) {
      add_terms(slab.points, siblings, [&](int p) HWY_ATTR { return abs(at(sums, slab.first + p)); });
    } else {
      add_terms(slab.points, siblings, best);
    }
    add_to(slab.parent, narrowed(siblings));
  }
}

}  // namespace

/// Adds what each lane's best response earns over its own choices in the fans.
void add_advantages(const Tree& tree, const Fans& fans, int pack, const Sums& sums, double* totals) {
  for (const PackedFan& fan : fans.all()) {
    const auto visit = std::ranges::lower_bound(fan.visits, pack, {}, &PackedFan::Visit::pack);
    if (visit == fan.visits.end() || visit->pack != pack) continue;
    const Slab slab = fan.slab;
    const PackedFan::Word* words = &fan.words[visit - fan.visits.begin()];
    const PackMask lanes = mask_of_bits(visit->lanes);
    add_terms(slab.points, totals, [&](int p) HWY_ATTR {
      const auto& bits = words[p / ChoiceWord::kPoints * fan.visits.size()].bits;
      const Pack first = at(sums, slab.first + p);
      const Pack second = sums.mirrored_fans ? -first : at(sums, slab.first + slab.stride + p);
      const Pack own = select(lanes_with_bit(bits.data(), p % ChoiceWord::kPoints), second, first);
      return select(lanes, -own, splat(0));
    });
  }
  add_best_responses(tree, sums, totals);
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(add_advantages);

Gains::Gains(const MeterContext& context, std::vector<Strategy> batch, float negligible)
    : tree_(context.tree),
      batch_(std::move(batch)),
      likelihoods_(tree_, batch_, negligible, static_cast<double>(context.rounds) * context.outline.places),
      mixing_(context.outline.places, packs_of(batch_)),
      sums_(context, count_of(batch_)) {}

void Gains::observe(const Round& round) {
  if (sums_.waiting() == kBlock) end_block();
  for (std::size_t place = 0; place < round.play.size(); ++place) {
    if (!round.play[place].fresh) continue;
    if (likelihoods_.count() == kBlock) end_block();
    mixing_.renew(place, likelihoods_.count());
    likelihoods_.add(*round.play[place].policy);
  }
  mixing_.add_round(round.play);
  sums_.add_round(round.utility);
}

void Gains::end_block() {
  likelihoods_.end_block([&](const auto& ratios_of) {
    sums_.weigh([&](int pack, float* running) { return mixing_.weigh(pack, ratios_of(pack), running); });
  });
  mixing_.next_block();
}

std::vector<Gains::Gain> Gains::finish() {
  end_block();
  std::vector<Gain> gains(batch_.size());
  sums_.finish([&](int pack, const WeightedSums::Sums& sums) {
    const int first = pack * kLanes, lanes = std::min(kLanes, count_of(batch_) - first);
    std::array<double, kLanes> totals{};
    for (int lane = 0; lane < lanes; ++lane)
      for (const Choice& choice : batch_[first + lane].choices)
        totals[lane] -= sums.values[std::size_t{kLanes} * choice.sequence + lane];
    HWY_DYNAMIC_DISPATCH(add_advantages)(tree_, likelihoods_.fans(), pack, sums, totals.data());
    for (int lane = 0; lane < lanes; ++lane)
      gains[first + lane] = {std::max(totals[lane], 0.0), sums.weights[lane]};
  });
  return gains;
}

}  // namespace swapsweep
#endif
