// Tests hold what is read here equal to what ptxas and cuobjdump print.
#include "src/code/cubin.hpp"

#include <unordered_map>

#include "src/code/cubin_attributes.hpp"

namespace cli {
namespace {

constexpr int reserved_shared_bytes = 1024;
constexpr int max_cluster_blocks = 16;  // If the program allows non-portable sizes.

// cuobjdump -elf names these EIATTR_*.
constexpr unsigned char max_threads = 0x05;
constexpr unsigned char required_threads = 0x10;
constexpr unsigned char min_stack_size = 0x12;
constexpr unsigned char register_count = 0x2F;
constexpr unsigned char cluster_size = 0x3D;
constexpr unsigned char max_cluster_rank = 0x3F;
constexpr unsigned char barrier_count = 0x4C;

int clamp_to_int(std::uint64_t value) {
  return static_cast<int>(std::min<std::uint64_t>(value, INT32_MAX));
}

/// Older toolkits count them among the flags of the code's section.
bool has_barrier(const elf_file& elf, const std::string& symbol) {
  constexpr std::uint64_t barrier_bits = 0x1F00000;
  bool has_one = (elf.section(".text." + symbol).sh_flags & barrier_bits) != 0;
  for_each_attribute(elf.contents(elf.section(".nv.info." + symbol)),
                     [&](const cubin_attribute& each) {
                       has_one = has_one || (each.id == barrier_count && each.value != 0);
                     });
  return has_one;
}

/// What the kernel's declaration asks of a launch.
void read_demands(const elf_file& elf, const std::string& symbol, kernel_build& build) {
  launchfit::kernel_resources& kernel = build.resources;
  kernel.max_cluster_blocks = max_cluster_blocks;
  const auto read = [&](const cubin_attribute& each) {
    if (each.data.empty()) return;
    const unsigned char attribute = each.id;
    const auto axis = [&](std::size_t index) {
      return read_at<std::uint32_t>(each.data, 4 * index);
    };
    if (attribute == max_threads || attribute == required_threads) {
      build.launch_bounds = clamp_to_int(std::uint64_t{axis(0)} * axis(1) * axis(2));
      kernel.max_threads = std::min(*build.launch_bounds, kernel.max_threads);
    }
    if (attribute == required_threads) kernel.required_block = {axis(0), axis(1), axis(2)};
    // __block_size__ alone records a cluster of one block.
    if (attribute == cluster_size && (axis(0) | axis(1) | axis(2)) != 1)
      kernel.cluster = {axis(0), axis(1), axis(2)};
    if (attribute == max_cluster_rank && axis(0) != 0)
      kernel.max_cluster_blocks = std::min(clamp_to_int(axis(0)), max_cluster_blocks);
  };
  for_each_attribute(elf.contents(elf.section(".nv.info." + symbol)), read);
}

}  // namespace

cubin_architectures architectures_of(const elf_file& cubin) {
  const auto byte = [&](unsigned index) {
    return static_cast<int>(cubin.header().e_flags >> 8 * index & 0xFFU);
  };
  // CUDA 13 has the later layout for every GPU, and 12.8 and 12.9 for Blackwell.
  constexpr int later_layout = 8;
  constexpr int one_gpu_bit = 0x8;
  if (cubin.header().e_ident[EI_ABIVERSION] < later_layout)
    return {{byte(0), byte(0) >= 90 && (byte(1) & one_gpu_bit) != 0 ? 'a' : '\0'}, byte(2)};

  bool is_for_one_gpu = (byte(0) & one_gpu_bit) != 0;
  for_each_attribute(cubin.contents(cubin.section(".nv.compat")), [&](const cubin_attribute& each) {
    constexpr unsigned char accelerator_target = 0x09;
    if (each.id == accelerator_target) is_for_one_gpu = each.value != 0;
  });
  cubin_architectures found{{byte(1), is_for_one_gpu ? 'a' : '\0'}};
  for (const char* name : {".note.nv.cuver", ".note.nv.cuinfo"}) {
    constexpr std::size_t virtual_sm_offset = 26;
    const std::string_view note = cubin.contents(cubin.section(name));
    if (!note.empty()) found.virtual_sm = read_at<std::uint16_t>(note, virtual_sm_offset);
  }
  return found;
}

std::vector<cubin_kernel> kernels_in(const elf_file& elf, architecture target) {
  // These two are recorded for the whole file, by symbol index.
  std::unordered_map<std::uint64_t, int> registers;
  std::unordered_map<std::uint64_t, int> stack_bytes;
  for_each_attribute(elf.contents(elf.section(".nv.info")), [&](const cubin_attribute& each) {
    if (each.data.empty() || (each.id != register_count && each.id != min_stack_size)) return;
    const auto value = read_at<std::int32_t>(each.data, 4);  // A recursive kernel's stack is -1.
    if (value >= 0)
      (each.id == register_count ? registers : stack_bytes)[read_at<std::uint32_t>(each.data, 0)] =
          value;
  });

  const int virtual_sm = architectures_of(elf).virtual_sm;
  std::vector<cubin_kernel> kernels;
  elf.for_each_kernel([&](std::uint64_t index, const std::string& symbol) {
    kernel_build build;
    build.target = target;
    build.virtual_sm = virtual_sm;
    build.origin = elf.is_relocatable() ? code_origin::relocatable : code_origin::linked;
    // Older toolkits keep the register count only in the top byte of the code section's sh_info.
    build.resources.registers =
        registers.count(index) != 0
            ? registers[index]
            : static_cast<int>(elf.section(".text." + symbol).sh_info >> 24U);
    if (stack_bytes.count(index) != 0) build.stack_bytes = stack_bytes[index];
    build.resources.stack_bytes = build.stack_bytes.value_or(0);
    if (build.stack_bytes == 0) build.spill_bytes = 0;

    // From sm_90 on, linked code includes the bytes that the model counts as the GPU's reserve.
    const int shared = clamp_to_int(elf.section(".nv.shared." + symbol).sh_size);
    const bool includes_reserve =
        target.sm >= 90 && !elf.is_relocatable() && shared >= reserved_shared_bytes;
    build.resources.static_shared = shared - (includes_reserve ? reserved_shared_bytes : 0);

    read_demands(elf, symbol, build);
    const launchfit::status valid = launchfit::validate(build.resources);
    if (!valid.ok())
      throw std::runtime_error("it is damaged: " + symbol + " has impossible resources");
    kernels.push_back({symbol, index, build, has_barrier(elf, symbol)});
  });
  return kernels;
}

}  // namespace cli
