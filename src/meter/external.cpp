// The value, and external regret: the mean gain of the best fixed strategy in hindsight. It can be negative.

#include "meter/meters.hpp"
#include "meter/utility_total.hpp"
#include "swapsweep/tree/evaluate.hpp"

namespace swapsweep {
namespace {

class ExternalMeter final : public Meter {
 public:
  explicit ExternalMeter(const MeterContext& context)
      : rounds_(context.rounds),
        evaluator_(context.tree),
        memos_(context.outline.places),
        total_(context.tree) {}

  void observe(const Round& round) override {
    for (std::size_t place = 0; place < round.play.size(); ++place)
      if (const Component& component = round.play[place]; component.policy != nullptr)
        earned_ += component.weight * evaluator_.expected_value(component, round.utility, memos_[place]);
    total_.add(round.utility);
  }

  bool finish(Numbers& numbers) override {
    numbers.value = earned_ / static_cast<double>(rounds_);
    numbers.external_regret = evaluator_.best_response(total_.mean().data()) - numbers.value;
    return true;
  }

 private:
  std::int64_t rounds_;
  Evaluator evaluator_;
  std::vector<std::vector<double>> memos_;
  double earned_ = 0;
  UtilityTotal total_;
};

}  // namespace

std::unique_ptr<Meter> external_meter(const MeterContext& context) {
  return std::make_unique<ExternalMeter>(context);
}

}  // namespace swapsweep
