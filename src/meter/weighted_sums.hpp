#pragma once

#include <array>
#include <functional>
#include <vector>

#include "meter/meters.hpp"
#include "meter/products.hpp"

namespace swapsweep {

/// Σ over rounds t of weight(i, t) · u^t, for each of many watchers i. Weights are not negative.
/// The empty sequence's own utility is left out, since every strategy earns it alike.
///
/// Watchers come in packs of sixteen, one in each lane. Utilities come first, and their weights follow a
/// block of rounds at a time. Both wait until they fill a chapter, which takes about as much memory as the
/// totals would. A run of one chapter needs no totals.
class WeightedSums {
 public:
  /// The most deferred blocks in a chapter, so that a pack's weights stay in the cache.
  static constexpr std::size_t kMostDeferred = 64;

  /// The result for one pack.
  struct Sums {
    float* values;  ///< [slot][lane], which the visitor may change. Padding means nothing.
    /// If set, a fan's second actions are left out. They earn minus the first, since what both earned has
    /// moved to the fan's parent.
    bool mirrored_fans;
    const double* weights;  ///< each lane's total
  };

  /// Writes a pack's running sums for the block, or returns false if all are zero.
  using Weigh = std::function<bool(int pack, float* running)>;
  using Visit = std::function<void(int pack, const Sums& sums)>;

  WeightedSums(const MeterContext& context, int watchers);

  /// The memory at which a chapter ends, for totals of this many bytes.
  static double chapter_bytes(double totals_bytes);

  /// Rounds that still lack their weights. There must never be more than `kBlock`.
  [[nodiscard]] int waiting() const { return waiting_; }
  void add_round(const Utility& utility);
  /// Either ends the block, and a run keeps to one of them. The first keeps the weights. The second keeps the
  /// function, so that a pack's weights are made just before their use and never leave the cache.
  void weigh(const Weigh& weights);
  void defer(Weigh weights);

  /// Shows the packs from the last to the first.
  void finish(const Visit& visit);

 private:
  struct Zone {
    explicit Zone(const Extent& extent);
    /// Where a pack's sums for the zone start, and how many there are.
    [[nodiscard]] std::size_t offset() const { return std::size_t{kLanes} * extent.first; }
    [[nodiscard]] int floats() const { return kLanes * extent.columns(); }

    Extent extent;
    std::array<Panel, 4> panels;  ///< by form
    Panel* open = nullptr;        ///< of the current stretch; null while the utility is zero
  };

  struct Deferred {
    Weigh weights;
    bool has_rounds;  ///< A play of many places can fill a block with policies alone.
  };

  [[nodiscard]] Mark now() const { return blocks_ * kBlock + waiting_; }
  void start_stretch(std::size_t index, const Utility& utility);
  void end_stretch(Zone& zone);
  void load_weights(int pack, PackWeights& weights, RawBuffer<float>& made);
  template <class Use>
  void multiply(bool all, Use use);
  void end_chapter();

  MeterContext context_;
  int packs_;
  bool by_slab_;  ///< each slab is a zone; otherwise the whole tree is one
  std::vector<Zone> zones_;
  std::size_t pack_totals_ = 0;  ///< the floats of all zones
  Buffer<double> totals_;        ///< of earlier chapters, as [pack][zone][column][lane]
  Buffer<double> weight_;

  double chapter_bytes_;
  Arena arena_;
  std::vector<const float*> running_;  ///< [block][pack]
  float* spare_ = nullptr;             ///< for the next running sums
  std::vector<Deferred> deferred_;
  Mark blocks_ = 0;
  int waiting_ = 0;

  RawBuffer<float> tile_;  ///< the sums of the packs in hand
  Buffer<double> scratch_;
};

}  // namespace swapsweep
