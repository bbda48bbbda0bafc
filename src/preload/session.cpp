#include "src/preload/session.hpp"

#include <sys/mman.h>

#include <cstdlib>

namespace preload {
namespace {

using protocol::shared_page;

char kept_name[sizeof(sockaddr_un::sun_path)];
std::atomic<bool> has_kept_name;

/// Another library's constructor may use CUDA before ours has run.
const char* socket_name() {
  if (has_kept_name) return kept_name;
  const char* const name = std::getenv(protocol::socket_variable);
  return name != nullptr ? name : "";
}

/// Some programs clear their environment before they use CUDA.
[[gnu::constructor]] void remember_environment() {
  std::string_view(socket_name()).copy(kept_name, sizeof kept_name - 1);
  has_kept_name = true;
  environment_forces_ptx();
}

shared_page* map_page() try {
  const protocol::connection helper(protocol::connect_to(socket_name()));
  helper.send({protocol::ask_page});
  void* const memory = mmap(nullptr, sizeof(shared_page), PROT_READ | PROT_WRITE, MAP_SHARED,
                            helper.receive_descriptor().number(), 0);
  return memory != MAP_FAILED ? static_cast<shared_page*>(memory) : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

bool is_the_program() { return std::strtol(socket_name(), nullptr, 10) == getpid(); }

/// So that the summary comes before the shell's prompt. After a fatal signal it comes a moment
/// later.
[[gnu::destructor]] void wait_for_summary() {
  if (!is_the_program()) return;
  if (ftrylockfile(stdout) == 0) {
    (void)std::fflush(stdout);
    funlockfile(stdout);
  }
  protocol::knock(socket_name());
}

}  // namespace

shared_page* page() {
  static std::atomic<shared_page*> mapped{nullptr};
  static std::atomic<bool> is_absent{false};
  if (mapped != nullptr || is_absent) return mapped;
  shared_page* const own = map_page();
  shared_page* earlier = nullptr;
  if (own == nullptr) is_absent = true;
  if (own != nullptr && !mapped.compare_exchange_strong(earlier, own))
    munmap(own, sizeof(shared_page));
  return mapped;
}

protocol::message ask(const std::vector<std::string_view>& question) {
  const protocol::connection helper(protocol::connect_to(socket_name()));
  helper.send(question);
  return helper.receive();
}

void count_launch() {
  [[gnu::tls_model("initial-exec")]] thread_local protocol::counter* launches = nullptr;
  if (launches == nullptr) {
    if (page() == nullptr) return;
    launches = &page()->lanes[page()->lanes_taken++ % std::size(page()->lanes)].launches;
  }
  launches->fetch_add(1, std::memory_order_relaxed);
}

bool environment_forces_ptx() {
  static std::atomic<bool> was_seen{false};
  for (const char* name : {"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"}) {
    const char* const value = std::getenv(name);
    if (value != nullptr && std::string_view(value) != "0") was_seen = true;
  }
  return was_seen;
}

}  // namespace preload

/// Some shells end this way, which runs no destructor.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
extern "C" [[gnu::visibility("default")]] void _exit(int status) {
  if (preload::is_the_program()) cli::protocol::knock(preload::socket_name());
  _Exit(status);
}
