// The value, and external regret: the mean gain of the best fixed strategy in hindsight. It can be negative.

#include <algorithm>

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
        held_since_(tree_.slabs().size()),
        total_(tree_.slots()) {}

  void observe(const Round& round) override {
    for (std::size_t place = 0; place < round.play.size(); ++place)
      if (const Component& component = round.play[place]; component.policy != nullptr)
        earned_ += component.weight * evaluator_.expected_value(component, round.utility, memos_[place]);

    if (!steady_) return add_scaled(1.0, round.utility.data(), total_.data(), tree_.slots());
    total_[kEmptySequence] += round.utility[kEmptySequence];
    round.utility.for_each_changed([&](std::size_t i) {
      release(i, round.index);
      const Slab& slab = tree_.slabs()[i];
      std::copy_n(&round.utility[slab.first], slab.size, &held_[slab.first]);
    });
  }

  bool finish(Numbers& numbers) override {
    for (std::size_t i = 0; i < held_since_.size(); ++i) release(i, rounds_);
    const auto rounds = static_cast<double>(rounds_);
    std::ranges::transform(total_, held_.data(),
                           [&](double total) { return static_cast<float>(total / rounds); });
    numbers.value = earned_ / rounds;
    numbers.external_regret = evaluator_.best_response(held_.data()) - numbers.value;
    return true;
  }

 private:
  /// Adds a slab's utility once for all the rounds that it lasted.
  void release(std::size_t i, std::int64_t now) {
    const Slab& slab = tree_.slabs()[i];
    add_scaled(static_cast<double>(now - held_since_[i]), &held_[slab.first], &total_[slab.first], slab.size);
    held_since_[i] = now;
  }

  const Tree& tree_;
  std::int64_t rounds_;
  bool steady_;
  Evaluator evaluator_;
  std::vector<std::vector<double>> memos_;
  double earned_ = 0;
  SequenceVector held_;
  std::vector<std::int64_t> held_since_;
  Buffer<double> total_;
};

}  // namespace

std::unique_ptr<Meter> external_meter(const MeterContext& context) {
  return std::make_unique<ExternalMeter>(context);
}

}  // namespace swapsweep
