# The .deb and the tarball, which tools/package makes. Each starts as what `cmake --install` writes,
# and packaging/finish.cmake adapts that.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME rankdrill-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_CONTACT "The rankdrill maintainers <maintainers@rankdrill.invalid>"
    CACHE STRING "The Maintainer field of the .deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/packaging/finish.cmake)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"rankdrill starts a real multi-node NCCL training job and breaks it on purpose.
You find the cause from the logs and pick a fix. It runs your fix, and then
explains what it broke. It needs no GPU and no root.
Drills play in a terminal or, alone or for a team, in a browser.

NCCL is not included. One that came with a CUDA Toolkit, conda or PyTorch is
used, or else 'rankdrill get-nccl' fetches NVIDIA's wheel. After
'rankdrill get-pytorch', your own PyTorch scripts run on the virtual GPU too.")
file(STRINGS tools/lib/packages.sh run_packages REGEX "^ *run_packages=")
string(REGEX REPLACE ".*\\((.*)\\)" "\\1" run_packages "${run_packages}")
string(REPLACE " " ", " CPACK_DEBIAN_PACKAGE_DEPENDS "${run_packages}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-pip, python3-venv, g++")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "munge, slurm-client, slurmctld, slurmd")

include(CPack)
