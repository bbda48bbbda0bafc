#include "src/preload/twin.hpp"

#include "src/preload/questions.hpp"
#include "src/remedy/renumbering.hpp"

namespace preload {
namespace {

using cli::twin_obstacle;

std::atomic<std::uint64_t> changes_of_attributes{1};

/// By their CUfunctions, which is what a graph's node gives back.
struct loaded_twins {
  std::mutex mutex;
  std::map<handle, const twin*> by_function;
};

/// The program may be capturing a graph, in a mode that forbids calls that are not captured.
class beside_captures {
 public:
  beside_captures() { CALL_DRIVER(cuThreadExchangeStreamCaptureMode, &mode_); }
  ~beside_captures() { CALL_DRIVER(cuThreadExchangeStreamCaptureMode, &mode_); }
  beside_captures(const beside_captures&) = delete;
  beside_captures& operator=(const beside_captures&) = delete;

 private:
  int mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace

twin::twin(const launch& asked, const kernel& original, const kernel_facts& known,
           const cli::twin_spec& spec)
    : facts_{spec},
      context_(current_context()),
      device_(current_device().value_or(-1)),
      original_(function_in_context(asked.function, original.is_library_kernel)),
      library_kernel_(original.is_library_kernel ? asked.function : original.origin.library_kernel),
      cache_preference_(original.origin.cache_preference) {
  protocol::twin_code code = ask_for_twin(original, known, spec);
  const beside_captures relaxed;
  facts_.failure = code.failure;
  if (!facts_.failure) facts_.failure = find_variables(code.variables, original);
  if (!facts_.failure) facts_.failure = load(code.ptx, original.origin.symbol);
  if (facts_.failure) return;

  parameter_offsets_ = std::move(code.parameter_offsets);
  parameter_bytes_ = code.parameter_bytes;
  const kernel_figures figures =
      figures_of(function_, false, device_, known.gpu).value_or(kernel_figures());
  facts_.max_threads = figures.max_threads;
  facts_.spill_bytes =
      static_cast<int>(figures.resources.stack_bytes - known.figures.resources.stack_bytes);
  auto& all = only<loaded_twins>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  all.by_function[function_] = this;
}

twin::~twin() {
  auto& all = only<loaded_twins>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  const auto found = all.by_function.find(function_);
  if (found != all.by_function.end() && found->second == this) all.by_function.erase(found);
}

twin_obstacle twin::find_variables(const std::vector<std::string>& names, const kernel& original) {
  handle module = original.module;
  if (!names.empty()) CALL_DRIVER(cuFuncGetModule, &module, original_);
  for (const std::string& name : names) {
    std::size_t bytes = 0;
    if (module == nullptr || CALL_DRIVER(cuModuleGetGlobal_v2, &addresses_.emplace_back(), &bytes,
                                         module, name.c_str()) != CUDA_SUCCESS)
      return {twin_obstacle::missing_variable, name};
  }
  return {};
}

twin_obstacle twin::load(const std::string& ptx, const std::string& symbol) {
  char log[400] = {};
  int options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a number in a pointer's place.
  void* values[] = {+log, reinterpret_cast<void*>(sizeof log - 1)};
  cuda_result result =
      CALL_DRIVER(cuModuleLoadDataEx, &module_, ptx.c_str(), 2U, +options, +values);
  if (result == CUDA_SUCCESS)
    result = CALL_DRIVER(cuModuleGetFunction, &function_, module_, symbol.c_str());
  if (result == CUDA_SUCCESS) return {};
  const std::string first_line(log, std::strcspn(log, "\n"));
  return {twin_obstacle::rejected, first_line.empty() ? description_of(result) : first_line};
}

void twin::note_change_of_attributes() {
  changes_of_attributes.fetch_add(1, std::memory_order_release);
}

void twin::copy_attributes() {
  const std::uint64_t now = changes_of_attributes.load(std::memory_order_acquire);
  if (attributes_copied_at_.load(std::memory_order_acquire) == now) return;
  for (const int attribute :
       {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
        CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE}) {
    int wanted = 0;
    int present = 0;
    if (CALL_DRIVER(cuFuncGetAttribute, &wanted, attribute, original_) == CUDA_SUCCESS &&
        CALL_DRIVER(cuFuncGetAttribute, &present, attribute, function_) == CUDA_SUCCESS &&
        wanted != present)
      CALL_DRIVER(cuFuncSetAttribute, function_, attribute, wanted);
  }
  if (cache_preference_) CALL_DRIVER(cuFuncSetCacheConfig, function_, cache_preference_->load());
  attributes_copied_at_.store(now, std::memory_order_release);
}

/// False if they are not what the kernel takes. The driver is then left to say so.
bool twin::gather_arguments(const launch& asked, void** arguments) const {
  if (asked.extra == nullptr) {
    if (asked.arguments == nullptr) return parameter_offsets_.empty();
    std::copy_n(asked.arguments, parameter_offsets_.size(), arguments);
    return true;
  }
  const std::optional<argument_buffer> buffer = buffer_in(asked.extra);
  if (asked.arguments != nullptr || !buffer || buffer->size != parameter_bytes_) return false;
  if (buffer->bytes == nullptr) return parameter_offsets_.empty();
  for (const std::uint32_t offset : parameter_offsets_) *arguments++ = buffer->bytes + offset;
  return true;
}

cuda_result twin::submit(const launch& asked, launch mended, submitter to_driver) {
  // An allocation would be a good part of a launch's cost, and few kernels need one.
  const std::size_t count = parameter_offsets_.size();
  void* few[32];
  std::vector<void*> many(count + 2 > std::size(few) ? count + 2 : 0);
  void** const arguments = many.empty() ? few : many.data();
  if (!gather_arguments(asked, arguments)) return CUDA_ERROR_INVALID_VALUE;
  cli::twin_argument shape = cli::twin_argument_for(asked.shape(), mended.block);
  arguments[count] = &shape;
  arguments[count + 1] = addresses_.data();
  copy_attributes();
  mended.function = function_;
  mended.arguments = arguments;
  mended.extra = nullptr;
  return to_driver(mended);
}

void twin::unload() {
  if (module_ == nullptr || CALL_DRIVER(cuCtxPushCurrent_v2, context_) != CUDA_SUCCESS) return;
  CALL_DRIVER(cuModuleUnload, std::exchange(module_, nullptr));
  handle popped = nullptr;
  CALL_DRIVER(cuCtxPopCurrent_v2, &popped);
}

bool twin::restore_original(kernel_node& node, handle* library_kernel) {
  auto& all = only<loaded_twins>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  const auto found = all.by_function.find(node.function);
  if (found == all.by_function.end() || node.arguments == nullptr) return false;
  const twin& held = *found->second;
  cli::twin_argument asked{};
  std::memcpy(static_cast<void*>(&asked), node.arguments[held.parameter_offsets_.size()],
              sizeof asked);
  node.function = held.original_;
  node.grid = asked.grid;
  node.block = asked.block;
  if (library_kernel != nullptr) *library_kernel = held.library_kernel_;
  return true;
}

}  // namespace preload
