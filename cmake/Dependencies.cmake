# System libraries. tools/lib/packages.sh names the Debian package of each.
find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED CONFIG)
find_package(nlohmann_json 3.11 REQUIRED CONFIG)
find_package(tomlplusplus REQUIRED CONFIG)

find_package(PkgConfig REQUIRED)
foreach(library libedit libhs libmnl libutf8proc re2 sqlite3 zlib)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
# Only their headers are used: the virtual adapter takes their place.
pkg_check_modules(libibumad REQUIRED libibumad)
pkg_check_modules(libibverbs REQUIRED libibverbs)
