#pragma once

#include <array>
#include <functional>
#include <vector>

#include "meter/meters.hpp"
#include "meter/products.hpp"

namespace swapsweep {

/// Σ over rounds t of weight(i, t) · u^t, for each of many watchers i. Weights are not negative.
/// The empty sequence is left out, since every strategy earns it alike.
///
/// Watchers come in packs of sixteen, one in each lane. Utilities come first, and their weights follow a
/// block of rounds at a time. Both wait until they fill a chapter, which takes about as much memory as the
/// totals would. A run of one chapter needs no totals.
class WeightedSums {
 public:
  /// The result for one pack.
  struct Sums {
    float* values;  ///< [slot][lane], which the visitor may change. Padding means nothing.
    /// For each slab, whether it is a fan whose second actions are left out, being minus the first.
    std::span<const std::uint8_t> mirrored;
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
  void weigh(const Weigh& weights);

  /// Shows the packs from the last to the first.
  void finish(const Visit& visit);

 private:
  /// Panels and totals are of two kinds, which are summed apart. Mirrored ones are half as wide.
  enum Kind : std::uint8_t { kMirrored, kPlain };

  struct Zone {
    explicit Zone(const Extent& extent);
    [[nodiscard]] std::size_t floats(Kind kind) const;
    [[nodiscard]] bool has_stretches(Kind kind) const;

    Extent extent;
    std::array<Panel, 4> panels;
    Panel* open = nullptr;                   ///< of the current stretch; null while the utility is zero
    std::array<Buffer<double>, 2> totals{};  ///< for each kind, [pack][column][lane]
  };

  [[nodiscard]] Mark now() const { return blocks_ * kBlock + waiting_; }
  void end_stretch(Zone& zone);
  template <class Use>
  void for_each_tile(Use use);
  void multiply(Zone& zone, Kind kind, int count);
  void end_chapter();
  float* tile_sums(int i, const Zone& zone);

  MeterContext context_;
  int packs_;
  std::vector<Zone> zones_;
  double chapter_bytes_;
  Arena arena_;
  std::vector<std::vector<const float*>> running_;  ///< [pack][block]
  float* spare_ = nullptr;                          ///< for the next running sums
  Mark blocks_ = 0;
  int waiting_ = 0;
  Buffer<double> weight_;

  // Products are made for a tile of packs at a time.
  std::vector<PackWeights> tile_weights_;
  RawBuffer<float> tile_;
  Buffer<double> scratch_;
};

}  // namespace swapsweep
