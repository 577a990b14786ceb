add_helper_program(init init.cpp)
add_library(node processes.cpp)
expose_headers(node ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(node PUBLIC faults)
# The tools of a node with virtual GPUs. They time a GPU's load with NVML's own code.
file(GLOB gpu_tool_sources CONFIGURE_DEPENDS admin/*.cpp nvidia_smi/*.cpp)
add_library(gpu_tools ${gpu_tool_sources} ${PROJECT_SOURCE_DIR}/sim/hardware/nvml/load.cpp)
target_link_libraries(gpu_tools PUBLIC node)
target_compile_options(gpu_tools PRIVATE $<$<CONFIG:Release>:-O1>)  # They only print.
add_helper_program(node-tool main.cpp model_hub.cpp network_tools.cpp rank_tools.cpp strays.cpp
                             tools.cpp)
target_link_libraries(node-tool PRIVATE gpu_tools)
file(GLOB_RECURSE node_test_sources CONFIGURE_DEPENDS node_tests/*.cpp)
add_helper_program(node-test ${node_test_sources})
target_link_libraries(node-test PRIVATE gpu_tools virtual_device nlohmann_json::nlohmann_json)
target_compile_options(node-test PRIVATE $<$<CONFIG:Release>:-O1>)  # The GPU and NCCL do its work.
set_target_properties(node-test PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                                           INSTALL_RPATH $ORIGIN/virtual-gpu)
file(GLOB agent_sources CONFIGURE_DEPENDS agent/*.cpp)
add_helper_program(node-agent ${agent_sources})
target_link_libraries(node-agent PRIVATE node util)
target_compile_options(node-agent PRIVATE $<$<CONFIG:Release>:-O1>)  # It only passes bytes on.
target_compile_definitions(node-agent PRIVATE RANKDRILL_VERSION="${PROJECT_VERSION}")

# Preloaded into any program at all, so it must not bring in a libstdc++ of another age.
file(GLOB socket_sources CONFIGURE_DEPENDS sockets/*.cpp)
add_library(node-sockets MODULE ${socket_sources})
target_include_directories(node-sockets PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(node-sockets PRIVATE -U_FORTIFY_SOURCE -fno-exceptions)
target_link_libraries(node-sockets PRIVATE ${CMAKE_DL_LIBS})
target_link_options(node-sockets PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections
                    LINKER:--wrap=_dl_find_object
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/sockets/exports.map)
set_target_properties(node-sockets PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${RANKDRILL_LIBEXEC})

# The fork server is Python, but for what a signal handler runs.
add_library(hold-process MODULE fork_server/hold.cpp)
set_target_properties(hold-process PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${RANKDRILL_LIBEXEC})
file(GLOB server_sources CONFIGURE_DEPENDS fork_server/*.py)
set(server ${RANKDRILL_LIBEXEC}/fork_server)
add_custom_command(OUTPUT ${server}/main.py DEPENDS ${server_sources}
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${server}
                   COMMAND ${CMAKE_COMMAND} -E copy ${server_sources} ${server})
add_custom_target(fork-server ALL DEPENDS ${server}/main.py hold-process)
install(TARGETS hold-process DESTINATION ${RANKDRILL_INSTALL_DIR}/libexec)
install(FILES ${server_sources} DESTINATION ${RANKDRILL_INSTALL_DIR}/libexec/fork_server)
