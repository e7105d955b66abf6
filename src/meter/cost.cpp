// Which method measures a run, in what batches, and at what cost. These are fixed formulas of the run's
// parameters, in plain arithmetic, so that every machine makes the same choices. Times are in nanoseconds
// on a nominal core; `plan` scales them by timing the real one.

#include <algorithm>
#include <cmath>

#include "meter/gains.hpp"
#include "swapsweep/tree/triggers.hpp"

namespace swapsweep {
namespace {

using Form = UtilityPart::Form;

constexpr double kMostAutomaticStrategies = 4096;
constexpr double kMostEnumeratedStrategies = 0x1p30;
constexpr double kMostAutomaticPlayedCells = 0x1p26;
constexpr double kMostLinearSequences = 0x1p14;

double policies(const Outline& outline, double rounds) {
  return outline.places + outline.fresh_per_round * (rounds - 1);
}

double most_played(const Outline& outline, double rounds) {
  return std::min(outline.shape.strategies, policies(outline, rounds));
}

/// `Cost` with its time in nanoseconds, split into what is paid once and what is paid for each watcher.
struct Rates {
  double time = 0, bytes = 0;
  double watcher_time = 0, watcher_bytes = 0;
};

/// Whether the tree is mostly fans, as far as its shape tells.
bool mostly_fans(const Shape& shape) {
  return shape.slots < 3 * shape.points + 2 * kLanes * shape.slabs &&
         shape.points >= kLeastSiblings * shape.slabs / 2;
}

/// Of `WeightedSums`, when the rounds are `share` of a run and `overlap` of the weights are above zero.
Rates weighted_sum_rates(const Outline& outline, double share, double watchers, double overlap) {
  Rates rates{.bytes = 4 * kLanes * outline.shape.slots};
  // A profile of one part does not show that each fan is a zone, with weights of its own.
  const bool hidden_zones =
      outline.profile.size() == 1 && mostly_fans(outline.shape) && outline.shape.slabs <= 128;
  const double zones = hidden_zones ? std::max(outline.shape.slabs - 1, 1.0) : 1;
  for (const UtilityPart& part : outline.profile) {
    const double stretches = std::ceil(part.stretches * share);
    const double columns = part.form == Form::dense    ? part.slots
                           : part.form == Form::sparse ? 0
                                                       : part.slots / 2;
    const double stored = part.form == Form::signs ? columns / 4 : 4 * columns;
    const double product =
        part.form == Form::sparse ? 8 : columns * (part.form == Form::signs ? 0.003 : 0.01);
    const double live = std::min(1.0, overlap + 192 / (stretches + 1));
    rates.time += stretches * (20 + 0.1 * part.slots);
    rates.watcher_time += stretches * (0.1 * zones + live * (0.1 + product)) + 0.2 * part.slots;
    // Panels grow to the size of the totals, and then the totals appear.
    const double panel = 4 * zones + stored / watchers,
                 totals = 8 * (part.form == Form::sparse ? part.slots : columns);
    const double held = std::max(totals, 2 * 192 * panel);
    rates.watcher_bytes += stretches * panel <= held ? 1.3 * stretches * panel : held + totals;
  }
  return rates;
}

/// Of `Gains`.
Rates gain_rates(const Outline& outline, double rounds, double share, double watchers, double overlap) {
  const Shape& shape = outline.shape;
  Rates rates = weighted_sum_rates(outline, share, watchers, overlap);
  const double count = policies(outline, rounds);
  const double columns = std::min(shape.slots / 2, watchers * (shape.reach + 1));
  // Fans take four points in one factor, and 32 in one word of memory.
  const bool fans = mostly_fans(shape);
  const double factors = fans ? shape.reach / 4 : shape.reach;
  rates.time += count * 0.2 * columns + 2000;
  rates.bytes += 4 * columns * std::min<double>(kBlock, count + kLanes) + 8 * shape.slots;
  rates.watcher_time +=
      count * (0.15 + 0.012 * factors * overlap) + 0.03 * rounds * outline.places + 60 + 10 * shape.slabs;
  rates.watcher_bytes += 4 * (kBlock + outline.places) + 100 + (fans ? 2 : 32) * factors;
  return rates;
}

double batch_within(const Rates& rates, Method method, double strategies) {
  // Strategies are cheap to list, so they come in batches that stay in the cache. A replay for samples
  // costs as much as a few hundred of them, so those are split only to save a great deal of memory.
  if (method == Method::enumerated) return std::min(strategies, 32768.0);
  const double budget = method == Method::enumerated ? 0x1p23 : 0x1p31;
  const double least = method == Method::enumerated ? 1024 : 64;
  const double most = std::clamp(std::floor(budget / rates.watcher_bytes), least, 4096.0);
  return std::ceil(strategies / std::ceil(strategies / most));
}

}  // namespace

Method choose_method(const Outline& outline, std::int64_t rounds, MeterChoice choice) {
  if (choice == MeterChoice::sampled) return Method::sampled;
  const Shape& shape = outline.shape;
  const double cells = most_played(outline, static_cast<double>(rounds)) * shape.sequences;
  const bool few = shape.strategies <= kMostAutomaticStrategies;
  if (outline.pure && (choice == MeterChoice::exact || few || cells <= kMostAutomaticPlayedCells))
    return Method::played;
  if (choice == MeterChoice::automatic) return few ? Method::enumerated : Method::sampled;
  if (shape.strategies > kMostEnumeratedStrategies)
    throw InputError(
        "--meter exact would list 2^{:.1f} pure strategies, and its limit is 2^30; use --meter sampled",
        shape.log_strategies / std::log(2));
  return Method::enumerated;
}

std::int64_t batch_size(const Outline& outline, std::int64_t rounds, Method method, double strategies) {
  const Rates rates = gain_rates(outline, static_cast<double>(rounds), 1, std::min(strategies, 1024.0), 1);
  return static_cast<std::int64_t>(batch_within(rates, method, strategies));
}

std::optional<std::string> meter_obstacle(const Shape& shape, Measures measures) {
  if ((measures & kTrigger) != 0)
    if (const auto reason = Triggers::obstacle(shape)) return "--measure trigger: " + *reason;
  if ((measures & kLinear) != 0 && shape.sequences > kMostLinearSequences)
    return fmt::format("--measure linear: the tree has {} sequences, and the limit is {}", shape.sequences,
                       kMostLinearSequences);
  return std::nullopt;
}

MeterCost meter_cost(const Outline& outline, std::int64_t rounds, std::int64_t prefix,
                     const MeterSettings& settings, Measures measures) {
  const Shape& shape = outline.shape;
  const auto length = static_cast<double>(prefix);
  const double share = length / static_cast<double>(rounds);
  double time =
      2000 + 2 * shape.slots + length * (outline.places * (10 + 2 * shape.slabs) + 0.05 * shape.slots);
  double bytes = 16 * shape.slots;
  double replays = 1;

  const Method method = choose_method(outline, rounds, settings.choice);
  if (method == Method::played) {
    const double played = most_played(outline, length);
    time += length * outline.places * (5 + 0.1 * shape.slots) +
            policies(outline, length) * (100 + 0.5 * shape.reach) + played * shape.slots;
    bytes += played * (8 * shape.slots + 200);
  } else {
    const bool sampled = method == Method::sampled;
    const double strategies = sampled ? static_cast<double>(settings.samples) : shape.strategies;
    const auto batch = static_cast<double>(batch_size(outline, prefix, method, strategies));
    const Rates rates = gain_rates(outline, length, share, batch, sampled ? outline.overlap : 1);
    const double batches = std::ceil(strategies / batch);
    time += batches * rates.time + strategies * rates.watcher_time;
    bytes += rates.bytes + batch * rates.watcher_bytes;
    replays = batches + (sampled ? 1 : 0);
  }

  const double mean_plan = length * 0.1 * shape.slots * outline.places;
  if ((measures & kTrigger) != 0) {
    time += mean_plan + (60 + 0.4 * length) * shape.nested_sequences;
    bytes += 60 * shape.nested_sequences + 4 * shape.slots * outline.places;
  }
  if ((measures & kLinear) != 0) {
    const Rates rates = weighted_sum_rates(outline, share, shape.slots, 1);
    time += mean_plan + rates.time + shape.slots * rates.watcher_time + 2 * shape.sequences * shape.sequences;
    bytes += rates.bytes + shape.slots * (rates.watcher_bytes + 4 * outline.places) +
             8 * shape.points * shape.points;
  }
  return {{time * 1e-9, bytes}, static_cast<int>(replays)};
}

}  // namespace swapsweep
