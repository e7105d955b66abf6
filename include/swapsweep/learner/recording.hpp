#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "swapsweep/base/file.hpp"
#include "swapsweep/learner/learner.hpp"

namespace swapsweep {

/// The plays of a learner that cannot repeat itself, or that would take long to.
class Recording {
 public:
  enum class Medium : std::uint8_t {
    memory,
    file,  ///< a nameless one, under $TMPDIR
  };

  /// How to keep the plays of such a learner, or nothing if it is better played again.
  static std::optional<Medium> medium_for(const LearnerTraits& traits, const Shape& shape,
                                          std::int64_t rounds);
  static double bytes_per_round(const LearnerTraits& traits, const Shape& shape);

  Recording(const Tree& tree, int places, Medium medium);

  /// Passes on the plays of `learner`, and keeps them.
  [[nodiscard]] std::unique_ptr<Learner> record(std::unique_ptr<Learner> learner);
  /// Makes the same plays again, for no more rounds than were recorded.
  [[nodiscard]] std::unique_ptr<Learner> replay() const;

 private:
  class Recorder;
  class Replayer;

  const Tree& tree_;
  int places_;
  std::optional<File> file_;
  std::vector<std::vector<std::byte>> pieces_;  ///< if there is no file
};

}  // namespace swapsweep
