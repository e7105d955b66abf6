#include "learner/cfr.hpp"

#include "learner/entries.hpp"

#define HWY_TARGET_INCLUDE "learner/cfr.cpp"
#include <hwy/foreach_target.h>

#include "learner/rules-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

/// Calls `use(action, probability)` with probabilities in proportion to `regret(action)`, where positive.
template <class Points, class Regret, class Use>
HWY_INLINE void match(Points& points, const Regret& regret, const Use& use) {
  const Pack positive = points.sum([&](Action a) SWAPSWEEP_KERNEL {
    points.keep(a, max(regret(a), splat(0)));
    return points.kept(a);
  });
  const Pack even = splat(1 / static_cast<float>(points.actions()));
  const Pack scale = splat(1) / positive;
  points.each([&](Action a) SWAPSWEEP_KERNEL {
    // A lone action gets exactly 1, so that its regret stays as it is.
    const Pack share = select(points.kept(a) < positive, points.kept(a) * scale, splat(1));
    use(a, points.real(a, select(splat(0) < positive, share, even)));
  });
}

/// Keeps what each action earns, and returns their mean under `chance(action)`.
template <class Points, class Earned, class Chance>
HWY_INLINE Pack evaluate(Points& points, const Earned& earned, const Chance& chance) {
  return points.sum([&](Action a) SWAPSWEEP_KERNEL {
    points.keep(a, points.with_children(a, earned(points, a)));
    return chance(a) * points.kept(a);
  });
}

HWY_FLATTEN void cfr_pass(const Tree& tree, float* scratch, const Naps::Round& round, Naps& naps,
                          Matching matching, float* policy, Cfr::Upkeep* upkeep) {
  const RunningSum::View regret = round.regret;
  const auto with_policy = [=](auto& points, const auto& earned) SWAPSWEEP_KERNEL {
    const Pack value =
        evaluate(points, earned, [&](Action a) SWAPSWEEP_KERNEL { return load(policy + a.slot); });
    const auto new_regret = [&](Action a) SWAPSWEEP_KERNEL {
      const Pack last = points.kept(a) - value;
      const Pack sum = accumulate(regret, a.slot, last, matching != Matching::plain);
      return matching == Matching::predictive ? sum + last : sum;
    };
    match(points, new_regret,
          [&](Action a, Pack chance) SWAPSWEEP_KERNEL { store(chance, policy + a.slot); });
    return value;
  };
  const auto without_policy = [=](Pairs& points, const auto& earned) SWAPSWEEP_KERNEL {
    Pack chances[2];
    match(
        points, [&](Action a) SWAPSWEEP_KERNEL { return sum_at(regret, a.slot); },
        [&](Action a, Pack chance) SWAPSWEEP_KERNEL { chances[a.index] = chance; });
    const Pack value = evaluate(points, earned, [&](Action a) SWAPSWEEP_KERNEL { return chances[a.index]; });
    points.each([&](Action a) SWAPSWEEP_KERNEL {
      accumulate(regret, a.slot, points.kept(a) - value, matching != Matching::plain);
    });
    return value;
  };
  visit_up(tree, scratch, [=, &round, &naps]<class Visited>(const Visited& visited) SWAPSWEEP_KERNEL {
    double& value = naps.value(visited.index);
    if (naps.skips(round, visited.index)) return value;
    if constexpr (Visited::kFan) {
      if (upkeep != nullptr &&
          (upkeep[visited.index] == Cfr::Upkeep::stale || never_enters(policy, visited.slab))) {
        upkeep[visited.index] = Cfr::Upkeep::stale;
        return value = apply_against(round.utility, visited, without_policy);
      }
    }
    return value = apply_against(round.utility, visited, with_policy);
  });
}

HWY_FLATTEN void match_fan(const Slab& fan, RunningSum::View regret, float* policy) {
  Pack unused = splat(1);
  for (int p = 0; p < fan.points; p += kLanes) {
    Pairs points = pairs_at(fan.first + p, fan.stride, unused, false);
    match(
        points, [&](Action a) SWAPSWEEP_KERNEL { return sum_at(regret, a.slot); },
        [&](Action a, Pack chance) SWAPSWEEP_KERNEL { store(chance, policy + a.slot); });
  }
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(cfr_pass);

HWY_EXPORT(match_fan);

Cfr::Cfr(const Tree& tree, Matching matching, bool reached_only)
    : PolicyLearner(tree), matching_(matching), regret_(tree.slots()), naps_(tree), scratch_(tree) {
  if (reached_only && matching != Matching::predictive) upkeep_.resize(tree.slabs().size());
}

void Cfr::observe(const Utility& utility) {
  // Folding can move a sum by its last bit, so that round's policy must be found before it.
  const bool folds = regret_.rounds_to_fold() == 1;
  if (folds) refresh(true);
  const RunningSum::View regret = regret_.next_round();
  const Naps::Round round{utility,
                          upkeep_.empty() ? policy.data() : nullptr,
                          regret,
                          regret_.rounds_to_fold(),
                          matching_ != Matching::plain,
                          scratch_.data()};
  HWY_DYNAMIC_DISPATCH(cfr_pass)
  (tree, scratch_.data(), round, naps_, matching_, policy.data(),
   folds || upkeep_.empty() ? nullptr : upkeep_.data());
  refresh(false);
}

void Cfr::refresh(bool all) {
  for (std::size_t i = 0; i < upkeep_.size(); ++i) {
    const Slab& fan = tree.slabs()[i];
    if (upkeep_[i] == Upkeep::current || (!all && never_enters(policy.data(), fan))) continue;
    HWY_DYNAMIC_DISPATCH(match_fan)(fan, regret_.view(), policy.data());
    upkeep_[i] = Upkeep::current;
  }
}

bool Cfr::forget() {
  policy.make_uniform(tree);
  std::ranges::fill(upkeep_, Upkeep::current);
  regret_.clear();
  naps_.clear();
  return true;
}

namespace {

LearnerEntry entry(About about, Matching matching) {
  return {std::move(about),
          [matching](const LearnerContext& context) {
            return std::make_unique<Cfr>(context.tree, matching, context.reached_only);
          },
          [](const LearnerTask& task) {
            LearnerTraits traits = one_pass_traits(task.shape, 0.1, 4);
            traits.overlap = 0.2;
            return traits;
          }};
}

}  // namespace

LearnerEntry cfr_entry() {
  return entry({"cfr", "counterfactual regret minimisation, with regret matching"}, Matching::plain);
}

LearnerEntry cfr_plus_entry() {
  return entry({"cfr+", "cfr whose stored regrets stop at zero"}, Matching::plus);
}

LearnerEntry predictive_cfr_entry() {
  return entry({"pcfr+", "cfr+ that expects the last round's regret again"}, Matching::predictive);
}

}  // namespace swapsweep
#endif
