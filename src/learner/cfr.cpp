#include "learner/cfr.hpp"

#include "learner/entries.hpp"

#define HWY_TARGET_INCLUDE "learner/cfr.cpp"
#include <hwy/foreach_target.h>

#include "learner/rules-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

HWY_FLATTEN void cfr_pass(const Tree& tree, float* scratch, const Naps::Round& round, Naps& naps,
                          Matching matching, float* policy) {
  const auto rule = [=, utility = round.utility.data(),
                     regret = round.regret](auto& points) SWAPSWEEP_KERNEL {
    const Pack value = points.sum([&](Action a) SWAPSWEEP_KERNEL {
      points.keep(a, points.with_children(a, load(utility + a.slot)));
      return load(policy + a.slot) * points.kept(a);
    });
    const Pack positive = points.sum([&](Action a) SWAPSWEEP_KERNEL {
      const Pack last = points.kept(a) - value;
      const Pack sum = accumulate(regret, a.slot, last, matching != Matching::plain);
      points.keep(a, max(matching == Matching::predictive ? sum + last : sum, splat(0)));
      return points.kept(a);
    });
    const Pack even = splat(1 / static_cast<float>(points.actions()));
    const Pack scale = splat(1) / positive;
    points.each([&](Action a) SWAPSWEEP_KERNEL {
      // A lone action gets exactly 1, so that its regret stays as it is.
      const Pack share = select(points.kept(a) < positive, points.kept(a) * scale, splat(1));
      store(points.real(a, select(splat(0) < positive, share, even)), policy + a.slot);
    });
    return value;
  };
  pass_up(tree, scratch, rule, [&](std::size_t slab, const auto& learn) SWAPSWEEP_KERNEL {
    if (!naps.skips(round, slab)) naps.value(slab) = learn();
    return naps.value(slab);
  });
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(cfr_pass);

void Cfr::observe(const Utility& utility) {
  const RunningSum::View regret = regret_.next_round();
  const Naps::Round round{
      utility,        policy.data(), regret, regret_.rounds_to_fold(), matching_ != Matching::plain,
      scratch_.data()};
  HWY_DYNAMIC_DISPATCH(cfr_pass)(tree, scratch_.data(), round, naps_, matching_, policy.data());
}

bool Cfr::forget() {
  policy.make_uniform(tree);
  regret_.clear();
  naps_.clear();
  return true;
}

namespace {

LearnerEntry entry(About about, Matching matching) {
  return {std::move(about),
          [matching](const LearnerContext& context) { return std::make_unique<Cfr>(context.tree, matching); },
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
