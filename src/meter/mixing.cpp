#include "meter/mixing.hpp"

#include <numeric>

#define HWY_TARGET_INCLUDE "meter/mixing.cpp"
#include <hwy/foreach_target.h>

#include "base/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

bool sum_rounds(const Mixing::State& state, const float* ratios, const float* held, float* running) {
  const auto likelihood = [=](std::ptrdiff_t source) HWY_ATTR {
    return load(source < kBlock ? ratios + source * kLanes : held + (source - kBlock) * kLanes);
  };
  const Mixing::Term *leads = state.leads.data(), *terms = state.terms.data();
  Pack sum = splat(0);
  std::ptrdiff_t round = 0, term = 0;
  for (const Mixing::Phrase phrase : state.phrases) {
    Pack others = splat(0);
    for (; term < phrase.terms_end; ++term)
      others = mul_add(splat(terms[term].weight), likelihood(terms[term].source), others);
    for (; round < phrase.rounds_end; ++round) {
      store(sum, running + round * kLanes);
      sum = sum + mul_add(splat(leads[round].weight), likelihood(leads[round].source), others);
    }
  }
  store(sum, running + std::ptrdiff_t{kBlock} * kLanes);
  return !all_zero(sum);
}

/// Keeps the likelihoods of the policies that are still in play. Returns whether any is above zero.
bool hold_over(const Mixing::State& state, const float* ratios, float* held) {
  Pack any = splat(0);
  for (const std::ptrdiff_t source : state.sources) {
    if (source < kBlock) store(load(ratios + source * kLanes), held);
    any = any | load(held);
    held += kLanes;
  }
  return !all_zero(any);
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(sum_rounds);
HWY_EXPORT(hold_over);

Mixing::Mixing(int places, int packs) : holds_any_(packs) {
  state_.sources.resize(places);
  state_.held.resize(std::size_t{kLanes} * packs * places);
  next_block();
}

void Mixing::add_round(Play play) {
  const auto term = [&](std::size_t place) {
    return Term{state_.sources[place], static_cast<float>(play[place].weight)};
  };
  state_.leads.push_back(term(0));
  others_.clear();
  for (std::size_t place = 1; place < play.size(); ++place)
    if (play[place].weight > 0) others_.push_back(term(place));
  if (state_.phrases.empty() || others_ != last_others_) {
    state_.terms.insert(state_.terms.end(), others_.begin(), others_.end());
    state_.phrases.push_back({0, static_cast<int>(state_.terms.size())});
    others_.swap(last_others_);
  }
  state_.phrases.back().rounds_end = static_cast<int>(state_.leads.size());
}

bool Mixing::weigh(int pack, const float* ratios, float* running) {
  alignas(64) static constexpr float kZeros[kBlock * kLanes] = {};
  if (ratios == nullptr && holds_any_[pack] == 0) return false;
  if (ratios == nullptr) ratios = kZeros;
  float* held = &state_.held[state_.sources.size() * kLanes * pack];
  const bool any = HWY_DYNAMIC_DISPATCH(sum_rounds)(state_, ratios, held, running);
  holds_any_[pack] = HWY_DYNAMIC_DISPATCH(hold_over)(state_, ratios, held);
  return any;
}

void Mixing::next_block() {
  state_.leads.clear();
  state_.terms.clear();
  state_.phrases.clear();
  std::iota(state_.sources.begin(), state_.sources.end(), kBlock);
}

}  // namespace swapsweep
#endif
