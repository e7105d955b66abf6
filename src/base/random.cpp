#include "swapsweep/base/random.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <cstring>

namespace swapsweep {
namespace {

static_assert(std::endian::native == std::endian::little, "random draws hash little-endian words");

[[gnu::always_inline]] inline XXH128_hash_t block(std::uint64_t key, std::uint64_t index) {
  const std::array input{key, index};
  return XXH3_128bits(input.data(), sizeof input);
}

}  // namespace

RandomStream::RandomStream(std::uint64_t seed, Purpose purpose)
    : key_(block(seed, static_cast<std::uint64_t>(purpose)).high64) {}

RandomStream RandomStream::branch(std::uint64_t label) const {
  return RandomStream(block(key_, label).high64);
}

std::uint64_t RandomStream::bits(std::uint64_t index) const { return block(key_, index).low64; }

double RandomStream::uniform(std::uint64_t index) const {
  return static_cast<double>(bits(index) >> 11) * 0x1p-53;
}

[[gnu::flatten]] void RandomStream::fill(std::span<std::uint32_t> words) const {
  const std::uint64_t key = key_;
  const std::size_t whole = words.size() / 4;
  for (std::size_t i = 0; i < whole; ++i) {
    const XXH128_hash_t drawn = block(key, i);
    std::memcpy(&words[4 * i], &drawn, sizeof drawn);
  }
  if (const auto rest = words.subspan(4 * whole); !rest.empty()) {
    const XXH128_hash_t drawn = block(key, whole);
    // A copy of unknown size would be a call, which costs as much as the draw.
    const auto last = std::bit_cast<std::array<std::uint32_t, 4>>(drawn);
    for (std::size_t i = 0; i < 3; ++i)
      if (i < rest.size()) rest[i] = last[i];
  }
}

Digest digest(std::span<const std::byte> bytes, std::uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  return {hash.low64, hash.high64};
}

}  // namespace swapsweep
