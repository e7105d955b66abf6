// Pieces of the learners' local rules.

#if defined(SWAPSWEEP_RULES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SWAPSWEEP_RULES_INL
#undef SWAPSWEEP_RULES_INL
#else
#define SWAPSWEEP_RULES_INL
#endif

#include "learner/running_sum.hpp"
#include "tree/earnings-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

HWY_INLINE Pack settled_at(RunningSum::View sum, std::ptrdiff_t slot) {
  return sum.settled != nullptr ? load(sum.settled + slot) : splat(0);
}

HWY_INLINE Pack sum_at(RunningSum::View sum, std::ptrdiff_t slot) {
  return settled_at(sum, slot) + load(sum.recent + slot);
}

/// Adds `term` to the sums at `slot`, and returns them. With `clip`, they stop at zero.
HWY_INLINE Pack accumulate(RunningSum::View sum, std::ptrdiff_t slot, Pack term, bool clip = false) {
  const Pack settled = settled_at(sum, slot);
  Pack recent = load(sum.recent + slot) + term;
  if (clip) recent = max(recent, -settled);
  store(recent, sum.recent + slot);
  return settled + recent;
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
