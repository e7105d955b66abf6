// The value, and external regret: the mean gain of the best fixed strategy in hindsight. It can be negative.

#include <algorithm>
#include <utility>

#include "meter/meters.hpp"
#include "swapsweep/base/arrays.hpp"
#include "swapsweep/tree/evaluate.hpp"

namespace swapsweep {
namespace {

class ExternalMeter final : public Meter {
 public:
  explicit ExternalMeter(const MeterContext& context)
      : tree_(context.tree),
        rounds_(context.rounds),
        steady_(follows_slabs(tree_)),
        evaluator_(tree_),
        memos_(context.outline.places),
        held_(tree_),
        stretches_(steady_ ? tree_.slabs().size() : 0),
        total_(tree_.slots()) {}

  void observe(const Round& round) override {
    for (std::size_t place = 0; place < round.play.size(); ++place)
      if (const Component& component = round.play[place]; component.policy != nullptr)
        earned_ += component.weight * evaluator_.expected_value(component, round.utility, memos_[place]);

    if (!steady_) return add_scaled(1.0, round.utility.data(), total_.data(), tree_.slots());
    total_[kEmptySequence] += round.utility.floats()[kEmptySequence];
    round.utility.for_each_changed([&](std::size_t i) {
      release(i, round.index);
      hold(i, round.utility);
    });
  }

  bool finish(Numbers& numbers) override {
    for (std::size_t i = 0; i < stretches_.size(); ++i) {
      release(i, rounds_);
      const Slab& slab = tree_.slabs()[i];
      for (int p = 0; p < std::ssize(stretches_[i].sign_total); ++p) {
        total_[slab.first + p] += stretches_[i].sign_total[p];
        total_[slab.first + slab.stride + p] -= stretches_[i].sign_total[p];
      }
    }
    const auto rounds = static_cast<double>(rounds_);
    std::ranges::transform(total_, held_.data(),
                           [&](double total) { return static_cast<float>(total / rounds); });
    numbers.value = earned_ / rounds;
    numbers.external_regret = evaluator_.best_response(held_.data()) - numbers.value;
    return true;
  }

 private:
  /// A slab's utility since it last changed. It has signs, or else its floats are in `held_`.
  struct Stretch {
    std::int64_t since = 0;
    std::vector<std::uint32_t> bits;
    float magnitude = 0;
    Buffer<double> sign_total;  ///< what the first actions earned from all earlier signs
  };

  void hold(std::size_t i, const Utility& utility) {
    const Slab& slab = tree_.slabs()[i];
    Stretch& stretch = stretches_[i];
    if (const auto signs = utility.signs(i)) {
      stretch.bits.assign(signs->bits, signs->bits + Signs::words(slab.points));
      stretch.magnitude = signs->magnitude;
      stretch.sign_total.resize(slab.stride);
    } else {
      stretch.bits.clear();
      std::copy_n(utility.floats() + slab.first, slab.size, &held_[slab.first]);
    }
  }

  /// Adds a slab's utility once for all the rounds that it lasted.
  void release(std::size_t i, std::int64_t now) {
    const Slab& slab = tree_.slabs()[i];
    Stretch& stretch = stretches_[i];
    const auto rounds = static_cast<double>(now - std::exchange(stretch.since, now));
    if (stretch.bits.empty()) return add_scaled(rounds, &held_[slab.first], &total_[slab.first], slab.size);
    add_scaled(rounds, Signs{stretch.bits.data(), stretch.magnitude}, stretch.sign_total.data(), slab.stride);
  }

  const Tree& tree_;
  std::int64_t rounds_;
  bool steady_;
  Evaluator evaluator_;
  std::vector<std::vector<double>> memos_;
  double earned_ = 0;
  SequenceVector held_;
  std::vector<Stretch> stretches_;
  Buffer<double> total_;
};

}  // namespace

std::unique_ptr<Meter> external_meter(const MeterContext& context) {
  return std::make_unique<ExternalMeter>(context);
}

}  // namespace swapsweep
