#include "meter/stages.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#define HWY_TARGET_INCLUDE "meter/stages.cpp"
#include <hwy/foreach_target.h>

#include "base/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {
namespace {

constexpr std::ptrdiff_t kBlockPacks = kBlock / kLanes;

/// Multiplies a strategy's ratios by `scale` and by some rows of `factors`.
/// Returns whether any is left above the negligible.
HWY_INLINE bool multiply(float* ratios, float scale, float negligible, const float* factors,
                         std::span<const int> rows) {
  Pack product[kBlockPacks];
  for (int i = 0; i < kBlockPacks; ++i) product[i] = load(ratios + i * kLanes) * splat(scale);
#pragma GCC unroll 8
  for (const std::ptrdiff_t row : rows)
    for (int i = 0; i < kBlockPacks; ++i) product[i] = product[i] * load(factors + row * kBlock + i * kLanes);
  Pack largest = product[0];
  for (int i = 0; i < kBlockPacks; ++i) {
    store(select(splat(negligible) < product[i], product[i], splat(0)), ratios + i * kLanes);
    largest = max(largest, product[i]);
  }
  return bits_of_mask(splat(negligible) < largest) != 0;
}

void pass_stage(Stages::State& state, const Stages::Stage& stage) {
  float* factors = state.factors.data();
  float* ratios = state.ratios.data();
  std::uint8_t* alive = state.alive.data();
  const float negligible = state.negligible;
  for (std::ptrdiff_t k = 0; k < state.count; k += kLanes)
    for (std::ptrdiff_t c = 0; c < stage.columns; c += kLanes)
      transpose(&state.policies[k * state.stride + stage.first_column + c], state.stride,
                factors + c * kBlock + k, kBlock);
  const int* terms = stage.terms.data();
  for (const auto& visitor : stage.visitors) {
    if (alive[visitor.strategy] != 0)
      alive[visitor.strategy] = multiply(ratios + std::ptrdiff_t{visitor.strategy} * kBlock, visitor.scale,
                                         negligible, factors, {terms, terms + visitor.terms});
    terms += visitor.terms;
  }
}

}  // namespace

void pass_stages(Stages::State& state, int strategies) {
  for (int i = 0; i < kBlockPacks; ++i)
    store(select(first_lanes(state.count - i * kLanes), splat(1), splat(0)), &state.ratios[i * kLanes]);
  for (std::ptrdiff_t s = 1; s < strategies; ++s)
    std::copy_n(state.ratios.data(), kBlock, &state.ratios[s * kBlock]);
  std::fill_n(state.alive.begin(), strategies, 1);
  for (const auto& stage : state.stages) pass_stage(state, stage);
}

void turn_ratios(const float* ratios, int policies, float* turned) {
  for (std::ptrdiff_t k = 0; k < policies; k += kLanes)
    transpose(ratios + k, kBlock, turned + k * kLanes, kLanes);
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(pass_stages);
HWY_EXPORT(turn_ratios);

Stages::Stages(const Tree& tree, std::span<const Strategy> batch, float negligible, double most_policies)
    : strategies_(static_cast<int>(batch.size())) {
  state_.negligible = negligible;
  plan(tree, batch);
  // An odd number of cache lines, so that the policies of a column do not compete for one cache set.
  state_.stride = (pad_to_lanes(std::ssize(state_.columns)) + kLanes) | kLanes;
  state_.policies.resize(state_.stride *
                         pad_to_lanes(static_cast<int>(std::min<double>(kBlock, most_policies))));
  int rows = 0;
  for (const Stage& stage : state_.stages) rows = std::max(rows, pad_to_lanes(stage.columns));
  state_.factors.resize(std::size_t{kBlock} * rows);
  state_.ratios.resize(std::size_t{kBlock} * pad_to_lanes(strategies_));
  state_.alive.resize(pad_to_lanes(strategies_));
}

void Stages::plan(const Tree& tree, std::span<const Strategy> batch) {
  std::vector<int> column_of(tree.slots(), -1);
  std::vector<Sequence>& columns = state_.columns;
  for (int i = 0; i < strategies_; ++i)
    for (const Choice& choice : batch[i].choices)
      if (std::exchange(column_of[choice.sequence], 0) < 0) columns.push_back(choice.sequence);
  // Parents first and whole points only, so that a product over the first stages is itself a probability.
  std::ranges::sort(columns, {},
                    [&](Sequence s) { return std::pair(tree.sequences(tree.owner(s)).first, s); });

  std::vector<int> stage_of;
  int bits = 0;
  for (int c = 0; c < std::ssize(columns); ++c) {
    const DecisionPoint j = tree.owner(columns[c]);
    if (c == 0 || j != tree.owner(columns[c - 1])) {
      const int needed = static_cast<int>(std::bit_width(static_cast<unsigned>(tree.actions(j) - 1)));
      bits += needed;
      if (c == 0 || bits > ChoiceWord::kPoints) state_.stages.push_back({c}), bits = needed;
    }
    column_of[columns[c]] = c;
    stage_of.push_back(static_cast<int>(state_.stages.size()) - 1);
    ++state_.stages.back().columns;
  }

  for (int i = 0; i < strategies_; ++i) {
    for (const Choice& choice : batch[i].choices) {
      const int column = column_of[choice.sequence];
      Stage& stage = state_.stages[stage_of[column]];
      if (stage.visitors.empty() || stage.visitors.back().strategy != i) stage.visitors.push_back({i, 0, 1});
      ++stage.visitors.back().terms;
      stage.visitors.back().scale /= choice.chance;
      stage.terms.push_back(column - stage.first_column);
    }
  }
}

void Stages::add(const Policy& policy, int index) {
  std::ranges::transform(state_.columns, &state_.policies[state_.stride * index],
                         [&](Sequence s) { return policy[s]; });
}

void Stages::evaluate(int policies) {
  state_.count = policies;
  HWY_DYNAMIC_DISPATCH(pass_stages)(state_, strategies_);
}

bool Stages::write(int pack, float* ratios) const {
  const auto* alive = &state_.alive[std::size_t{kLanes} * pack];
  if (std::none_of(alive, alive + kLanes, std::identity())) return false;
  HWY_DYNAMIC_DISPATCH(turn_ratios)
  (&state_.ratios[std::size_t{kLanes} * kBlock * pack], state_.count, ratios);
  return true;
}

}  // namespace swapsweep
#endif
