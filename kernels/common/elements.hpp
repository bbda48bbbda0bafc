// Moves elements between memory, in their storage type, and registers, in the type they compute in.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/common/element_types.hpp"
#include "kernels/common/loads.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The elements in one 16-byte access, the widest there is.
template <class T>
constexpr int pack_width = static_cast<int>(16 / sizeof(T));

// Spelled out, since PyTorch's build turns off the implicit conversions.
__device__ inline float widen(float value) { return value; }
__device__ inline double widen(double value) { return value; }
__device__ inline float widen(__half value) { return __half2float(value); }
__device__ inline void round_to(float& to, float value) { to = value; }
__device__ inline void round_to(double& to, double value) { to = value; }
__device__ inline void round_to(__half& to, float value) { to = __float2half_rn(value); }
#if LAUNCHFIT_HAS_BFLOAT16
__device__ inline float widen(__nv_bfloat16 value) { return __bfloat162float(value); }
__device__ inline void round_to(__nv_bfloat16& to, float value) { to = __float2bfloat16_rn(value); }
#endif

/// A built-in type of that size, which makes the access a single instruction.
template <std::size_t Bytes>
using bits_of = std::conditional_t<
    Bytes == 2, unsigned short,
    std::conditional_t<Bytes == 4, unsigned, std::conditional_t<Bytes == 8, uint2, uint4>>>;

/// `base` plus `count` steps of `step_bytes`. Counting in bytes, with both factors 32 bits wide,
/// halves the instructions per address.
template <class T>
__device__ T* step_from(T* base, int count, int step_bytes = sizeof(T)) {
  using byte = std::conditional_t<std::is_const<T>::value, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<byte*>(base) + std::int64_t{count} * step_bytes);
}

/// `Width` consecutive elements, in registers.
template <class T, int Width>
struct pack {
  real_of<T> values[Width];

  /// As many of the values as one access moves.
  static constexpr int wide_width = Width < pack_width<real_of<T>> ? Width : pack_width<real_of<T>>;
  using wide_bits = bits_of<sizeof(real_of<T>) * wide_width>;

  /// `from` is aligned to the whole pack, and this kernel does not write to it.
  template <load_kind How = load_kind::input>
  __device__ static pack load(const T* from) {
    return widened(load_bits<How>(reinterpret_cast<const bits_of<sizeof(T) * Width>*>(from)));
  }

  /// Not through the read-only cache, for what this kernel also writes.
  __device__ static pack load_writable(const T* from) {
    return widened(*reinterpret_cast<const bits_of<sizeof(T) * Width>*>(from));
  }

  /// From values that memory holds in the type that they compute in.
  __device__ static pack load_wide(const real_of<T>* from) {
    pack loaded;
#pragma unroll
    for (int i = 0; i < Width; i += wide_width) {
      const wide_bits bits = *reinterpret_cast<const wide_bits*>(from + i);
      memcpy(&loaded.values[i], &bits, sizeof bits);
    }
    return loaded;
  }

  __device__ void store_wide(real_of<T>* to) const {
#pragma unroll
    for (int i = 0; i < Width; i += wide_width) {
      wide_bits bits;
      memcpy(&bits, &values[i], sizeof bits);
      *reinterpret_cast<wide_bits*>(to + i) = bits;
    }
  }

  /// From the elements as memory holds them. Through a reference, they would be read bytewise.
  __device__ static pack widened(const bits_of<sizeof(T) * Width> bits) {
    T stored[Width];
    static_assert(sizeof stored == sizeof bits, "one access moves 2, 4, 8 or 16 bytes");
    memcpy(static_cast<void*>(stored), &bits, sizeof bits);
    pack loaded;
#pragma unroll
    for (int i = 0; i < Width; ++i) loaded.values[i] = widen(stored[i]);
    return loaded;
  }

  /// The elements as memory holds them.
  __device__ bits_of<sizeof(T) * Width> rounded() const {
    T stored[Width];
#pragma unroll
    for (int i = 0; i < Width; ++i) round_to(stored[i], values[i]);
    bits_of<sizeof(T) * Width> bits;
    memcpy(&bits, stored, sizeof bits);
    return bits;
  }

  __device__ void store(T* to) const { *reinterpret_cast<decltype(rounded())*>(to) = rounded(); }

  __device__ pack scaled(real_of<T> weight) const {
    pack product;
#pragma unroll
    for (int i = 0; i < Width; ++i) product.values[i] = weight * values[i];
    return product;
  }

  __device__ void add(real_of<T> weight, const pack& other) {
#pragma unroll
    for (int i = 0; i < Width; ++i) values[i] = fma(weight, other.values[i], values[i]);
  }
};

template <load_kind How = load_kind::input, class T>
__device__ real_of<T> load_one(const T* from) {
  return pack<T, 1>::template load<How>(from).values[0];
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
