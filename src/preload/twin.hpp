// A twin in one context: its module, and how it is launched in its original's place.
#pragma once

#include "src/preload/decision.hpp"
#include "src/preload/launch.hpp"

namespace preload {

struct kernel;

class twin {
 public:
  /// Has the helper write its PTX, and the driver compile that. If either fails, its facts say why.
  twin(const launch& asked, const kernel& original, const kernel_facts& known,
       const cli::twin_spec& spec);
  ~twin();
  twin(const twin&) = delete;
  twin& operator=(const twin&) = delete;

  const twin_facts& facts() const { return facts_; }
  handle context() const { return context_; }
  int device() const { return device_; }

  /// `mended` is `asked` in the twin's grid and block.
  cuda_result submit(const launch& asked, launch mended, submitter to_driver);

  /// Before the original's module goes. A context that ends takes its twins with it.
  void unload();

  /// If the node holds a twin, gives it the kernel and the shape that were asked for.
  static bool restore_original(kernel_node& node, handle* library_kernel);

  /// Each twin copies its original's attributes again before its next launch.
  static void note_change_of_attributes();

 private:
  cli::twin_obstacle find_variables(const std::vector<std::string>& names, const kernel& original);
  cli::twin_obstacle load(const std::string& ptx, const std::string& symbol);
  void copy_attributes();
  bool gather_arguments(const launch& asked, void** arguments) const;

  twin_facts facts_;
  handle context_;
  int device_;
  handle original_ = nullptr;  ///< A CUfunction, whatever was launched.
  handle library_kernel_ = nullptr;
  std::shared_ptr<const std::atomic<int>> cache_preference_;

  handle module_ = nullptr;
  handle function_ = nullptr;
  std::vector<std::uint32_t> parameter_offsets_;
  std::uint32_t parameter_bytes_ = 0;
  std::vector<std::uint64_t> addresses_;
  std::atomic<std::uint64_t> attributes_copied_at_{0};
};

}  // namespace preload
