// LAUNCHFIT_TUNING_FILE: read once, and then searched once for each distinct key.
#pragma once

#include <atomic>
#include <cstdio>
#include <launchfit/runtime/append_only_table.hpp>
#include <launchfit/runtime/environment.hpp>
#include <launchfit/runtime/tuning_format.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline bool has_tuning_file() {
  static const bool is_set = !environment().tuning_file.empty();
  return is_set;
}

enum class skipped { damaged, foreign, stale, unusable, unwritable };

/// Speaks once for each cause, however many entries and launches it touches.
LAUNCHFIT_COLD inline void warn_once(skipped cause, pieces what) {
  static std::atomic<bool> warned[5];
  if (warned[static_cast<int>(cause)].exchange(true)) return;
  const std::string line = text({"launchfit: ", environment().tuning_file, " ", text(what), "\n"});
  (void)std::fputs(line.c_str(), stderr);
}

LAUNCHFIT_COLD inline void warn_of_entry(skipped cause, const tuning_entry& entry, pieces why) {
  warn_once(cause, {"has an entry for ", entry.key.kernel, " on line ", entry.line, " that ",
                    text(why), ". It is skipped, as are others like it."});
}

LAUNCHFIT_COLD inline void warn_of_unusable(const tuning_entry& entry) {
  if (entry.line == 0) return;  // This process found it, for another size of the class.
  warn_of_entry(skipped::unusable, entry,
                {"asks for ", choice_field(entry.choice),
                 ", which the work does not permit or the GPU cannot launch"});
}

struct stored_entry : tuning_entry {
  const stored_entry* earlier = nullptr;
};

/// Returns the last. They are never destroyed, so that static destructors may still launch.
LAUNCHFIT_COLD inline const stored_entry* read_stored_entries() {
  std::string bytes;
  errno = 0;
  const std::string unreadable = read_tuning_bytes(environment().tuning_file, bytes);
  // Learning may go without a file, and creates one that is missing.
  if (environment().learn && !unreadable.empty() && errno == ENOENT) return nullptr;
  tuning_reader reader(bytes);
  const stored_entry* last = nullptr;
  int damaged = 0;
  int first_damaged = 0;
  while (reader.next()) {
    auto* const entry = new stored_entry;
    entry->line = reader.number;
    entry->earlier = last;
    if (read_entry(reader.line, *entry)) {
      last = entry;
    } else {
      delete entry;
      if (++damaged == 1) first_damaged = reader.number;
    }
  }
  if (!unreadable.empty() || !reader.problem.empty()) {
    warn_once(skipped::damaged, {unreadable, reader.problem, ". Nothing is taken from it."});
  } else if (damaged != 0) {
    warn_once(skipped::damaged, {"has ", counted(damaged, "damaged line"), ", from line ",
                                 first_damaged, " on. The rest is used."});
  }
  return last;
}

/// Of several entries with this key, the last.
LAUNCHFIT_COLD inline const tuning_entry* search_entries(const tuning_key& key) {
  static const stored_entry* const last = read_stored_entries();
  const tuning_entry* stale = nullptr;
  const tuning_entry* foreign = nullptr;
  for (const stored_entry* entry = last; entry != nullptr; entry = entry->earlier) {
    if (!entry->key.is_same_launch(key)) continue;
    if (entry->key == key || (entry->key.gpu == key.gpu && key.resources == any_resources))
      return entry;
    const tuning_entry*& other = entry->key.gpu == key.gpu ? stale : foreign;
    if (other == nullptr) other = entry;
  }
  if (stale != nullptr) {
    warn_of_entry(skipped::stale, *stale,
                  {"is stale: it was tuned at ", stale->key.resources, ", and this build has ",
                   key.resources});
  } else if (foreign != nullptr) {
    warn_of_entry(skipped::foreign, *foreign,
                  {"is for ", foreign->key.gpu, ", and this is ", key.gpu});
  }
  return nullptr;
}

/// The outcome of one search: an entry, or null.
struct tuning_slot {
  tuning_hash key;
  tuning_slot* next = nullptr;
  std::atomic<const tuning_entry*> entry{nullptr};
};

inline append_only_table<tuning_slot, 12>& tuning_slots() {
  static append_only_table<tuning_slot, 12> slots;
  return slots;
}

inline tuning_slot& add_slot(tuning_hash hash, const tuning_entry* entry) {
  return *tuning_slots().insert(new tuning_slot{hash, nullptr, {entry}});
}

/// Makes this process's launches use an entry that was found after they read the file.
LAUNCHFIT_COLD inline void adopt(tuning_hash hash, const tuning_entry& entry) {
  // Another thread may be reading the entry that this one replaces, so all are kept.
  struct kept_entry {
    tuning_entry entry;
    const kept_entry* earlier;
  };
  static std::atomic<const kept_entry*> latest{nullptr};
  auto* const kept = new kept_entry{entry, nullptr};
  kept->earlier = latest.exchange(kept);
  add_slot(hash, &kept->entry).entry.store(&kept->entry, std::memory_order_release);
}

LAUNCHFIT_COLD inline const tuning_entry* search_and_remember(tuning_hash hash,
                                                              const tuning_key& key) {
  // Keeps memory bounded when a program's modifiers never repeat.
  constexpr int max_slots = 65536;
  static std::atomic<int> count{0};

  const tuning_entry* const found = search_entries(escaped_key(key));
  if (count.load() >= max_slots) return found;
  ++count;
  return add_slot(hash, found).entry.load(std::memory_order_acquire);
}

template <class MakeKey>
LAUNCHFIT_COLD const tuning_entry* search_for_new_key(tuning_hash hash, MakeKey make_key) {
  return search_and_remember(hash, make_key());
}

/// The file's entry for the key that `make_key()` returns and `hash` stands for, or null.
template <class MakeKey>
const tuning_entry* find_tuned(tuning_hash hash, MakeKey make_key) {
  const tuning_slot* const slot = tuning_slots().find(hash);
  return slot != nullptr ? slot->entry.load(std::memory_order_acquire)
                         : search_for_new_key(hash, make_key);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
