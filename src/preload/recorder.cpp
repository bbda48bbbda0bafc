#include "src/preload/recorder.hpp"

#include <execinfo.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "src/preload/session.hpp"

namespace preload {
namespace {

using protocol::bytes_of;
using protocol::site_totals;

/// By the object's base and name.
struct file_names {
  std::mutex mutex;
  std::map<std::pair<std::uintptr_t, std::string>, std::string> known;
};

off_t ask_for_site(const protocol::recorded_kernel& kernel, const site_totals& totals,
                   const std::string& symbol, const std::vector<void*>& callers) {
  protocol::message fields{protocol::ask_site, bytes_of(kernel), bytes_of(totals), symbol};
  auto& files = only<file_names>();
  const std::uintptr_t own_base = object_at(protocol::ask_site).value_or(loaded_object()).base;
  for (void* const caller : callers) {
    const std::optional<loaded_object> object = object_at(caller);
    if (!object || object->base == own_base) continue;
    const std::scoped_lock<std::mutex> lock(files.mutex);
    std::string& file = files.known[{object->base, object->name}];
    if (file.empty()) file = file_at(caller);
    fields.insert(
        fields.end(),
        {file, bytes_of<std::uint64_t>(reinterpret_cast<std::uintptr_t>(caller) - object->base)});
  }
  return protocol::from_bytes<off_t>(ask({fields.begin(), fields.end()}).at(0));
}

/// It is opened each time, since a program may close a descriptor that it does not know, and reuse
/// it.
bool update_trace(off_t offset, const site_totals& totals) {
  const protocol::shared_page& shared = *page();
  const int number = open(shared.trace_path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
  if (number < 0) return false;
  const cli::descriptor file(number);
  struct stat status{};
  return fstat(number, &status) == 0 && status.st_dev == shared.trace_device &&
         status.st_ino == shared.trace_inode && offset < status.st_size &&
         file.write_at(offset, totals.text());
}

}  // namespace

bool record(const launch& asked, kernel& code, const kernel_facts& here) {
  const launchfit::dims grid = asked.grid;
  const launchfit::dims block = asked.block;
  for (const unsigned size : {grid.x, grid.y, grid.z, block.x, block.y, block.z}) {
    if (size == 0 || size > INT32_MAX) return false;
  }
  if (asked.shared_bytes > 1U << 30U) return false;
  const launchfit::kernel_resources& resources = here.figures.resources;
  const unsigned shared_bytes = static_cast<unsigned>(resources.static_shared) + asked.shared_bytes;
  std::vector<void*> callers(16);
  callers.resize(
      static_cast<std::size_t>(backtrace(callers.data(), static_cast<int>(callers.size()))));
  std::vector<std::uintptr_t> key{block.x, block.y, block.z,
                                  static_cast<std::uintptr_t>(here.gpu.sm)};
  for (void* const caller : callers) key.push_back(reinterpret_cast<std::uintptr_t>(caller));

  std::unique_lock<std::mutex> lock(code.mutex);
  const auto known = code.sites.find(key);
  if (known == code.sites.end()) {
    // Threads that get here together each add an event.
    lock.unlock();
    const site_totals first{grid, shared_bytes, 1};
    const off_t offset =
        ask_for_site({here.gpu.sm, resources.registers, block}, first, code.origin.symbol, callers);
    lock.lock();
    code.sites.emplace(key, recorded_site{offset, first});
    return offset != 0;
  }
  site_totals& totals = known->second.totals;
  totals = {{std::max(totals.grid.x, grid.x), std::max(totals.grid.y, grid.y),
             std::max(totals.grid.z, grid.z)},
            std::max(totals.shared_bytes, shared_bytes),
            totals.launches + 1};
  return known->second.offset != 0 && update_trace(known->second.offset, totals);
}

}  // namespace preload
