#include "src/preload/registry.hpp"

#include <dlfcn.h>

#include <unordered_map>

namespace preload {
namespace {

/// What a handle lasts no longer than.
struct owners {
  handle module = nullptr;
  handle library = nullptr;
  handle context = nullptr;  ///< None for a library, which outlasts contexts.
  int device = -1;
};

template <class Value>
struct owned {
  std::shared_ptr<Value> value;
  owners by;
};

struct registry {
  std::mutex mutex;
  std::unordered_map<handle, owned<code_image>> modules;
  std::unordered_map<handle, owned<kernel>> kernels;

  void add_kernel(handle function, kernel_origin origin, bool is_library_kernel, owners by) {
    auto made = std::make_shared<kernel>();
    made->origin = std::move(origin);
    made->is_library_kernel = is_library_kernel;
    made->module = by.module;
    made->context = by.context;
    kernels[function] = {std::move(made), by};
    known_fits::set_threads(function, 0);
    known_fits::set_shared_bytes(function, 0);
  }
};

owners in_current_context(handle module, handle library = nullptr) {
  return {module, library, current_context(), current_device().value_or(-1)};
}

template <class Goes>
void take_twins(kernel& code, std::vector<std::shared_ptr<twin>>& to, Goes goes) {
  const std::scoped_lock<std::mutex> lock(code.mutex);
  const auto first =
      std::partition(code.twins.begin(), code.twins.end(),
                     [&](const std::shared_ptr<twin>& each) { return !goes(*each); });
  if (first != code.twins.end()) code.recipes.clear();
  to.insert(to.end(), first, code.twins.end());
  code.twins.erase(first, code.twins.end());
}

/// Returns the twins that go too: those of the kernels that match, and those whose context does.
template <class Matches>
std::vector<std::shared_ptr<twin>> forget_if(Matches matches) {
  std::vector<std::shared_ptr<twin>> orphans;
  auto& all = only<registry>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  for (auto each = all.modules.begin(); each != all.modules.end();)
    each = matches(each->second.by) ? all.modules.erase(each) : std::next(each);
  for (auto each = all.kernels.begin(); each != all.kernels.end();) {
    const bool goes = matches(each->second.by);
    take_twins(*each->second.value, orphans, [&](const twin& one) {
      return goes || matches(owners{nullptr, nullptr, one.context(), one.device()});
    });
    if (goes) known_fits::set_threads(each->first, 0);
    // A CUkernel outlasts its context, and its opt-in does not.
    known_fits::set_shared_bytes(each->first, 0);
    each = goes ? all.kernels.erase(each) : std::next(each);
  }
  return orphans;
}

const std::shared_ptr<place_in_file>& whereabouts(const kernel_origin& origin) {
  return origin.image ? origin.image->place() : origin.name_place;
}

/// Of every module and kernel that is known.
std::vector<kernel_origin> all_origins() {
  auto& all = only<registry>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  std::vector<kernel_origin> origins;
  origins.reserve(all.modules.size() + all.kernels.size());
  for (const auto& each : all.modules) origins.push_back({{}, each.second.value, {}});
  for (const auto& each : all.kernels)
    origins.push_back({{}, each.second.value->origin.image, each.second.value->origin.name_place});
  return origins;
}

}  // namespace

void copy_images_in(void* library) noexcept try {
  // Beyond this, a kernel whose library has gone is not split.
  std::size_t spare_bytes = std::size_t{64} << 20U;
  const std::vector<kernel_origin> origins = all_origins();
  link_map* object = nullptr;
  if (origins.empty() || dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&object)) != 0) return;
  for (const kernel_origin& each : origins) {
    if (each.image && each.image->place() && each.image->place()->base() == object->l_addr)
      spare_bytes -= each.image->keep_a_copy(spare_bytes);
  }
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
}

void forget_unloaded_files() noexcept {
  std::map<std::uintptr_t, bool> is_loaded;
  for (const kernel_origin& each : all_origins()) {
    const std::shared_ptr<place_in_file>& place = whereabouts(each);
    if (!place || place->address() == nullptr) continue;
    const auto [known, is_new] = is_loaded.try_emplace(place->base());
    if (is_new) known->second = object_at(place->address()).has_value();
    if (!known->second) place->forget();
  }
}

