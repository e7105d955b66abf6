#include "meter/products.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#define HWY_TARGET_INCLUDE "meter/products.cpp"
#include <hwy/foreach_target.h>

#include "base/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {
namespace {

using Form = Panel::Form;

HWY_INLINE Pack row(const float* running, std::size_t index) { return load(running + index * kLanes); }

HWY_INLINE Pack weight_of(const PackWeights& weights, const Panel::Stretch& stretch) {
  const std::size_t first = stretch.first_block(), last = stretch.last_block();
  const float* before = weights.before.data();
  const Pack between = (row(before, 2 * last) - row(before, 2 * first)) +
                       (row(before, 2 * last + 1) - row(before, 2 * first + 1));
  return between + (row(weights.blocks[last], stretch.end - last * kBlock) -
                    row(weights.blocks[first], stretch.begin - first * kBlock));
}

/// Calls `visit(group, weights)` with the scaled weights of each group of `kSize` stretches that has any,
/// from group `begin` to `end`.
template <int kSize, class Visit>
HWY_INLINE void for_each_weighted(const Panel& panel, const PackWeights& weights, std::size_t begin,
                                  std::size_t end, Visit visit) {
  const Panel::Stretch* all = panel.stretches.data();
  const Panel::Shortcut* shortcuts = panel.shortcuts.data();
  const float* const* blocks = weights.blocks.data();
  for (std::size_t group = begin; group < end; ++group) {
    const Panel::Stretch* stretches = all + group * kSize;
    const Panel::Shortcut shortcut = shortcuts[group];
    const float* running = blocks[shortcut.block()];
    if (constexpr std::size_t kAhead = 6; kSize > 3 && group + kAhead < end) {
      const Panel::Shortcut later = shortcuts[group + kAhead];
      for (int i = 1; i <= kSize; ++i) hwy::Prefetch(blocks[later.block()] + later.row(i) * kLanes);
    }
    Pack scaled[kSize];
    if (HWY_LIKELY(shortcut.usable() && running != kZeroSums)) {
      for (int i = 0; i < kSize; ++i)
        scaled[i] =
            (row(running, shortcut.row(i + 1)) - row(running, shortcut.row(i))) * splat(stretches[0].scale);
    } else if (const Mark live = weights.next_live[shortcut.block()];
               live <= stretches[kSize - 1].last_block()) {
      for (int i = 0; i < kSize; ++i)
        scaled[i] = weight_of(weights, stretches[i]) * splat(stretches[i].scale);
    } else {
      const auto is_dead = [=](const Panel::Stretch& stretch) { return stretch.last_block() < live; };
      group = (std::partition_point(stretches, all + end * kSize, is_dead) - all) / kSize - 1;
      continue;
    }
    Pack any = scaled[0];
    for (int i = 1; i < kSize; ++i) any = any | scaled[i];
    if (!all_zero(any)) visit(group, scaled);
  }
}

/// Where each of a pass's accounts has its sums.
template <class Pass>
using Targets = std::array<float*, Pass::kAccounts>;

/// Adds all of a pass's terms to `kColumns` sums of each account, which stay in registers meanwhile.
template <int kColumns, class Pass>
HWY_INLINE void add_to_tile(const Pass& pass, int terms, std::ptrdiff_t column, const Targets<Pass>& sums) {
  constexpr int kSums = Pass::kAccounts * kColumns;
  Pack tile[kSums];
#pragma GCC unroll 24
  for (int i = 0; i < kSums; ++i) tile[i] = splat(0);
  for (int term = 0; term < terms; ++term) pass.template add<kColumns>(term, column, tile);
#pragma GCC unroll 24
  for (int i = 0; i < kSums; ++i) {
    float* own = sums[i / kColumns] + (column + i % kColumns) * kLanes;
    store(load(own) + tile[i], own);
  }
}

template <int kMost, class Pass>
HWY_INLINE void add_to_last_tile(const Pass& pass, int terms, std::ptrdiff_t column, std::ptrdiff_t count,
                                 const Targets<Pass>& sums) {
  if constexpr (kMost > 1)
    if (count < kMost) return add_to_last_tile<kMost - 1>(pass, terms, column, count, sums);
  add_to_tile<kMost>(pass, terms, column, sums);
}

template <class Pass>
HWY_NOINLINE void add_pass(const Pass& pass, int terms, std::ptrdiff_t columns, const Targets<Pass> sums) {
  constexpr int kTile = kParts > 1 ? 4 : Pass::kAccounts > 1 ? 12 : 16;
  // The last tile may be a little wider, since a very narrow one would cost as much.
  constexpr int kWidest = Pass::kAccounts > 1 || kParts > 2 ? kTile : kTile + 4 / kParts;
  std::ptrdiff_t column = 0;
  for (; columns - column > kWidest; column += kTile) {
    if constexpr (requires { pass.read_ahead(terms, column, columns); })
      pass.read_ahead(terms, column, columns);
    add_to_tile<kTile>(pass, terms, column, sums);
  }
  add_to_last_tile<kWidest>(pass, terms, column, columns - column, sums);
}

/// One account's stretches of plain values, out of a range that stays in the cache for the other accounts.
struct WeightedValues {
  static constexpr std::size_t kRange = 96;
  int count;
  const float* values[kRange];
  Pack weights[kRange];

