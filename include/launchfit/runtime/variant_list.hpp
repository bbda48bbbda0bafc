// Variants of a kernel, and any container of them without its type.
#pragma once

#include <launchfit/model/launch_plan.hpp>
#include <launchfit/model/work.hpp>
#include <launchfit/runtime/any_kernel.hpp>
#include <type_traits>
#include <utility>

LAUNCHFIT_BEGIN_NAMESPACE

/// `Kernel` is a pointer to a __global__ function, or `const void*` where signatures differ.
template <class Kernel>
struct kernel_variant {
  Kernel kernel;
  work what;
};

/// An entry of the list that first_fit() takes.
template <class Kernel>
LAUNCHFIT_NODISCARD kernel_variant<Kernel> variant(Kernel kernel, const work& what) {
  return {kernel, what};
}

/// Run it with `launch(choice.kernel, choice.plan, stream, ...)`.
template <class Kernel>
struct variant_choice {
  int index = -1;  ///< The variant's place in the list, from 0.
  Kernel kernel = nullptr;
  launch_plan plan;
};

/// The `Kernel` of an array or a container of variants.
template <class Variants>
using kernel_of = decltype(std::begin(std::declval<const Variants&>())->kernel);

namespace detail {

template <class Variants>
const kernel_variant<kernel_of<Variants>>& variant_at(const Variants& variants, int index) {
  auto place = std::begin(variants);
  for (int i = 0; i < index; ++i) ++place;
  return *place;
}

LAUNCHFIT_BEGIN_RUNTIME

/// It only refers to the container.
class variant_list {
 public:
  struct item {
    any_kernel kernel;
    const launch_request& request;
  };

  /// Unless `is_tunable`, a tuning file has no say in which variant comes first.
  template <class Variants>
  explicit variant_list(const Variants& variants, bool is_tunable = true)
      : container_(&variants), at_(at<Variants>), is_tunable_(is_tunable) {
    for (auto place = std::begin(variants); place != std::end(variants); ++place) ++size_;
  }

  int size() const { return size_; }
  item operator[](int index) const { return at_(container_, index); }
  bool is_tunable() const { return is_tunable_; }

 private:
  template <class Variants>
  static item at(const void* container, int index) {
    const auto& each = variant_at(*static_cast<const Variants*>(container), index);
    return {each.kernel, request_of(each.what)};
  }

  const void* container_;
  item (*at_)(const void*, int);
  int size_ = 0;
  bool is_tunable_;
};

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
