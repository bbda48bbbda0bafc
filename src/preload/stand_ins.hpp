// The driver's functions that this library has its own of.
#pragma once

namespace preload {

/// Ours of that name, or null.
void* stand_in_named(const char* name) noexcept;

/// Ours for that function of the driver, or else the function itself. An address tells apart the
/// versions and forms that share a name.
void* stand_in_for(void* function);

}  // namespace preload