  HWY_INLINE void gather(const Panel& panel, const Account& account, std::size_t begin) {
    int found = 0;
    for_each_weighted<1>(panel, *account.weights, begin, std::min(begin + kRange, panel.values.size()),
                         [&](std::size_t i, const Pack* weight) SWAPSWEEP_KERNEL {
                           values[found] = panel.values[i];
                           weights[found++] = *weight;
                         });
    count = found;
  }
};

/// A term is a weight times a value. Two accounts with the same stretches can share the loads.
template <int kSharing>
struct ValuePass {
  static constexpr int kAccounts = kSharing;
  const WeightedValues* accounts;

  template <int kColumns>
  HWY_INLINE void add(int term, std::ptrdiff_t column, Pack* tile) const {
    const float* values = accounts[0].values[term] + column;
    hwy::Prefetch(values + 2 * kLanes - 1);  // the rows are too many for the CPU to follow
    Pack weights[kAccounts];
    for (int a = 0; a < kAccounts; ++a) weights[a] = accounts[a].weights[term];
#pragma GCC unroll 20
    for (int c = 0; c < kColumns; ++c)
      for (int a = 0; a < kAccounts; ++a)
        tile[a * kColumns + c] = mul_add(weights[a], splat(values[c]), tile[a * kColumns + c]);
  }
};

void multiply_values(const Panel& panel, std::span<const Account> accounts) {
  WeightedValues pair[2];
  for (std::size_t begin = 0; begin < panel.values.size(); begin += WeightedValues::kRange) {
    for (std::size_t first = 0; first < accounts.size(); first += 2) {
      const auto own = accounts.subspan(first, std::min<std::size_t>(2, accounts.size() - first));
      for (std::size_t a = 0; a < own.size(); ++a) pair[a].gather(panel, own[a], begin);
      // Narrower vectors have no registers for it, and load less often for each product anyway.
      if constexpr (kParts == 1) {
        if (own.size() == 2 && pair[0].count > 0 &&
            std::equal(pair[0].values, pair[0].values + pair[0].count, pair[1].values,
                       pair[1].values + pair[1].count)) {
          add_pass(ValuePass<2>{pair}, pair[0].count, panel.columns(), {own[0].sums, own[1].sums});
          continue;
        }
      }
      for (std::size_t a = 0; a < own.size(); ++a)
        if (pair[a].count > 0)
          add_pass(ValuePass<1>{pair + a}, pair[a].count, panel.columns(), {own[a].sums});
    }
  }
}

/// Groups of stretches of signs: a term is looked up in the table of every ± sum of the group's weights.
template <int kSize>
struct SignPass {
  static constexpr int kAccounts = 1, kSums = 1 << kSize;
  static constexpr int kTerms = 384 / kSums;            // so that the tables stay in the first cache
  static constexpr int kLine = 64, kAhead = 2 * kLine;  // in columns
  const std::uint8_t* signs[kTerms];
  Pack tables[kTerms][kSums];

