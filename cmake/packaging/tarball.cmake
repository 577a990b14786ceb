# Makes the installed files run on a machine that has only glibc and libstdc++, with the notices
# that the added files call for. finish.cmake includes this.

# libstdc++ stays the machine's: NCCL and the driver may need a newer one than ours.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|cuda|nvidia-ml|dl|m|pthread|rt|gcc_s|stdc\\+\\+))\\.so")

# A sandbox node is given libexec alone, under another name, so the libraries go in there.
file(MAKE_DIRECTORY ${own}/libexec/lib)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${own}/libexec/lib/${name})
endforeach()
set(charts /usr/share/javascript/chart.js/chart.min.js)
file(COPY_FILE ${charts} ${own}/chart.min.js)

# RPATH, unlike RUNPATH, holds for the libraries' own needs, so that they can be left unmodified.
# It also comes before LD_LIBRARY_PATH, which on a cluster may hold anything.
run(patchelf --force-rpath --set-rpath $ORIGIN/libexec/lib ${own}/rankdrill)
foreach(helper IN LISTS helpers)
  if(helper MATCHES "/(train|node-test)$")  # No other may find the virtual driver.
    run(patchelf --force-rpath --set-rpath $ORIGIN/lib:$ORIGIN/virtual-gpu ${helper})
  elseif(NOT helper MATCHES "\\.so[.0-9]*$")  # Those are loaded into others' programs, and need none.
    run(patchelf --force-rpath --set-rpath $ORIGIN/lib ${helper})
  endif()
endforeach()

# dpkg may know a file in /usr/lib as being in /lib.
function(package_that_holds file)
  file(REAL_PATH ${file} real)
  string(REGEX REPLACE "^/usr" "" unmerged ${real})
  execute_process(COMMAND dpkg-query --search ${real} ${unmerged} OUTPUT_VARIABLE found ERROR_QUIET)
  if(NOT found MATCHES "(^|\n)([a-z0-9.+-]+)(:amd64)?: /")
    message(FATAL_ERROR "No package holds ${file}, so its licence is not known.")
  endif()
  set(package ${CMAKE_MATCH_2} PARENT_SCOPE)
endfunction()

set(notices ${doc}/third-party)
file(MAKE_DIRECTORY ${notices})
function(add_notice package what)
  file(COPY_FILE /usr/share/doc/${package}/copyright ${notices}/${package}.copyright)
  run(dpkg-query --show "--showformat=\${source:Package}=\${source:Version}" ${package})
  set(rows "${rows}| ${what} | `${package}.copyright` | `${output}` |\n" PARENT_SCOPE)
endfunction()
foreach(file IN LISTS libraries charts)
  package_that_holds(${file})
  cmake_path(GET file FILENAME name)
  add_notice(${package} "`${name}`")
endforeach()
foreach(header CLI/CLI.hpp boost/version.hpp nlohmann/json.hpp)
  package_that_holds(/usr/include/${header})
  add_notice(${package} "`${header}` and its library, compiled in")
endforeach()
file(COPY /usr/share/common-licenses DESTINATION ${notices})

# Usage: newest_version(GLIBC)    The newest of that library's symbol versions that a file needs.
function(newest_version library)
  run(objdump --private-headers ${own}/rankdrill ${helpers} ${libraries})
  string(REGEX MATCHALL " ${library}_[0-9.]+" versions "${output}")
  list(SORT versions COMPARE NATURAL ORDER DESCENDING)
  list(GET versions 0 newest)
  string(REGEX REPLACE ".*_" "" newest ${newest})
  set(${library} ${newest} PARENT_SCOPE)
endfunction()
newest_version(GLIBC)
newest_version(GLIBCXX)
cmake_host_system_information(RESULT distribution QUERY DISTRIB_PRETTY_NAME)
configure_file(${CMAKE_CURRENT_LIST_DIR}/tarball-readme.md.in ${prefix}/README.md @ONLY)
message(STATUS "The tarball needs glibc ${GLIBC}, and a libstdc++ with GLIBCXX_${GLIBCXX}")
