# Puts text files into a library, as a std::map from each file's name to its text.
# Usage: embed_files(TARGET HEADER FUNCTION FILE...)    HEADER declares rankdrill::FUNCTION().
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_files target header function)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
    add_custom_command(OUTPUT ${source} DEPENDS ${ARGN} ${script} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -Dsource=${source} -Dheader=${header}
                               -Dfunction=${function} "-Dfiles=${ARGN}" -P ${script})
    target_sources(${target} PRIVATE ${source})
    # An edit of a text then costs one small compilation.
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

set(code "#include \"${header}\"\n\nnamespace rankdrill {\n\nTextFiles ${function}() {\n  return {\n")
foreach(path ${files})
  file(READ ${path} text)
  cmake_path(GET path FILENAME name)
  string(APPEND code "{\"${name}\", R\"text(${text})text\"},\n")
endforeach()
file(WRITE ${source} "${code}  };\n}\n\n}  // namespace rankdrill\n")