  HWY_INLINE void set(int term, const std::uint8_t* own, const Pack* weights) {
    const Pack both = weights[0] + weights[1], against = weights[1] - weights[0];
    Pack* table = tables[term];
    signs[term] = own;
    // The start of a row, which `read_ahead` never covers. Only wide fans have groups of five.
    if (kSize == 5) hwy::Prefetch(own), hwy::Prefetch(own + kLine - 1);
#pragma GCC unroll 8
    for (int high = 0; high < kSums; high += 4) {
      Pack rest = (high & 4) != 0 ? -weights[2] : weights[2];
      for (int i = 3; i < kSize; ++i) rest = (high >> i & 1) != 0 ? rest - weights[i] : rest + weights[i];
      table[high] = rest + both;
      table[high + 1] = rest + against;
      table[high + 2] = rest - against;
      table[high + 3] = rest - both;
    }
  }

  /// A wide fan's signs outgrow the caches, and their rows are too many for the CPU to follow.
  HWY_INLINE void read_ahead(int terms, std::ptrdiff_t column, std::ptrdiff_t columns) const {
    if (column % kLine != 0 || column + kAhead >= columns) return;
    for (int term = 0; term < terms; ++term) hwy::Prefetch(signs[term] + column + kAhead);
  }

  template <int kColumns>
  HWY_INLINE void add(int term, std::ptrdiff_t column, Pack* tile) const {
    const auto* table = reinterpret_cast<const float*>(tables[term]);
    const std::uint8_t* own = signs[term] + column;
    // Eight bytes come in one load, since loads are what limits this loop.
    std::uint64_t bytes = 0;
#pragma GCC unroll 20
    for (int c = 0; c < kColumns; ++c) {
      if (c % 8 == 0) std::memcpy(&bytes, own + c, std::min(8, kColumns - c));
      tile[c] = tile[c] + load(table + (bytes >> c % 8 * 8 & 0xFF) * (kLanes / Panel::kSignUnit));
    }
  }
};

template <int kSize>
void multiply_signs(const Panel& panel, const Account& account) {
  constexpr int kMostColumns = 4096;  // so that their sums stay in the second cache
  const int span = pad_to_lanes(ceil_div(panel.columns(), ceil_div(panel.columns(), kMostColumns)));
  const std::uint8_t* const* signs = panel.signs.data();
  SignPass<kSize> pass;
  for (std::ptrdiff_t first = 0; first < panel.columns(); first += span) {
    int terms = 0;
    const auto flush = [&] {
      add_pass(pass, std::exchange(terms, 0), std::min<std::ptrdiff_t>(span, panel.columns() - first),
               {account.sums + first * kLanes});
    };
    for_each_weighted<kSize>(panel, *account.weights, 0, panel.signs.size(),
                             [&](std::size_t group, const Pack* weights) SWAPSWEEP_KERNEL {
                               pass.set(terms++, signs[group] + first, weights);
                               if (terms == pass.kTerms) flush();
                             });
    if (terms > 0) flush();
  }
}

/// A slot may get a term in every round, so the sums are made in double precision.
void multiply_entries(const Panel& panel, const Account& account, Buffer<double>& scratch) {
  const std::size_t size = std::size_t{kLanes} * panel.extent.size;
  scratch.resize(std::max(scratch.size(), size));
  double* wide = scratch.data();
  for_each_weighted<1>(panel, *account.weights, 0, panel.entries.size(),
                       [&](std::size_t i, const Pack* weight) SWAPSWEEP_KERNEL {
                         for (const Panel::Entry entry : panel.entries[i])
                           add_widened(entry.value, *weight, wide + std::size_t{kLanes} * entry.slot);
                       });
  for (std::size_t at = 0; at < size; ++at)
    account.sums[at] += static_cast<float>(std::exchange(wide[at], 0));
}

}  // namespace

void multiply_panel(const Panel& panel, std::span<const Account> accounts, Buffer<double>& scratch) {
  if (!panel.values.empty()) return multiply_values(panel, accounts);
  for (const Account& account : accounts) {
    if (panel.form == Form::sparse) {
      multiply_entries(panel, account, scratch);
    } else {
      constexpr std::array kBySize{multiply_signs<3>, multiply_signs<4>, multiply_signs<5>};
      kBySize[panel.group() - 3](panel, account);
    }
  }
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(multiply_panel);

void add_products(const Panel& panel, std::span<const Account> accounts, Buffer<double>& scratch) {
  if (!panel.empty()) HWY_DYNAMIC_DISPATCH(multiply_panel)(panel, accounts, scratch);
}

}  // namespace swapsweep
#endif
