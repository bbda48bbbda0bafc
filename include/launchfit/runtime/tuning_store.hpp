// LAUNCHFIT_TUNING_FILE: read once, and then searched once for each distinct key.
#pragma once

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <launchfit/model/tuning_format.hpp>
#include <launchfit/runtime/append_only_table.hpp>
#include <launchfit/runtime/environment.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline bool has_tuning_file() {
  static const bool is_set = !environment().tuning_file.empty();
  return is_set;
}

LAUNCHFIT_COLD inline tuning_text read_tuning(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "rb");
  bool failed = file == nullptr;
  std::string bytes;
  while (!failed && std::feof(file) == 0 && bytes.size() <= most_tuning_bytes) {
    char block[4096];
    bytes.append(block, std::fread(block, 1, sizeof block, file));
    failed = std::ferror(file) != 0;
  }
  tuning_text unusable;
  unusable.problem = failed ? text({"cannot be read: ", std::strerror(errno)}) : "is over 64 MiB";
  if (file != nullptr) (void)std::fclose(file);
  return failed || bytes.size() > most_tuning_bytes ? unusable : parse_tuning(bytes);
}

enum class skipped { damaged, foreign, stale, unusable };

/// Speaks once for each cause, however many entries and launches it touches.
LAUNCHFIT_COLD inline void warn_once(skipped cause, const std::string& what) {
  static std::atomic<bool> warned[4];
  if (warned[static_cast<int>(cause)].exchange(true)) return;
  const std::string line = text({"launchfit: ", environment().tuning_file, " ", what, "\n"});
  (void)std::fputs(line.c_str(), stderr);
}

LAUNCHFIT_COLD inline void warn_of_entry(skipped cause, const tuning_entry& entry,
                                         const std::string& why) {
  warn_once(cause, text({"has an entry for ", entry.key.kernel, " on line ", entry.line, " that ",
                         why, ". It is skipped, as are others like it."}));
}

LAUNCHFIT_COLD inline void warn_of_unusable(const tuning_entry& entry) {
  warn_of_entry(skipped::unusable, entry,
                text({"asks for ", choice_field(entry.choice),
                      ", which the work does not permit or the GPU cannot launch"}));
}

/// Never destroyed, so that static destructors may still launch.
LAUNCHFIT_COLD inline const std::vector<tuning_entry>& stored_entries() {
  static const auto* const entries = [] {
    tuning_text file = read_tuning(environment().tuning_file);
    if (!file.problem.empty()) {
      warn_once(skipped::damaged, file.problem + ". Nothing is taken from it.");
    } else if (!file.damaged_lines.empty()) {
      const auto count = static_cast<std::int64_t>(file.damaged_lines.size());
      warn_once(skipped::damaged, text({"has ", counted(count, "damaged line"), ", from line ",
                                        file.damaged_lines.front(), " on. The rest is used."}));
    }
    return new std::vector<tuning_entry>(std::move(file.entries));
  }();
  return *entries;
}

/// Of several entries with this key, the last.
LAUNCHFIT_COLD inline const tuning_entry* search_entries(const tuning_key& key) {
  const tuning_entry* found = nullptr;
  const tuning_entry* stale = nullptr;
  const tuning_entry* foreign = nullptr;
  for (const tuning_entry& entry : stored_entries()) {
    if (!entry.key.is_same_launch(key)) continue;
    (entry.key == key ? found : entry.key.gpu == key.gpu ? stale : foreign) = &entry;
  }
  if (found == nullptr && stale != nullptr) {
    warn_of_entry(skipped::stale, *stale,
                  text({"is stale: it was tuned at ", stale->key.resources, ", and this build has ",
                        key.resources}));
  } else if (found == nullptr && foreign != nullptr) {
    warn_of_entry(skipped::foreign, *foreign,
                  text({"is for ", foreign->key.gpu, ", and this is ", key.gpu}));
  }
  return found;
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
  auto slot = std::make_unique<tuning_slot>();
  slot->key = hash;
  slot->entry.store(entry, std::memory_order_relaxed);
  return *tuning_slots().insert(std::move(slot));
}

LAUNCHFIT_COLD inline const tuning_entry* search_and_remember(tuning_hash hash,
                                                              const tuning_key& key) {
  // Keeps memory bounded when a program's modifiers never repeat.
  constexpr int most_slots = 65536;
  static std::atomic<int> count{0};

  const tuning_entry* const found = search_entries(escaped(key));
  if (count.load() >= most_slots) return found;
  ++count;
  return add_slot(hash, found).entry.load(std::memory_order_acquire);
}

/// The file's entry for the key that `make_key()` returns and `hash` stands for, or null.
template <class MakeKey>
const tuning_entry* find_tuned(tuning_hash hash, MakeKey make_key) {
  const tuning_slot* const slot = tuning_slots().find(hash);
  return slot != nullptr ? slot->entry.load(std::memory_order_acquire)
                         : search_and_remember(hash, make_key());
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
