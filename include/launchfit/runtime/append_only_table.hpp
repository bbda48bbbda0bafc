// The container behind every cache.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <launchfit/model/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A hash table of linked entries that only grows. It has no lock, so a fork can never inherit a
/// held one. A static one needs no constructor and has no destructor, so it works at load and exit.
///
/// `Entry` has a `key` with `==` and `hash()`, and an `Entry* next`.
template <class Entry, int BucketBits>
class append_only_table {
 public:
  using key_type = decltype(Entry::key);

  Entry* find(const key_type& key) {
    return find_from(bucket(key).load(std::memory_order_acquire), key);
  }

  /// Takes an entry from `new`. Returns the table's entry for its key: this one, or the one that
  /// another thread added first. With `supersedes`, this one is found from now on in any case.
  LAUNCHFIT_COLD Entry* insert(Entry* entry, bool supersedes = false) {
    std::atomic<Entry*>& head = bucket(entry->key);
    entry->next = head.load(std::memory_order_acquire);
    do {
      if (Entry* const existing = supersedes ? nullptr : find_from(entry->next, entry->key)) {
        delete entry;
        return existing;
      }
    } while (!head.compare_exchange_weak(entry->next, entry, std::memory_order_acq_rel));
    return entry;
  }

 private:
  static Entry* find_from(Entry* entry, const key_type& key) {
    while (entry != nullptr && !(entry->key == key)) entry = entry->next;
    return entry;
  }

  std::atomic<Entry*>& bucket(const key_type& key) {
    // Multiplying by 2^64 over the golden ratio spreads aligned addresses across the high bits.
    return buckets_[(std::uint64_t{key.hash()} * 0x9E3779B97F4A7C15U) >> (64 - BucketBits)];
  }

  std::atomic<Entry*> buckets_[std::size_t{1} << BucketBits];
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
