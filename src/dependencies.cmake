# The libraries that the tool is built on, as the target spillway_dependencies.
add_library(spillway_dependencies INTERFACE)

set(
  modules
  yaml-0.1
  jansson
  libzstd
  liblz4
  zlib
  libarchive
  libxxhash
  hiredis
)
find_package(PkgConfig QUIET)
pkg_check_modules(SPILLWAY_LIBS QUIET ${modules})
find_library(SPILLWAY_IBERTY iberty)
if(NOT SPILLWAY_LIBS_FOUND OR NOT SPILLWAY_IBERTY)
  list(JOIN modules ", " names)
  message(
    FATAL_ERROR
    "The spillway tool needs libiberty, pkg-config and these modules: ${names}. "
    "Install them (ci/setup does, on Debian and Ubuntu), or set SPILLWAY_EXECUTABLE to a tool already built. "
    "A release's wheel, .deb or tarball needs none of them."
  )
endif()

find_package(Threads REQUIRED)
target_include_directories(spillway_dependencies SYSTEM INTERFACE ${SPILLWAY_LIBS_INCLUDE_DIRS})
target_link_libraries(spillway_dependencies INTERFACE "${SPILLWAY_IBERTY}" Threads::Threads)
if(SPILLWAY_STATIC)
  target_link_libraries(spillway_dependencies INTERFACE ${SPILLWAY_LIBS_STATIC_LDFLAGS})
else()
  target_link_libraries(spillway_dependencies INTERFACE ${SPILLWAY_LIBS_LINK_LIBRARIES})
  # The launcher starts once per compile, so it loads no library that it does not need.
  target_link_options(spillway_dependencies INTERFACE LINKER:--as-needed)
endif()
