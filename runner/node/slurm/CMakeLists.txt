add_helper_program(job-monitor main.cpp offer.cpp task.cpp task_proxy.cpp)
target_link_libraries(job-monitor PRIVATE node)
target_compile_options(job-monitor PRIVATE $<$<CONFIG:Release>:-O1>)  # It only passes bytes on.

add_library(slurm-daemons MODULE daemons.cpp)
set_target_properties(slurm-daemons PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${RANKDRILL_LIBEXEC})
install(TARGETS slurm-daemons DESTINATION ${RANKDRILL_INSTALL_DIR}/libexec)
