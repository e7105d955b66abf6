#include "learner/naps.hpp"

#include <utility>

#include "swapsweep/base/arrays.hpp"

#define HWY_TARGET_INCLUDE "learner/naps.cpp"
#include <hwy/foreach_target.h>

#include "learner/rules-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

/// For how many rounds, this one included, the fan's policy is sure to stay the same. It writes their steps,
/// unless it finds fewer than `least` and returns 0.
int calm_rounds(const Slab& fan, const Naps::Round& round, int least) {
  const float *utility = round.utility.data(), *policy = round.policy, *recent = round.regret.recent;
  const auto regret = [&](std::ptrdiff_t slot) SWAPSWEEP_KERNEL {
    return load(recent + slot) +
           (round.regret.settled != nullptr ? load(round.regret.settled + slot) : splat(0));
  };
  Pack shortest = splat(static_cast<float>(round.rounds_to_fold));
  for (int p = 0; p < fan.points; p += kLanes) {
    const std::ptrdiff_t first = fan.first + p, second = first + fan.stride;
    const PackMask plays_first = load(policy + second) < load(policy + first);
    const auto played = [&](Pack one, Pack other)
                            SWAPSWEEP_KERNEL { return select(plays_first, one, other); };
    const auto spurned = [&](Pack one, Pack other)
                             SWAPSWEEP_KERNEL { return select(plays_first, other, one); };
    const auto both = [&](const auto& pick, const float* values)
                          SWAPSWEEP_KERNEL { return pick(load(values + first), load(values + second)); };
    const Pack earned = both(played, utility), step = both(spurned, utility) - earned;
    store(load(utility + first) - earned, round.steps + first);
    store(load(utility + second) - earned, round.steps + second);

    // Each addition may round up by 2^−24 of the sum, which gains at most 256 steps before it is folded.
    const Pack most_step = mul_add(abs(both(spurned, recent)), splat(0x1p-22F), step * splat(1 + 0x1p-10F));
    const Pack room = -spurned(regret(first), regret(second));
    Pack rounds = select(splat(0) < step, room / most_step - splat(1), shortest);
    rounds = select(room < splat(0), splat(0), rounds);
    rounds = select(splat(0) < played(regret(first), regret(second)), rounds, splat(0));
    rounds =
        select(equal(both(spurned, policy) | (both(played, policy) - splat(1)), splat(0)), rounds, splat(0));
    shortest = select(first_lanes(fan.points - p), -max(-rounds, -shortest), shortest);
    if (bits_of_mask(shortest < splat(static_cast<float>(least))) != 0) return 0;
  }
  return static_cast<int>(-max_lane(-shortest));
}

void clip_regrets(const Slab& fan, RunningSum::View regret) {
  for (int at = 0; at < fan.size; at += kLanes) accumulate(regret, fan.first + at, splat(0), true);
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(calm_rounds);
HWY_EXPORT(clip_regrets);

void Naps::plan(const Round& round, std::size_t slab) {
  constexpr int kLeastRounds = 4;
  Nap& nap = naps_[slab];
  const Slab& fan = slabs_[slab];
  const int rounds = fan.fan() ? HWY_DYNAMIC_DISPATCH(calm_rounds)(fan, round, kLeastRounds) : 0;
  nap.left = std::max(rounds - 1, 0);
  nap.wait = rounds > 0 ? 0 : kLeastRounds;
}

void Naps::wake(const Round& round, std::size_t slab) {
  Nap& nap = naps_[slab];
  const Slab& fan = slabs_[slab];
  nap.left = 0;
  nap.steady = std::min(nap.steady + nap.owed, kLeastSteady);
  if (nap.owed == 0) return;
  add_repeatedly(std::exchange(nap.owed, 0), round.steps + fan.first, round.regret.recent + fan.first,
                 fan.size);
  // A falling sum that is clipped at every step ends where one clipped at the last step does.
  if (round.clips) HWY_DYNAMIC_DISPATCH(clip_regrets)(fan, round.regret);
}

}  // namespace swapsweep
#endif
