#include "meter/gains.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "meter/responses.hpp"

namespace swapsweep {

Gains::Gains(const MeterContext& context, std::unique_ptr<Batch> batch)
    : tree_(context.tree),
      batch_(std::move(batch)),
      mixing_(context.outline.places),
      held_(context.outline.places, ceil_div(batch_->size(), kLanes)),
      sums_(context, batch_->size()) {}

void Gains::observe(const Round& round) {
  if (sums_.waiting() == kBlock) end_block();
  // The first place comes last, so that its policies stay neighbours after the others have been renewed.
  for (std::size_t place = round.play.size(); place-- > 0;) {
    if (!round.play[place].fresh) continue;
    if (policies_ == kBlock) end_block();
    mixing_.renew(place, policies_);
    batch_->add(*round.play[place].policy, policies_++);
  }
  mixing_.add_round(round.play);
  sums_.add_round(round.utility);
}

void Gains::end_block() {
  const int policies = std::exchange(policies_, 0);
  WeightedSums::Weigh weigh = [this, ratios = policies > 0 ? batch_->end_block(policies) : nullptr,
                               mixing = std::exchange(mixing_, Mixing(mixing_.places()))](int pack,
                                                                                          float* running) {
    return mixing.weigh(ratios ? ratios(pack) : nullptr, held_, pack, running);
  };
  batch_->defers() ? sums_.defer(std::move(weigh)) : sums_.weigh(weigh);
}

void Gains::finish(const Visit& visit) {
  end_block();
  sums_.finish([&](int pack, const WeightedSums::Sums& sums) {
    std::array<double, kLanes> gains{};
    if (std::any_of(sums.weights, sums.weights + kLanes, std::identity())) {
      batch_->subtract_earnings(pack, sums, gains.data());
      add_best_responses(tree_, sums, gains.data());
    }
    const int first = pack * kLanes, lanes = std::min(kLanes, batch_->size() - first);
    for (int lane = 0; lane < lanes; ++lane)
      visit(first + lane, std::max(gains[lane], 0.0), sums.weights[lane]);
  });
}

}  // namespace swapsweep
