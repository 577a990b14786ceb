add_subdirectory(node)
add_subdirectory(node/slurm)

# What follows mostly waits for other processes. So it is optimised for size, which builds
# sooner than for speed and takes less memory.
add_compile_options($<$<CONFIG:Release>:-Os>)

# A folder includes only what it links. docs/architecture.md has the diagram.
add_folder(files PUBLIC base unicode PRIVATE tomlplusplus::tomlplusplus)
add_folder(process PUBLIC files Boost::headers)

add_folder(causes PUBLIC files PRIVATE PkgConfig::sqlite3 tomlplusplus::tomlplusplus)
add_folder(triage PUBLIC causes process PkgConfig::re2 nlohmann_json::nlohmann_json
                  PRIVATE PkgConfig::libhs PkgConfig::zlib tomlplusplus::tomlplusplus)
target_compile_options(triage PRIVATE $<$<CONFIG:Release>:-O3>)  # This one reads gigabytes.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/signatures ${PROJECT_BINARY_DIR}/signatures SYMBOLIC)

add_folder(machine PUBLIC process PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
target_compile_definitions(machine PRIVATE RANKDRILL_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")

add_folder(secrets PUBLIC files PRIVATE PkgConfig::re2)

add_folder(cluster PUBLIC node process secrets PRIVATE PkgConfig::libmnl PkgConfig::re2)
add_folder(hardware PUBLIC cluster machine)
add_folder(launcher PUBLIC cluster PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
add_folder(workload PUBLIC hardware launcher PRIVATE PkgConfig::re2)
file(GLOB job_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sim/pytorch/*.py)
embed_files(workload runner/workload/pytorch/job_files.h pytorch_job_files ${job_files})
file(GLOB framework_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sim/frameworks/*.*)
embed_files(workload runner/workload/pytorch/job_files.h framework_job_files ${framework_files})
file(GLOB patches CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/faults/*/*.patch)
embed_files(workload runner/workload/pytorch/job_files.h pytorch_job_patches ${patches})
add_folder(platform PUBLIC workload nlohmann_json::nlohmann_json PRIVATE PkgConfig::re2)

add_folder(catalogue PUBLIC platform triage PRIVATE tomlplusplus::tomlplusplus)
add_folder(evidence PUBLIC catalogue)
add_folder(run PUBLIC evidence)
add_folder(attempt PUBLIC run)
add_folder(verify PUBLIC run)

add_folder(import PUBLIC run PRIVATE tomlplusplus::tomlplusplus)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/import/vocabulary.toml
     ${PROJECT_BINARY_DIR}/vocabulary.toml SYMBOLIC)

add_folder(record PUBLIC attempt PRIVATE PkgConfig::sqlite3)

add_folder(room PUBLIC import record)
add_folder(web PUBLIC room)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/web/page ${PROJECT_BINARY_DIR}/page SYMBOLIC)

add_folder(screen PUBLIC attempt import verify PRIVATE PkgConfig::libedit)
add_folder(terminal PUBLIC record screen)

add_folder(cli PUBLIC terminal web PRIVATE CLI11::CLI11)
target_compile_definitions(cli PRIVATE RANKDRILL_VERSION="${PROJECT_VERSION}")

add_executable(rankdrill cli/main.cpp)
target_link_libraries(rankdrill PRIVATE cli)
add_dependencies(rankdrill fork-server init node-agent node-sockets node-tool train virtual_torch)
add_dependencies(rankdrill job-monitor node-test slurm-daemons)
if(RANKDRILL_HAS_CUDA)
  add_dependencies(rankdrill train-gpu)
endif()
set_target_properties(rankdrill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(TARGET rankdrill POST_BUILD VERBATIM BYPRODUCTS ${PROJECT_BINARY_DIR}/rankdrill.1
                   COMMAND rankdrill --man-page > ${PROJECT_BINARY_DIR}/rankdrill.1)
