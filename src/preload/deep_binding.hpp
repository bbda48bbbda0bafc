#pragma once

namespace preload {

/// A library that is opened with RTLD_DEEPBIND prefers its own dependencies to a preloaded library,
/// and so calls the driver and dlsym directly. This binds those calls, in it and in its
/// dependencies, as they would be bound without that flag. Its other symbols stay as they are.
void bind_to_stand_ins(void* library) noexcept;

}  // namespace preload
