add_helper_program(init cluster/sandbox/init.cpp)

add_library(cluster
  cluster/base_cache.cpp cluster/trace_file.cpp
  cluster/child.cpp cluster/command_pool.cpp cluster/interrupt.cpp cluster/job_state.cpp
  cluster/launcher.cpp cluster/launcher_log.cpp cluster/log_capture.cpp cluster/nccl_search.cpp
  cluster/platform.cpp cluster/process.cpp cluster/rank_command.cpp cluster/snapshot.cpp
  cluster/sandbox/firewall.cpp cluster/sandbox/netlink.cpp cluster/sandbox/node_root.cpp
  cluster/sandbox/sandbox.cpp)
target_link_libraries(cluster PUBLIC faults
                      PRIVATE nlohmann_json::nlohmann_json PkgConfig::libmnl PkgConfig::libnftables)
target_compile_definitions(cluster PRIVATE RANKDRILL_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
add_dependencies(cluster init train)
if(RANKDRILL_HAS_CUDA)
  add_dependencies(cluster train-gpu)
endif()

add_library(drill
  drill/causes.cpp drill/drill.cpp drill/evidence.cpp drill/findings.cpp drill/plan.cpp
  drill/plan_reader.cpp drill/run_folder.cpp drill/scenario.cpp drill/selection.cpp
  drill/toml_reader.cpp drill/trial.cpp drill/verification.cpp drill/lessons.cpp drill/measures.cpp)
target_link_libraries(drill PUBLIC cluster PkgConfig::re2 nlohmann_json::nlohmann_json
                            PRIVATE tomlplusplus::tomlplusplus)

add_library(cli
  cli/commands.cpp cli/doctor_command.cpp cli/explorer.cpp cli/job_view.cpp cli/play.cpp
  cli/plot.cpp cli/prompt.cpp cli/request.cpp cli/reveal.cpp cli/screen.cpp cli/tuning_view.cpp
  cli/verify_command.cpp)
target_link_libraries(cli PUBLIC drill PRIVATE CLI11::CLI11 PkgConfig::libedit)
target_compile_definitions(cli PRIVATE RANKDRILL_VERSION="${PROJECT_VERSION}")

add_executable(rankdrill cli/main.cpp)
target_link_libraries(rankdrill PRIVATE cli)
set_target_properties(rankdrill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
