// Sixteen floats with arithmetic operators, on whichever vectors the target has.
// Every operation, sums across lanes included, gives the same bits on AVX2 and AVX-512.

// Highway includes this once per target, so the guard toggles.
#if defined(SWAPSWEEP_PACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SWAPSWEEP_PACK_INL
#undef SWAPSWEEP_PACK_INL
#else
#define SWAPSWEEP_PACK_INL
#endif

#include <hwy/highway.h>
// After highway.h, on which it depends.
#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "swapsweep/base/arrays.hpp"
#include "swapsweep/base/buffer.hpp"

// Marks a lambda that works on vectors. Left to itself GCC would call some, and pass packs through memory.
#define SWAPSWEEP_KERNEL HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kLanes>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr int kWidth = static_cast<int>(hn::MaxLanes(kFloats));
inline constexpr int kParts = kLanes / kWidth;

struct Pack {
  Vector part[kParts];
};

struct PackMask {
  hn::Mask<Floats> part[kParts];
};

#define SWAPSWEEP_EACH_PART(Result, expression)                   \
  Result result;                                                  \
  for (int i = 0; i < kParts; ++i) result.part[i] = (expression); \
  return result

HWY_INLINE Pack splat(float x) { SWAPSWEEP_EACH_PART(Pack, hn::Set(kFloats, x)); }
HWY_INLINE Pack load(const float* from) { SWAPSWEEP_EACH_PART(Pack, hn::LoadU(kFloats, from + i * kWidth)); }
HWY_INLINE Pack operator+(Pack a, Pack b) { SWAPSWEEP_EACH_PART(Pack, hn::Add(a.part[i], b.part[i])); }
HWY_INLINE Pack operator-(Pack a, Pack b) { SWAPSWEEP_EACH_PART(Pack, hn::Sub(a.part[i], b.part[i])); }
HWY_INLINE Pack operator*(Pack a, Pack b) { SWAPSWEEP_EACH_PART(Pack, hn::Mul(a.part[i], b.part[i])); }
HWY_INLINE Pack operator/(Pack a, Pack b) { SWAPSWEEP_EACH_PART(Pack, hn::Div(a.part[i], b.part[i])); }
HWY_INLINE Pack operator-(Pack a) { SWAPSWEEP_EACH_PART(Pack, hn::Neg(a.part[i])); }
HWY_INLINE Pack operator|(Pack a, Pack b) { SWAPSWEEP_EACH_PART(Pack, hn::Or(a.part[i], b.part[i])); }
HWY_INLINE Pack max(Pack a, Pack b) { SWAPSWEEP_EACH_PART(Pack, hn::Max(a.part[i], b.part[i])); }
HWY_INLINE Pack abs(Pack a) { SWAPSWEEP_EACH_PART(Pack, hn::Abs(a.part[i])); }

HWY_INLINE Pack log(Pack a) { SWAPSWEEP_EACH_PART(Pack, hn::Log(kFloats, a.part[i])); }
HWY_INLINE PackMask operator<(Pack a, Pack b) { SWAPSWEEP_EACH_PART(PackMask, hn::Lt(a.part[i], b.part[i])); }
HWY_INLINE PackMask equal(Pack a, Pack b) { SWAPSWEEP_EACH_PART(PackMask, hn::Eq(a.part[i], b.part[i])); }

/// a · b + c
HWY_INLINE Pack mul_add(Pack a, Pack b, Pack c) {
  SWAPSWEEP_EACH_PART(Pack, hn::MulAdd(a.part[i], b.part[i], c.part[i]));
}

HWY_INLINE Pack select(PackMask mask, Pack yes, Pack no) {
  SWAPSWEEP_EACH_PART(Pack, hn::IfThenElse(mask.part[i], yes.part[i], no.part[i]));
}

/// first, first + 1, ...
HWY_INLINE Pack count_from(int first) {
  static constexpr float kSteps[kLanes] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return splat(static_cast<float>(first)) + load(kSteps);
}

HWY_INLINE PackMask first_lanes(int count) { return count_from(0) < splat(static_cast<float>(count)); }

/// Set for −0 too.
HWY_INLINE PackMask sign_bit(Pack a) {
  const hn::RebindToSigned<Floats> whole;
  SWAPSWEEP_EACH_PART(PackMask,
                      hn::RebindMask(kFloats, hn::Lt(hn::BitCast(whole, a.part[i]), hn::Zero(whole))));
}

/// Lane i is set where bit i is.
template <class Tag>
HWY_INLINE hn::Mask<Tag> vector_mask_of_bits(Tag tag, std::uint64_t bits) {
  return hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&bits));
}

HWY_INLINE PackMask mask_of_bits(std::uint32_t bits) {
  SWAPSWEEP_EACH_PART(PackMask, vector_mask_of_bits(kFloats, bits >> (i * kWidth)));
}

