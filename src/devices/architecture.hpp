// Which compiled code a GPU loads.
#pragma once

#include <optional>
#include <string>
#include <tuple>

namespace cli {

/// sm_90, sm_90a or sm_100f.
struct architecture {
  int sm = 0;
  char suffix = '\0';

  static std::optional<architecture> parse(const std::string& name) {
    const std::size_t end = name.find_first_not_of("0123456789", 3);
    const std::string digits = name.substr(0, end).erase(0, 3);
    const std::string rest = end == std::string::npos ? "" : name.substr(end);
    if (name.rfind("sm_", 0) != 0 || digits.size() < 2 || digits.size() > 3) return {};
    if (!rest.empty() && rest != "a" && rest != "f") return {};
    return architecture{std::stoi(digits), rest[0]};
  }

  std::string name() const {
    return "sm_" + std::to_string(sm) + (suffix != '\0' ? std::string(1, suffix) : "");
  }

  bool operator<(const architecture& other) const {
    return std::tie(sm, suffix) < std::tie(other.sm, other.suffix);
  }
  bool operator==(const architecture& other) const {
    return sm == other.sm && suffix == other.suffix;
  }
};

inline bool is_tegra(int sm) {
  return sm == 53 || sm == 62 || sm == 72 || sm == 87 || sm == 101 || sm == 110;
}

/// Machine code also runs on later GPUs of its generation, but never to, from or between Tegras.
inline bool runs_machine_code(int gpu_sm, architecture code) {
  if (code.sm == gpu_sm) return true;
  return code.suffix != 'a' && code.sm / 10 == gpu_sm / 10 && code.sm < gpu_sm &&
         !is_tegra(code.sm) && !is_tegra(gpu_sm);
}

/// An Orin runs sm_80 and sm_86 from CUDA 13.2 on, by PyTorch's account. Thor's sm_101 became
/// sm_110 in CUDA 13.
inline bool depends_on_driver(int gpu_sm, architecture code) {
  if (gpu_sm == 87) return code.sm == 80 || code.sm == 86;
  return (gpu_sm == 101 && code.sm == 110) || (gpu_sm == 110 && code.sm == 101);
}

/// Also where NVIDIA promises nothing, as for sm_60 code on a TX2.
inline bool may_run_machine_code(int gpu_sm, architecture code) {
  return code.sm == gpu_sm || depends_on_driver(gpu_sm, code) ||
         (code.suffix != 'a' && code.sm / 10 == gpu_sm / 10 && code.sm < gpu_sm);
}

/// The driver compiles PTX for any later GPU, unless its suffix ties it to one GPU or generation.
inline bool compiles_ptx(int gpu_sm, architecture code) {
  if (code.suffix == 'a') return code.sm == gpu_sm;
  return code.sm <= gpu_sm && (code.suffix != 'f' || code.sm / 10 == gpu_sm / 10);
}

}  // namespace cli
