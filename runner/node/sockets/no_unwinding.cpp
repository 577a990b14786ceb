// The linked-in libstdc++ brings an unwinder, whose _dl_find_object would keep this library from
// loading before glibc 2.35. Nothing here catches or cleans up, so it need find no frame: a throw
// from inside libstdc++ ends the process, and a cancelled thread is unwound by the machine's own.

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker's name.
extern "C" int __wrap__dl_find_object(void* /*address*/, void* /*result*/) { return -1; }