std::string kernel::file() const {
  const void* const address = whereabouts(origin) ? whereabouts(origin)->address() : nullptr;
  return address != nullptr ? file_at(address) : "";
}

std::optional<recipe> kernel::recipe_for(const launch& asked, handle current_context) {
  const bool is_long = !asked.shape().has_legal_grid();
  const std::scoped_lock<std::mutex> lock(mutex);
  for (const recipe& each : recipes) {
    if (each.asked_block == asked.block && each.shared_bytes == asked.shared_bytes &&
        each.stays_whole == asked.stays_whole && each.context == current_context &&
        each.is_for_long_grids == is_long && cli::grid_under(each.chosen, asked.shape()))
      return each;
  }
  return {};
}

void kernel::keep(const recipe& steps) {
  constexpr std::size_t max_recipes = 8;
  const std::scoped_lock<std::mutex> lock(mutex);
  if (recipes.size() == max_recipes) recipes.pop_back();
  recipes.insert(recipes.begin(), steps);
}

void note_module(handle module, std::shared_ptr<code_image> image, bool is_library) {
  const owners by = is_library ? owners{nullptr, module} : in_current_context(module);
  auto& all = only<registry>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  all.modules[module] = {std::move(image), by};
}

void note_module_of_library(handle module, handle library) {
  const owners by = in_current_context(module, library);
  auto& all = only<registry>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  all.modules[module] = {all.modules[library].value, by};
}

void note_kernel(handle function, handle module, const char* name, bool is_library_kernel) {
  owners by = is_library_kernel ? owners{nullptr, module} : in_current_context(module);
  kernel_origin origin{name, {}, place_of(name), is_library_kernel ? function : nullptr};

  auto& all = only<registry>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  const auto loaded = all.modules.find(module);
  if (loaded != all.modules.end()) {
    origin.image = loaded->second.value;
    by.library = loaded->second.by.library;
  }
  // Some programs ask for the handle before every launch.
  const auto known = all.kernels.find(function);
  const bool is_same = known != all.kernels.end() && origin.image &&
                       known->second.value->origin.image == origin.image &&
                       known->second.value->origin.symbol == origin.symbol;
  if (!is_same) all.add_kernel(function, std::move(origin), is_library_kernel, by);
}

void note_function_of_kernel(handle function, handle library_kernel) {
  owners by = in_current_context(nullptr);
  auto& all = only<registry>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  const auto named = all.kernels.find(library_kernel);
  const kernel_origin origin =
      named != all.kernels.end() ? named->second.value->origin : kernel_origin();
  if (named != all.kernels.end()) by.library = named->second.by.library;
  const auto known = all.kernels.find(function);
  if (known == all.kernels.end() || known->second.value->origin.image != origin.image ||
      known->second.value->origin.symbol != origin.symbol)
    all.add_kernel(function, origin, false, by);
}

void forget_module(handle module) {
  const auto orphans = forget_if([&](const owners& by) {
    return module != nullptr && (by.module == module || by.library == module);
  });
  for (const std::shared_ptr<twin>& each : orphans) each->unload();
}

void forget_context(handle context) {
  forget_if([&](const owners& by) { return context != nullptr && by.context == context; });
}

void forget_device(int device) {
  forget_if([&](const owners& by) { return by.device == device; });
}

std::shared_ptr<kernel> find_kernel(handle function) {
  auto& all = only<registry>();
  {
    const std::scoped_lock<std::mutex> lock(all.mutex);
    const auto found = all.kernels.find(function);
    if (found != all.kernels.end()) return found->second.value;
  }
  const char* name = nullptr;
  const bool is_library_kernel = CALL_DRIVER(cuFuncGetName, &name, function) != CUDA_SUCCESS &&
                                 CALL_DRIVER(cuKernelGetName, &name, function) == CUDA_SUCCESS;
  const owners by = in_current_context(nullptr);
  const std::scoped_lock<std::mutex> lock(all.mutex);
  all.add_kernel(function, {name != nullptr ? name : "(unnamed)", {}, {}}, is_library_kernel, by);
  return all.kernels[function].value;
}

}  // namespace preload
