#include "swapsweep/base/arrays.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "support/checks.hpp"
#include "swapsweep/base/random.hpp"

using namespace swapsweep;

TEST_CASE("signs follow their bits, and nothing past the count changes") {
  for_each_instruction_set([] {
    std::vector<std::uint32_t> bits(4);
    RandomStream(1, Purpose::adversary).fill(bits);
    for (const int count : {1, 15, 16, 17, 33, 100}) {
      std::vector<float> written(128, 7), opposite(128, -7);
      write_signs({bits.data(), 0.5F}, written.data(), opposite.data(), count);
      for (int i = 0; i < 128; ++i)
        CHECK(written[i] == (i >= count ? 7 : (bits[i / 32] >> i % 32 & 1) != 0 ? -0.5 : 0.5));
      CHECK(std::ranges::equal(written, opposite, {}, {}, std::negate()));
    }
  });
}

TEST_CASE("array loops agree with scalar ones") {
  for_each_instruction_set([] {
    constexpr int kCount = 48;
    std::vector<std::uint32_t> a(kCount), b(kCount);
    RandomStream(2, Purpose::meter).fill(a);
    RandomStream(3, Purpose::meter).fill(b);
    std::vector<float> from(kCount), floats(kCount, 1), scaled(kCount);
    std::vector<double> doubles(kCount, 1e12);
    std::int64_t differing = 0;
    for (int i = 0; i < kCount; ++i) from[i] = static_cast<float>(i), differing += std::popcount(a[i] ^ b[i]);
    add_scaled(2.0F, from.data(), floats.data(), kCount);
    add_scaled(0.5, from.data(), doubles.data(), kCount);
    set_scaled(-3, from.data(), scaled.data(), kCount);
    for (int i = 0; i < kCount; ++i)
      CHECK((floats[i] == 1 + 2.0 * i && doubles[i] == 1e12 + 0.5 * i && scaled[i] == -3.0 * i));
    CHECK(hamming(a.data(), b.data(), kCount) == differing);
    CHECK(all_finite(from.data(), kCount));
    from.back() = std::numeric_limits<float>::infinity();
    CHECK_FALSE(all_finite(from.data(), kCount));
  });
}

TEST_CASE("tiled sums round as one addition after another does") {
  for_each_instruction_set([] {
    constexpr int kCount = 15 * 16;
    const RandomStream random(4, Purpose::meter);
    std::vector<double> wide(kCount);
    for (int i = 0; i < kCount; ++i) wide[i] = random.uniform(i);
    const std::vector<float> from(wide.begin(), wide.end()), ones(kCount, 1);
    std::vector<float> repeated = ones, itself = from, narrowed = ones, summed = ones;
    add_repeatedly(100, from.data(), repeated.data(), kCount);
    add_repeatedly(6, itself.data(), itself.data(), kCount);
    add_narrowed(wide.data(), narrowed.data(), kCount);
    set_sum(std::array{Scaled{4, from.data()}, Scaled{-3, ones.data()}}, summed.data(), kCount);
    const auto plainly = [](float sum, float term, int times) {
      while (times-- > 0) sum += term;
      return sum;
    };
    for (int i = 0; i < kCount; ++i) {
      CHECK((repeated[i] == plainly(1, from[i], 100) && itself[i] == plainly(from[i], from[i], 6)));
      CHECK((narrowed[i] == 1 + from[i] && summed[i] == 4 * from[i] - 3));
    }
  });
}

TEST_CASE("draws of neighbouring seeds and indices are uniform and unrelated") {
  constexpr int kDraws = 100'000;
  double mean = 0, with_next_index = 0, with_next_seed = 0;
  for (int i = 0; i < kDraws; ++i) {
    const auto centred = [](int seed, int index) {
      return RandomStream(seed, Purpose::meter).uniform(index) - 0.5;
    };
    const double draw = centred(i % 300, i / 300);
    mean += draw / kDraws;
    with_next_index += draw * centred(i % 300, i / 300 + 1) / kDraws;
    with_next_seed += draw * centred(i % 300 + 1, i / 300) / kDraws;
  }
  // Four standard errors: a centred uniform has variance 1/12.
  CHECK_NEAR(mean, 0, 4 / std::sqrt(12.0 * kDraws));
  CHECK_NEAR(with_next_index, 0, 4 / std::sqrt(144.0 * kDraws));
  CHECK_NEAR(with_next_seed, 0, 4 / std::sqrt(144.0 * kDraws));
}
