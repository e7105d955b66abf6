#include "meter/weighted_sums.hpp"

#include <algorithm>
#include <utility>

#include "swapsweep/base/arrays.hpp"

namespace swapsweep {
namespace {

using Form = Panel::Form;

/// Within a chapter, sums are in single precision.
constexpr Mark kMostBlocks = 512;

double totals_bytes(const Tree& tree, int packs) {
  return 8.0 * kLanes * packs * tree.slots() / (follows_slabs(tree) ? 2 : 1);
}

}  // namespace

WeightedSums::Zone::Zone(const Extent& extent)
    : extent(extent),
      panels{
          {{Form::dense, extent}, {Form::mirrored, extent}, {Form::signs, extent}, {Form::sparse, extent}}} {}

std::size_t WeightedSums::Zone::floats(Kind kind) const {
  return std::size_t{kLanes} * extent.size / (kind == kMirrored ? 2 : 1);
}

bool WeightedSums::Zone::has_stretches(Kind kind) const {
  return std::ranges::any_of(panels, [&](const Panel& panel) {
    return panel.mirrored() == (kind == kMirrored) && !panel.stretches.empty();
  });
}

double WeightedSums::chapter_bytes(double totals_bytes) { return std::max(0x1.8p22, totals_bytes); }

WeightedSums::WeightedSums(const MeterContext& context, int watchers)
    : context_(context),
      packs_(ceil_div(watchers, kLanes)),
      chapter_bytes_(chapter_bytes(totals_bytes(context.tree, packs_))),
      arena_(4.0 * static_cast<double>(context.rounds) * (watchers + context.tree.slots())),
      running_(packs_),
      weight_(pad_to_lanes(watchers)) {
  const auto slabs = context.tree.slabs();
  if (follows_slabs(context.tree)) {
    for (const Slab& slab : slabs)
      zones_.emplace_back(Extent{slab.first, slab.size, slab.fan() ? slab.points : 0});
  } else if (!slabs.empty()) {
    zones_.emplace_back(Extent{slabs[0].first, context.tree.slots() - slabs[0].first, 0});
  }
}

void WeightedSums::add_round(const Utility& utility) {
  const auto held = static_cast<double>(arena_.bytes() + sizeof(float*) * packs_ * blocks_);
  if (waiting_ == 0 && (held >= chapter_bytes_ || blocks_ == kMostBlocks)) end_chapter();
  const bool may_hold = now() > 0 && zones_.size() == context_.tree.slabs().size();
  for (std::size_t i = 0; i < zones_.size(); ++i) {
    if (may_hold && !utility.changed(i)) continue;
    Zone& zone = zones_[i];
    end_stretch(zone);
    const Classification found = classify(zone.extent, utility.data());
    if (found.zero) continue;
    zone.open = &zone.panels[static_cast<std::size_t>(found.form)];
    zone.open->append(utility.data(), {now(), 0, found.scale}, arena_);
  }
  ++waiting_;
}

void WeightedSums::end_stretch(Zone& zone) {
  if (zone.open != nullptr) std::exchange(zone.open, nullptr)->stretches.back().end = now();
}

void WeightedSums::weigh(const Weigh& weights) {
  for (int pack = 0; pack < packs_; ++pack) {
    if (spare_ == nullptr) spare_ = arena_.take<float>(kRunningSums);
    const bool any = weights(pack, spare_);
    if (waiting_ > 0) running_[pack].push_back(any ? std::exchange(spare_, nullptr) : nullptr);
  }
  if (std::exchange(waiting_, 0) > 0) ++blocks_;
}

/// Closes the chapter, and calls `use(first pack, count)` with the weights of each tile in turn.
template <class Use>
void WeightedSums::for_each_tile(Use use) {
  double value_bytes = 0;
  for (Zone& zone : zones_) {
    end_stretch(zone);
    for (Panel& panel : zone.panels) {
      panel.seal();
      value_bytes += 4.0 * panel.columns() * static_cast<double>(panel.values.size());
    }
  }
  // Memory cannot deliver plain values as fast as one pack uses them.
  const int tile = std::min(packs_, value_bytes > 0x1p20 ? 4 : 1);
  tile_weights_.resize(tile);
  tile_.resize(std::size_t{kLanes} * tile * context_.tree.slots());
  for (int first = (packs_ - 1) / tile * tile; first >= 0; first -= tile) {
    context_.poll();
    const int count = std::min(tile, packs_ - first);
    for (int i = 0; i < count; ++i) {
      tile_weights_[i].assign(running_[first + i]);
      for (int lane = 0; lane < kLanes; ++lane)
        weight_[(first + i) * kLanes + lane] += tile_weights_[i].total(lane);
    }
    use(first, count);
  }
}

float* WeightedSums::tile_sums(int i, const Zone& zone) {
  return &tile_[kLanes * (std::size_t{1} * i * context_.tree.slots() + zone.extent.first)];
}

/// Adds the zone's panels of one kind to the sums of the tile's first `count` packs.
void WeightedSums::multiply(Zone& zone, Kind kind, int count) {
  std::array<Account, 4> accounts{};
  std::size_t weighted = 0;
  for (int i = 0; i < count; ++i)
    if (tile_weights_[i].any()) accounts[weighted++] = {&tile_weights_[i], tile_sums(i, zone)};
  for (const Panel& panel : zone.panels)
    if (panel.mirrored() == (kind == kMirrored)) add_products(panel, {accounts.data(), weighted}, scratch_);
}

void WeightedSums::end_chapter() {
  for_each_tile([&](int first, int count) {
    for (auto zone = zones_.rbegin(); zone != zones_.rend(); ++zone) {
      for (const Kind kind : {kMirrored, kPlain}) {
        if (!zone->has_stretches(kind)) continue;
        const std::size_t floats = zone->floats(kind);
        zone->totals[kind].resize(packs_ * floats);
        for (int i = 0; i < count; ++i)
          if (tile_weights_[i].any()) std::fill_n(tile_sums(i, *zone), floats, 0);
        multiply(*zone, kind, count);
        for (int i = 0; i < count; ++i)
          if (tile_weights_[i].any())
            add_scaled(1.0, tile_sums(i, *zone), &zone->totals[kind][(first + i) * floats], floats);
      }
    }
  });
  for (Zone& zone : zones_)
    for (Panel& panel : zone.panels) panel.clear();
  for (auto& blocks : running_) blocks.clear();
  arena_.rewind();
  spare_ = nullptr;
  blocks_ = 0;
}

void WeightedSums::finish(const Visit& visit) {
  std::vector<std::uint8_t> mirrored(context_.tree.slabs().size());
  for (std::size_t z = 0; z < zones_.size(); ++z) {
    const Zone& zone = zones_[z];
    mirrored[z] = zone.extent.fan_points > 0 && !zone.has_stretches(kPlain) && zone.totals[kPlain].empty();
  }
  for_each_tile([&](int first, int count) {
    for (std::size_t z = zones_.size(); z-- > 0;) {
      Zone& zone = zones_[z];
      const bool fan = zone.extent.fan_points > 0;
      for (const Kind kind : {kMirrored, kPlain}) {
        if (kind == kMirrored ? !fan : mirrored[z] != 0) continue;
        const std::size_t floats = zone.floats(kind);
        for (int i = 0; i < count; ++i) {
          float* sums = tile_sums(i, zone);
          if (kind == kPlain && fan) {
            set_scaled(-1, sums, sums + floats / 2, floats / 2);
          } else {
            std::fill_n(sums, floats, 0);
          }
          if (!zone.totals[kind].empty())
            add_narrowed(&zone.totals[kind][(first + i) * floats], sums, floats);
        }
        multiply(zone, kind, count);
      }
    }
    for (int i = count - 1; i >= 0; --i) {
      float* sums = &tile_[std::size_t{kLanes} * i * context_.tree.slots()];
      std::fill_n(sums, kLanes, 0);
      visit(first + i, {sums, mirrored, &weight_[(first + i) * kLanes]});
    }
  });
}

}  // namespace swapsweep
