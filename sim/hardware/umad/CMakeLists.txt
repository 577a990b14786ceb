# The tools of infiniband-diags have this preloaded, in front of the real libibumad.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_driver_library(virtual_umad virtual-umad exports.map ${sources})
target_include_directories(virtual_umad SYSTEM PRIVATE ${libibumad_INCLUDE_DIRS})
