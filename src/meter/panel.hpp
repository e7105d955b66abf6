#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "meter/arena.hpp"
#include "swapsweep/tree/shape.hpp"

namespace swapsweep {

/// The most rounds, and the most new policies, in a block.
inline constexpr int kBlock = 64;

/// A round's place in a chapter: `kBlock` times its block, plus its place in the block.
using Mark = std::uint32_t;

/// The slots of a zone of the utility.
struct Extent {
  int first, size;
  int fan_points;  ///< 0 unless the zone is exactly one fan
};

/// The values of one form that a zone took in a chapter. A stretch of rounds with equal utility is one
/// value, so that its weights are added before any product.
struct Panel {
  using Form = UtilityPart::Form;

  struct Stretch {
    Mark begin, end;
    float scale;  ///< the magnitude of signs, and otherwise 1
  };

  struct Entry {
    int slot;
    float value;
  };

  /// A byte of `signs` is this times a pattern of bits, so that an address takes no arithmetic.
  static constexpr int kSignUnit = 8;

  Form form;
  Extent extent;
  std::vector<Stretch> stretches{};
  // One of the next three holds the values.
  std::vector<const float*> values{};       ///< for each stretch
  std::vector<std::uint8_t*> signs{};       ///< for each group of stretches; a set bit is a minus
  std::vector<std::span<Entry>> entries{};  ///< for each stretch

  /// Then it holds only the first actions of its fan.
  [[nodiscard]] bool mirrored() const { return form == Form::mirrored || form == Form::signs; }
  [[nodiscard]] int columns() const { return mirrored() ? extent.size / 2 : extent.size; }
  /// How many stretches one look-up serves. A larger table of their sums repays itself on a wider fan.
  [[nodiscard]] int group() const {
    return form != Form::signs ? 1 : extent.fan_points <= 28 ? 3 : extent.fan_points <= 96 ? 4 : 5;
  }

  /// Adds the zone's utility, which has the panel's form, as the next stretch.
  void append(const float* utility, Stretch stretch, Arena& arena);
  /// Fills the last group with stretches that count for nothing.
  void seal();
  void clear();
};

struct Classification {
  bool zero;
  Panel::Form form;
  float scale;
};

/// The cheapest form that holds the zone's utility exactly.
Classification classify(const Extent& extent, const float* utility);

}  // namespace swapsweep
