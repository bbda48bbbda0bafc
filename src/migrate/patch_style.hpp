#pragma once

namespace cli::migrate {

struct patch_style {
  bool bounds_only = false;
  bool throws = false;
  bool is_cuda_only = false;
};

}  // namespace cli::migrate
