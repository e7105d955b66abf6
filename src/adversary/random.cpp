#include "adversary/entries.hpp"

#define HWY_TARGET_INCLUDE "adversary/random.cpp"
#include <hwy/foreach_target.h>

#include "base/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

void spread_noise(std::uint32_t* words, int count, float bound) {
  for (int i = 0; i < count; i += kLanes) {
    const Pack noise = (uniforms(words + i) - splat(0.5F)) * splat(2 * bound);
    std::memcpy(words + i, &noise, sizeof noise);
  }
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <bit>

namespace swapsweep {

HWY_EXPORT(spread_noise);

namespace {

class Noise final : public Adversary {
 public:
  explicit Noise(const AdversaryContext& context)
      : random_(context.random), bound_(static_cast<float>(1 / context.tree.shape().last_points)) {
    // Draws go out in the order of sequence numbers, so that they do not depend on the layout.
    const Tree& tree = context.tree;
    for (const Sequence s : tree.numbered().subspan(1))
      if (tree.slabs()[tree.slab_of(tree.owner(s))].last) paid_.push_back(s);
    words_.resize(pad_to_lanes(paid_.size()));
  }

  void choose(std::int64_t round, const Plan& /*mean*/, Utility& utility) override {
    random_.branch(round).fill(words_);
    HWY_DYNAMIC_DISPATCH(spread_noise)(words_.data(), static_cast<int>(words_.size()), bound_);
    float* floats = utility.data();
    for (std::size_t i = 0; i < paid_.size(); ++i) floats[paid_[i]] = std::bit_cast<float>(words_[i]);
  }

 private:
  RandomStream random_;
  float bound_;
  std::vector<Sequence> paid_;
  std::vector<std::uint32_t> words_;
};

}  // namespace

AdversaryEntry random_entry() {
  return {.about = {"random", "independent uniform noise at the last decision points"},
          .make = construct<Noise>,
          .adaptive = false,
          .uses_depth = false,
          .trusted = true};
}

}  // namespace swapsweep
#endif
