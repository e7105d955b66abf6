#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "swapsweep/tree/utility.hpp"

namespace swapsweep {

/// An information set, in the game's own words.
struct InformationSet {
  std::string label;
  std::vector<std::string> actions;
};

struct Player {
  std::string name;
  Tree tree;
  std::vector<InformationSet> sets;  ///< by decision point
  /// A payoff p is `middle + half_range · q`, and learners see q, which lies in [−1, 1].
  double middle, half_range;
};

/// The terminal nodes of a game. Each list has one entry for each player of each node.
struct Terminals {
  std::vector<std::int32_t> sequences;  ///< by number
  std::vector<double> payoffs;
  std::vector<double> chances;  ///< one for each node
};

/// An extensive-form game with perfect recall, in sequence form.
class Game {
 public:
  /// It sets the players' `middle` and `half_range`.
  Game(std::vector<Player> players, const Terminals& terminals);

  [[nodiscard]] std::span<const Player> players() const { return players_; }
  /// The terms in all players' gradients, which is what a round costs.
  [[nodiscard]] double terms() const;

  /// The gradient of the player's scaled payoff at the others' plans.
  void gradient(std::size_t player, std::span<const Plan* const> plans, Utility& utility) const;

 private:
  /// A player's terminal nodes, grouped by its own last sequence.
  struct Gradient {
    struct Group {
      Sequence sequence;
      std::uint32_t end;
    };
    std::vector<Group> groups;
    std::vector<float> payoffs;    ///< scaled, times chance
    std::vector<Sequence> others;  ///< for each node, the other players' sequences
  };

  [[nodiscard]] Gradient make_gradient(std::size_t player, const Terminals& terminals) const;

  std::vector<Player> players_;
  std::vector<Gradient> gradients_;
};

}  // namespace swapsweep
