#include "meter/arena.hpp"

#include <algorithm>

namespace swapsweep {
namespace {

constexpr std::size_t kFirstPage = kHugePage / 32;
constexpr std::size_t kMostSparePages = 12;

thread_local std::vector<RawBuffer<std::byte>> spare_pages;

}  // namespace

Arena::~Arena() {
  for (auto& page : pages_)
    if (page.size() == kHugePage && spare_pages.size() < spare_pages.capacity())
      spare_pages.push_back(std::move(page));
}

void Arena::open_page(std::size_t bytes) {
  while (opened_ < pages_.size() && pages_[opened_].size() < bytes) ++opened_;
  if (opened_ == pages_.size()) {
    spare_pages.reserve(kMostSparePages);  // here, since a destructor must not throw
    // A page holds several pieces, so that little of it is left over.
    const std::size_t size =
        std::max(pages_.empty() ? kFirstPage : kHugePage, std::min(4 * bytes, bytes + 16 * kHugePage));
    if (size == kHugePage && !spare_pages.empty()) {
      pages_.push_back(std::move(spare_pages.back()));
      spare_pages.pop_back();
    } else {
      pages_.emplace_back(size);
    }
  }
  next_ = pages_[opened_].data();
  room_ = pages_[opened_++].size();
}

}  // namespace swapsweep
