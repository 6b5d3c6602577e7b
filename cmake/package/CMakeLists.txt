# Installation and CPack. The component `tool` is the executable, the CMake package and the manual;
# `conv1d` is the library. Every path is relative, so the whole can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tool)
set(data "${CMAKE_INSTALL_DATADIR}")
set(package "${data}/cmake/Spillway")
set(manual "${data}/doc/spillway")

string(REGEX MATCH "^[0-9]+" cuda_major "${CMAKE_CUDA_COMPILER_VERSION}")
configure_package_config_file(
  SpillwayConfig.cmake.in
  SpillwayConfig.cmake
  INSTALL_DESTINATION "${package}"
  PATH_VARS CMAKE_INSTALL_BINDIR
  NO_SET_AND_CHECK_MACRO
  NO_CHECK_REQUIRED_COMPONENTS_MACRO
)
write_basic_package_version_file(
  SpillwayConfigVersion.cmake
  COMPATIBILITY SameMinorVersion
  ARCH_INDEPENDENT
)
install(
  FILES
    "${CMAKE_CURRENT_BINARY_DIR}/SpillwayConfig.cmake"
    "${CMAKE_CURRENT_BINARY_DIR}/SpillwayConfigVersion.cmake"
  DESTINATION "${package}"
)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/cmake/" DESTINATION "${package}" PATTERN package EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION "${manual}")
file(GLOB texts "${PROJECT_SOURCE_DIR}/*.md" "${PROJECT_SOURCE_DIR}/LICENSE")
install(FILES ${texts} DESTINATION "${manual}")

# Installs as `path` what `spillway help` prints with the option that follows.
function(install_help path option)
  set(made "${CMAKE_CURRENT_BINARY_DIR}/${path}")
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  add_custom_command(
    OUTPUT "${made}"
    COMMAND spillway help ${option} -o "${made}"
    DEPENDS spillway
    VERBATIM
  )
  target_sources(spillway-help PRIVATE "${made}")
  install(FILES "${made}" DESTINATION "${data}/${folder}")
endfunction()

if(SPILLWAY_BUILD_TOOL)
  install(TARGETS spillway)
  add_custom_command(
    OUTPUT third-party/sources.tsv
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/notices" "$<TARGET_FILE:spillway>.map" third-party
    DEPENDS spillway notices third-party.md
    VERBATIM
  )
  target_link_options(spillway PRIVATE "LINKER:-Map=$<TARGET_FILE_DIR:spillway>/spillway.map")
  add_custom_target(spillway-help ALL DEPENDS third-party/sources.tsv)
  install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/third-party" DESTINATION "${manual}")
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    install_help(man/man1/spillway.1 --man)
    install_help(bash-completion/completions/spillway --completions=bash)
    install_help(zsh/vendor-completions/_spillway --completions=zsh)
    install_help(fish/vendor_completions.d/spillway.fish --completions=fish)
  endif()
endif()
if(SPILLWAY_CHECK_COVERAGE)
  _spillway_find_tool(tool "${SPILLWAY_EXECUTABLE}")
  if(NOT tool OR NOT SPILLWAY_BUILD_KERNELS)
    message(FATAL_ERROR "SPILLWAY_CHECK_COVERAGE needs the kernels, and a tool that runs here.")
  endif()
  get_property(options TARGET conv1d PROPERTY SOURCES)
  list(FILTER options INCLUDE REGEX "hopper/gemm_[^/]*\\.cu$")
  list(TRANSFORM options REPLACE "^.*/(.*)" "--only-on=9.0=in:*\\1*")
  list(APPEND options --gpu all)
  # An older toolkit has only PTX for the newest GPUs.
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND options --no-jit)
  endif()
  add_custom_target(
    spillway-covers
    ALL
    COMMAND "${tool}" covers $<TARGET_FILE:conv1d> ${options}
    USES_TERMINAL
    VERBATIM
  )
endif()
if(SPILLWAY_BUILD_KERNELS)
  # nvcc's host code needs the C++ runtime, which a C project does not link by itself.
  target_link_libraries(conv1d INTERFACE $<INSTALL_INTERFACE:stdc++>)
  install(
    EXPORT SpillwayConv1dTargets
    NAMESPACE Spillway::
    DESTINATION "${package}"
    COMPONENT conv1d
  )
endif()

set(CPACK_PACKAGE_NAME spillway)
set(CPACK_PACKAGE_VENDOR "The Spillway project")
set(CPACK_PACKAGE_CONTACT "The Spillway project")
set(
  CPACK_PACKAGE_DESCRIPTION
  "Chooses GPU architectures in CMake, reports each kernel's registers,
spills and occupancy, and fails a change that makes one worse."
)
set(CPACK_PACKAGE_FILE_NAME "spillway-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR DEB)
# Only a .deb can name the libraries that a dynamic tool needs.
if(SPILLWAY_STATIC)
  list(APPEND CPACK_GENERATOR TGZ)
else()
  set(CPACK_DEBIAN_TOOL_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_TOOL_PACKAGE_NAME spillway)
set(CPACK_DEBIAN_TOOL_PACKAGE_SUGGESTS "cmake (>= 3.25), ninja-build")
set(CPACK_DEBIAN_CONV1D_PACKAGE_NAME libspillway-conv1d-dev)
set(CPACK_DEBIAN_CONV1D_PACKAGE_DEPENDS "spillway (= ${PROJECT_VERSION})")
set(
  CPACK_DEBIAN_CONV1D_DESCRIPTION
  "One-dimensional convolution for CUDA: the library and its header."
)
include(CPack)
