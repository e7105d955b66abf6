// Sampled swap regret: the mean gain of strategies drawn from the whole play, each weighed against every
// round. One replay draws a batch, and the next one measures it while it draws another.

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "meter/gains.hpp"
#include "swapsweep/meter/sampler.hpp"

namespace swapsweep {

Sampler::Sampler(std::int64_t rounds, std::int64_t samples, RandomStream random)
    : rounds_(rounds), samples_(samples), random_(random) {
  locate_next();
}

void Sampler::locate_next() {
  const long double share = (static_cast<long double>(next_) + random_.uniform(next_)) / samples_;
  next_round_ =
      next_ == samples_ ? rounds_ : std::min(static_cast<std::int64_t>(share * rounds_), rounds_ - 1);
  next_fraction_ = static_cast<double>(share * rounds_ - next_round_);
}

void Sampler::draw(const Round& round, Strategies& drawn, std::int64_t most) {
  while (next_ < samples_ && next_round_ == round.index && drawn.size() < most) {
    drawn.add_drawn(*round.play[place_at(round.play, next_fraction_)].policy, random_.branch(next_));
    ++next_;
    locate_next();
  }
}

namespace {

/// Whether its first choices were drawn from a nearly uniform policy, and its first fan.
using Kind = std::pair<bool, int>;

Kind kind_of(const Strategy& strategy) {
  constexpr float kSharp = 0x1p-20F;
  if (!strategy.fans.empty()) return {strategy.words[0].chance <= kSharp, strategy.fans[0]};
  float chance = 1;
  const std::size_t count = std::min<std::size_t>(strategy.choices.size(), ChoiceWord::kPoints);
  for (const Choice& choice : strategy.choices.first(count)) chance *= choice.chance;
  return {chance <= kSharp, 0};
}

struct Repeated {
  Strategy strategy;
  Kind kind;
  int count;
};

/// The distinct strategies of a batch. A learner that settles may play only a few.
///
/// A strategy from a nearly uniform policy has weight in many rounds, and one from a sharp policy in few.
/// Keeping the kinds apart, each by fan and then by time, leaves most packs of sixteen without work.
std::vector<Repeated> like_with_like(const Strategies& drawn) {
  std::vector<Repeated> distinct;
  std::map<Digest, std::size_t> places;
  for (int i = 0; i < drawn.size(); ++i) {
    const auto [known, added] = places.try_emplace(drawn[i].identity(), distinct.size());
    if (added) distinct.push_back({drawn[i], kind_of(drawn[i]), 0});
    ++distinct[known->second].count;
  }
  std::ranges::stable_sort(distinct, {}, &Repeated::kind);
  return distinct;
}

class SampledMeter final : public Meter {
 public:
  SampledMeter(const MeterContext& context, std::int64_t samples, RandomStream random)
      : context_(context),
        batch_size_(
            batch_size(context.outline, context.rounds, Method::sampled, static_cast<double>(samples))),
        sampler_(context.rounds, samples, random),
        drawing_(std::make_unique<Strategies>(context.tree)) {}

  [[nodiscard]] std::optional<std::int64_t> next_glance() const override {
    const bool wants = drawing_->size() < batch_size_ && sampler_.next_round() < context_.rounds;
    return wants ? std::optional(sampler_.next_round()) : std::nullopt;
  }

  void glance(const Round& round) override { sampler_.draw(round, *drawing_, batch_size_); }

  void observe(const Round& round) override {
    if (round.index == 0) start_batch();
    gains_->observe(round);
    glance(round);
  }

  bool finish(Numbers& numbers) override {
    gains_->finish([&](int i, double gain, double weight) { add(gain / weight, distinct_[i].count); });
    measured_ += static_cast<double>(distinct_.size());
    gains_.reset();
    if (drawing_->size() > 0) return false;
    numbers.swap_regret = mean_;
    numbers.swap_regret_se = std::sqrt(squares_ / (count_ - 1) / count_);
    numbers.samples = count_;
    numbers.distinct = measured_ / count_;
    return true;
  }

 private:
  void start_batch() {
    measuring_ = std::exchange(drawing_, std::make_unique<Strategies>(context_.tree));
    distinct_ = like_with_like(*measuring_);
    std::vector<Strategy> batch(distinct_.size());
    std::ranges::transform(distinct_, batch.begin(), &Repeated::strategy);
    // This keeps the expected posterior mass that is dropped under 2^−26: see docs/mathematics.md.
    const double policies = static_cast<double>(context_.rounds) * context_.outline.places;
    const auto negligible = static_cast<float>(0x1p-27 / policies / measuring_->size());
    gains_ = std::make_unique<Gains>(context_, listed_batch(context_, std::move(batch), negligible));
  }

  /// Welford's update, for `count` equal gains.
  void add(double gain, double count) {
    const double step = gain - mean_;
    count_ += count;
    mean_ += step * (count / count_);
    squares_ += count * step * (gain - mean_);
  }

  MeterContext context_;
  std::int64_t batch_size_;
  Sampler sampler_;
  std::unique_ptr<Strategies> drawing_, measuring_;
  std::vector<Repeated> distinct_;  ///< of `measuring_`
  std::unique_ptr<Gains> gains_;
  double measured_ = 0, count_ = 0, mean_ = 0, squares_ = 0;
};

}  // namespace

std::unique_ptr<Meter> sampled_meter(const MeterContext& context, std::int64_t samples, RandomStream random) {
  return std::make_unique<SampledMeter>(context, samples, random);
}

}  // namespace swapsweep
