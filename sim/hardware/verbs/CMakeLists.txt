# NCCL opens this as libibverbs. A tool has it preloaded, in front of the real library, which stays
# for the sake of the private symbols that libmlx5 and librdmacm bind.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_driver_library(virtual_verbs virtual-verbs exports.map ${sources})
set_source_files_properties(absent.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(virtual_verbs SYSTEM PRIVATE ${libibverbs_INCLUDE_DIRS})
target_link_options(virtual_verbs PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
