// Turns values into the fields of a message, and back. A type with strings in it lists its members
// once, in a function `members`, for both ways.
#pragma once

#include <array>
#include <tuple>
#include <type_traits>

#include "src/protocol/connection.hpp"
#include "src/remedy/split_verdict.hpp"
#include "src/remedy/twin_verdict.hpp"

namespace cli {

inline auto members(split_obstacle& all) { return std::tie(all.kind, all.names); }
inline auto members(split_verdict& all) {
  return std::tie(all.why_not[0], all.why_not[1], all.why_not[2], all.unexamined, all.launch_bounds,
                  all.allows_x_if_flat, all.ignores_warps);
}
inline auto members(twin_obstacle& all) { return std::tie(all.kind, all.name); }
inline auto members(twin_verdict& all) {
  return std::tie(all.why_not, all.fixes_its_shape, all.assumes_legal_indices, all.why_not_spread);
}

namespace protocol {

template <class Value>
constexpr bool is_vector = false;
template <class Element>
constexpr bool is_vector<std::vector<Element>> = true;

template <class Value>
// NOLINTNEXTLINE(performance-unnecessary-value-param): its strings are moved out.
void append(message& fields, Value value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    fields.push_back(bytes_of(value));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    fields.push_back(std::move(value));
  } else if constexpr (is_vector<Value>) {
    protocol::append(fields, value.size());
    for (auto& each : value) protocol::append(fields, std::move(each));
  } else {
    std::apply([&](auto&... each) { (protocol::append(fields, std::move(each)), ...); },
               members(value));
  }
}

/// Throws if the fields run out, or have the wrong form.
template <class Value>
void read(const message& fields, std::size_t& next, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    value = from_bytes<Value>(fields.at(next++));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    value = fields.at(next++);
  } else if constexpr (is_vector<Value>) {
    for (auto count = from_bytes<std::size_t>(fields.at(next++)); count > 0; --count)
      protocol::read(fields, next, value.emplace_back());
  } else {
    std::apply([&](auto&... each) { (protocol::read(fields, next, each), ...); }, members(value));
  }
}

template <class Value>
message fields_of(Value value) {
  message fields;
  protocol::append(fields, std::move(value));
  return fields;
}

template <class Value>
Value value_in(const message& fields, std::size_t first = 0) {
  Value value;
  protocol::read(fields, first, value);
  return value;
}

}  // namespace protocol
}  // namespace cli
