# What `cmake --install` writes. No file names the prefix, so it can be moved afterwards.
set(own ${RANKDRILL_INSTALL_DIR})
install(TARGETS rankdrill DESTINATION ${own})
install(TARGETS node-sockets DESTINATION ${own}/libexec)
install(DIRECTORY causes scenarios signatures runner/web/page DESTINATION ${own}
        PATTERN types EXCLUDE PATTERN tsconfig.json EXCLUDE PATTERN .eslintrc.json EXCLUDE)
install(FILES runner/import/vocabulary.toml DESTINATION ${own})
install(DIRECTORY tools/wheels DESTINATION ${own} FILES_MATCHING PATTERN "nccl-*.txt"
        PATTERN "pytorch-*.txt" PATTERN "extra-*.txt")
install(FILES ${base_models} DESTINATION ${own}/models)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/install)
file(CREATE_LINK ../${own}/rankdrill ${PROJECT_BINARY_DIR}/install/rankdrill SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/install/rankdrill DESTINATION bin)

install(FILES ${PROJECT_BINARY_DIR}/rankdrill.1 DESTINATION share/man/man1)
install(FILES runner/cli/completion/bash.sh DESTINATION share/bash-completion/completions
        RENAME rankdrill)
install(FILES runner/cli/completion/_rankdrill DESTINATION share/zsh/site-functions)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/rankdrill)
install(DIRECTORY docs examples DESTINATION share/doc/rankdrill PATTERN __pycache__ EXCLUDE)