/// The sixteen bits from `at` on, which is a multiple of sixteen.
HWY_INLINE std::uint32_t bits_at(const std::uint32_t* words, std::ptrdiff_t at) {
  std::uint16_t bits = 0;
  std::memcpy(&bits, reinterpret_cast<const char*>(words) + (at >> 3), sizeof bits);
  return bits;
}

HWY_INLINE Pack signs_at(Signs signs, std::ptrdiff_t at) {
  if constexpr (kParts == 1)
    return select(mask_of_bits(bits_at(signs.bits, at)), splat(-signs.magnitude), splat(signs.magnitude));
  // Narrower vectors have no mask registers, so each lane shifts its own bit into the sign.
  static constexpr std::uint32_t kShifts[kLanes] = {31, 30, 29, 28, 27, 26, 25, 24,
                                                    23, 22, 21, 20, 19, 18, 17, 16};
  const hn::RebindToUnsigned<Floats> words;
  const auto bits = hn::Set(words, bits_at(signs.bits, at));
  SWAPSWEEP_EACH_PART(
      Pack, hn::Xor(hn::Set(kFloats, signs.magnitude),
                    hn::And(hn::SignBit(kFloats),
                            hn::BitCast(kFloats, hn::Shl(bits, hn::LoadU(words, kShifts + i * kWidth))))));
}

/// Lane i is set where i has the bit.
HWY_INLINE PackMask lanes_with_index_bit(int bit) {
  static constexpr std::uint32_t kLanesWithBit[kLaneBits] = {0xAAAA, 0xCCCC, 0xF0F0, 0xFF00};
  return mask_of_bits(kLanesWithBit[bit]);
}

/// Lane i is set where `words[i]` has the bit.
HWY_INLINE PackMask lanes_with_bit(const std::uint32_t* words, int bit) {
  const hn::RebindToUnsigned<Floats> tag;
  SWAPSWEEP_EACH_PART(PackMask, hn::RebindMask(kFloats, hn::TestBit(hn::LoadU(tag, words + i * kWidth),
                                                                    hn::Set(tag, 1U << bit))));
}

/// Random words as the midpoints of 2^23 equal steps of (0, 1).
HWY_INLINE Pack uniforms(const std::uint32_t* words) {
  const hn::RebindToUnsigned<Floats> tag;
  const hn::RebindToSigned<Floats> whole;
  Pack steps;
  for (int i = 0; i < kParts; ++i)
    steps.part[i] =
        hn::ConvertTo(kFloats, hn::BitCast(whole, hn::ShiftRight<9>(hn::LoadU(tag, words + i * kWidth))));
  return (steps + splat(0.5F)) * splat(0x1p-23F);
}

/// e^x for x ≤ 0, within 3e-7 of it in proportion, and 0 below e^−87. With no wider range to serve, it has
/// half the instructions of Highway's Exp.
HWY_INLINE Pack exp_of_negative(Pack x) {
  constexpr float kRounder = 0x1.8p23F + 127;  // adding it leaves the float's exponent field in the low bits
  const Pack shifted = mul_add(x, splat(std::numbers::log2e_v<float>), splat(kRounder));
  const Pack power = shifted - splat(kRounder);
  const Pack r =
      mul_add(power, splat(2.12194440e-4F), mul_add(power, splat(-0.693359375F), x));  // x − power · ln 2
  const Pack square = r * r;
  const Pack high = mul_add(square, splat(1.0F / 720), mul_add(r, splat(1.0F / 120), splat(1.0F / 24)));
  const Pack series =
      mul_add(square, mul_add(square, high, mul_add(r, splat(1.0F / 6), splat(0.5F))), splat(1) + r);
  Pack scale;
  for (int i = 0; i < kParts; ++i)
    scale.part[i] =
        hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<Floats>(), shifted.part[i])));
  return select(x < splat(-87), splat(0), series * scale);
}

#undef SWAPSWEEP_EACH_PART

HWY_INLINE std::uint32_t bits_of_mask(PackMask mask) {
  std::uint32_t bits = 0;
  for (int i = 0; i < kParts; ++i) {
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(kFloats, mask.part[i], bytes);
    std::uint16_t part = 0;
    std::memcpy(&part, bytes, sizeof part);
    bits |= std::uint32_t{part} << (i * kWidth);
  }
  return bits;
}

/// Whether no lane has a bit set, other than its sign.
HWY_INLINE bool all_zero(Pack pack) {
  Vector any = pack.part[0];
  for (int i = 1; i < kParts; ++i) any = hn::Or(any, pack.part[i]);
  return hn::AllTrue(kFloats, hn::Eq(any, hn::Zero(kFloats)));
}

HWY_INLINE void store(Pack pack, float* to) {
  for (int i = 0; i < kParts; ++i) hn::StoreU(pack.part[i], kFloats, to + i * kWidth);
}

