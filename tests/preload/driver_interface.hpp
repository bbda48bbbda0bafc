// What a caller can tell of the driver's header: constants, sizes and layouts, by name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <type_traits>

using driver_interface = std::map<std::string, std::string>;

/// In real_cuda.cpp, since the two headers cannot meet in one file.
driver_interface interface_of_real_header();

template <class Type>
std::string how_it_is_passed() {
  return std::is_pointer_v<Type> ? "pointer " : std::to_string(sizeof(Type)) + " bytes ";
}

template <class Result, class... Parameters>
std::string signature_of(Result (*)(Parameters...)) {
  return (how_it_is_passed<Result>() + ... + how_it_is_passed<Parameters>());
}

template <class Value>
std::string number_of(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return std::to_string(reinterpret_cast<std::uintptr_t>(value));
  } else {
    return std::to_string(static_cast<long long>(value));
  }
}

template <class... Sizes>
std::string layout_of(Sizes... size_and_offsets) {
  return (... + (std::to_string(size_and_offsets) + ' '));
}
