#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

namespace swapsweep {

/// The groups of numbers that a run can be asked for, as bits. Results files store them, so they are frozen.
using Measures = std::uint8_t;
inline constexpr Measures kBasic = 1, kTrigger = 2, kLinear = 4, kProof = 8, kCheckpoints = 16;

struct NamedMeasure {
  std::string_view name;
  Measures bit;
};

/// The values of `--measure`.
inline constexpr std::array<NamedMeasure, 3> kNamedMeasures{
    {{"trigger", kTrigger}, {"linear", kLinear}, {"proof", kProof}}};

/// Where a number appears, as bits: once a run, once a player, or once a checkpoint.
inline constexpr std::uint8_t kPerRun = 1, kPerPlayer = 2, kPerCheckpoint = 4;

// The one table of measured numbers. Files, messages, merges and summaries all follow it.
// clang-format off
#define SWAPSWEEP_COLUMNS(ROW) \
  ROW(swap_regret,         kBasic,       kPerRun | kPerPlayer | kPerCheckpoint, "swap regret") \
  ROW(swap_regret_se,      kBasic,       kPerRun | kPerPlayer | kPerCheckpoint, "standard error of swap regret") \
  ROW(samples,             kBasic,       kPerRun,                               "samples behind swap regret; 0 if exact") \
  ROW(external_regret,     kBasic,       kPerRun | kPerPlayer | kPerCheckpoint, "external regret") \
  ROW(value,               kBasic,       kPerRun | kPerPlayer,                  "mean utility per round") \
  ROW(trigger_regret,      kTrigger,     kPerRun | kPerPlayer,                  "trigger regret") \
  ROW(linear_regret,       kLinear,      kPerRun | kPerPlayer,                  "linear-swap regret") \
  ROW(epsilon,             kProof,       kPerRun,                               "threshold of correlation") \
  ROW(delta,               kProof,       kPerRun,                               "mass played too early (Lemma 4.2)") \
  ROW(delta_bound,         kProof,       kPerRun,                               "bound on the mean of delta") \
  ROW(coherence,           kProof,       kPerRun,                               "largest correlation of two actions") \
  ROW(reduced_value,       kProof,       kPerRun,                               "value of the reduced learner") \
  ROW(reduced_swap_regret, kProof,       kPerRun,                               "swap regret of the reduced learner") \
  ROW(proof_bound,         kProof,       kPerRun,                               "lower bound on swap regret") \
  ROW(log2_strategies,     kBasic,       kPerPlayer,                            "log2 of the number of pure strategies") \
  ROW(round,               kCheckpoints, kPerCheckpoint,                        "rounds played") \
  ROW(seconds,             kBasic,       kPerRun,                               "wall time of the run in seconds")
// clang-format on

/// What was measured. The rest is NaN.
struct Numbers {
#define SWAPSWEEP_MEMBER(name, measure, places, long_name) \
  double name = std::numeric_limits<double>::quiet_NaN();
  SWAPSWEEP_COLUMNS(SWAPSWEEP_MEMBER)
#undef SWAPSWEEP_MEMBER
  double distinct = 1;  ///< the share of samples that differed. It predicts costs, and is not stored.
};

struct Column {
  std::string_view name;
  double Numbers::*member;
  Measures measure;
  std::uint8_t places;
  std::string_view long_name;

  [[nodiscard]] constexpr bool whole() const {
    return member == &Numbers::samples || member == &Numbers::round;
  }
};

#define SWAPSWEEP_COLUMN(name, measure, places, long_name) \
  Column{#name, &Numbers::name, measure, places, long_name},
inline constexpr std::array kColumns{SWAPSWEEP_COLUMNS(SWAPSWEEP_COLUMN)};
#undef SWAPSWEEP_COLUMN
#undef SWAPSWEEP_COLUMNS

}  // namespace swapsweep