/// Stores no more than `count` lanes.
HWY_INLINE void store_first(int count, Pack pack, float* to) {
  if (count >= kLanes) return store(pack, to);
  for (int i = 0; i * kWidth < count; ++i)
    hn::BlendedStore(pack.part[i], hn::FirstN(kFloats, count - i * kWidth), kFloats, to + i * kWidth);
}

using Doubles = hn::CappedTag<double, kLanes>;
inline constexpr Doubles kDoubles;
inline constexpr hn::Rebind<float, Doubles> kHalfFloats;

/// to += scale · pack, in double precision.
HWY_INLINE void add_widened(double scale, Pack pack, double* to) {
  alignas(64) float lanes[kLanes];
  store(pack, lanes);
  for (std::size_t i = 0; i < kLanes; i += hn::MaxLanes(kDoubles)) {
    const auto wide = hn::PromoteTo(kDoubles, hn::LoadU(kHalfFloats, lanes + i));
    hn::StoreU(hn::MulAdd(hn::Set(kDoubles, scale), wide, hn::LoadU(kDoubles, to + i)), kDoubles, to + i);
  }
}

HWY_INLINE Pack narrowed(const double* from) {
  alignas(64) float lanes[kLanes];
  for (int i = 0; i < kLanes; ++i) lanes[i] = static_cast<float>(from[i]);
  return load(lanes);
}

/// Folds the upper half of a vector onto the lower until one lane is left.
template <class Tag, class Combine>
HWY_INLINE float fold_vector(Tag tag, hn::Vec<Tag> vector, Combine combine) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(Tag()) > 1) {
    const hn::Half<Tag> half;
    return fold_vector(half, combine(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)), combine);
  }
#endif
  (void)tag, (void)combine;
  return hn::GetLane(vector);
}

template <class Combine>
HWY_INLINE float fold_lanes(Pack pack, Combine combine) {
  for (int half = kParts / 2; half > 0; half /= 2)
    for (int i = 0; i < half; ++i) pack.part[i] = combine(pack.part[i], pack.part[i + half]);
  return fold_vector(kFloats, pack.part[0], combine);
}

HWY_INLINE float sum_lanes(Pack pack) {
  return fold_lanes(pack, [](auto a, auto b) SWAPSWEEP_KERNEL { return hn::Add(a, b); });
}

HWY_INLINE float max_lane(Pack pack) {
  return fold_lanes(pack, [](auto a, auto b) SWAPSWEEP_KERNEL { return hn::Max(a, b); });
}

HWY_INLINE float product_of_lanes(Pack pack) {
  return fold_lanes(pack, [](auto a, auto b) SWAPSWEEP_KERNEL { return hn::Mul(a, b); });
}

/// The sum over all lanes of term(0), term(16), ... below `count`. It moves to double precision
/// every few packs, because rounding in a long float sum of like terms does not average out.
template <class Term>
HWY_INLINE double sum_packs(int count, Term term) {
  constexpr int kStretch = 16 * kLanes;
  double total = 0;
  for (int begin = 0; begin < count; begin += kStretch) {
    Pack part = splat(0);
    for (int at = begin; at < HWY_MIN(count, begin + kStretch); at += kLanes) part = part + term(at);
    total += sum_lanes(part);
  }
  return total;
}

/// Calls `visit(first float, sums)` for ever smaller tiles of packs, which stay in registers. A tile has
/// several sums, since each addition waits for the one before.
template <int kPacks = std::max(8 / kParts, 1), class Visit>
HWY_INLINE void for_each_tile(int at, int count, const Visit& visit) {
  for (Pack sums[kPacks]; at + kPacks * kLanes <= count; at += kPacks * kLanes) visit(at, sums);
  if constexpr (kPacks > 1) for_each_tile<kPacks / 2>(at, count, visit);
}

/// Transposes a 16 × 16 square.
HWY_INLINE void transpose(const float* from, std::size_t from_stride, float* to, std::size_t to_stride) {
  for (std::size_t top = 0; top < kLanes; top += kWidth) {
    for (std::size_t left = 0; left < kLanes; left += kWidth) {
      Vector rows[kWidth];
      for (int i = 0; i < kWidth; ++i) rows[i] = hn::LoadU(kFloats, from + (top + i) * from_stride + left);
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
      for (int stage = 1; stage < kWidth; stage *= 2) {
        Vector dealt[kWidth];
        for (int i = 0; i < kWidth / 2; ++i) {
          dealt[i] = hn::ConcatEven(kFloats, rows[2 * i + 1], rows[2 * i]);
          dealt[i + kWidth / 2] = hn::ConcatOdd(kFloats, rows[2 * i + 1], rows[2 * i]);
        }
        for (int i = 0; i < kWidth; ++i) rows[i] = dealt[i];
      }
#endif
      for (int i = 0; i < kWidth; ++i) hn::StoreU(rows[i], kFloats, to + (left + i) * to_stride + top);
    }
  }
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
