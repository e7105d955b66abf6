#pragma once

#include <span>

#include "meter/panel.hpp"

namespace swapsweep {

/// Sixteen watchers, and where their sums go, as [column][lane].
struct Account {
  const PackWeights* weights;
  float* sums;
};

/// Adds Σ weight · value over the stretches of a sealed panel to each account.
/// `scratch` is empty at first, and may serve any number of calls.
void add_products(const Panel& panel, std::span<const Account> accounts, Buffer<double>& scratch);

}  // namespace swapsweep
