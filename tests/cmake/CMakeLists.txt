# Cases in the format of tests/cases. Each is a user's project, which finds an installed Spillway.
# They run the cmake and the nvcc on PATH, so that one build can be tested under several.
set(prefix "${SPILLWAY_TEST_PREFIX}")
add_test(
  NAME cmake/install
  COMMAND
    "${CMAKE_CURRENT_SOURCE_DIR}/bin/install-and-move" "${PROJECT_BINARY_DIR}" $<CONFIG> "${prefix}"
)
set_tests_properties(cmake/install PROPERTIES FIXTURES_SETUP installed LABELS cmake)

add_library(fake_driver SHARED fake_driver.c)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_executable(tool_rules tool_rules.c)
target_link_libraries(tool_rules PRIVATE spillway_core)

set(
  environment
  "PATH=path_list_prepend:$<TARGET_FILE_DIR:tool_rules>"
  "PATH=path_list_prepend:${CMAKE_CURRENT_SOURCE_DIR}/bin"
  "CMAKE_PREFIX_PATH=set:${prefix}"
  "CMAKE_GENERATOR=set:Ninja"
  "CMAKE_EXPORT_COMPILE_COMMANDS=set:ON"
  "LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:fake_driver>"
  "BUILD_DIR=set:${PROJECT_BINARY_DIR}"
)
foreach(
  name
  IN
  ITEMS CUDAARCHS CUDACXX CUDAFLAGS CUDA_VISIBLE_DEVICES CMAKE_CUDA_COMPILER_LAUNCHER
)
  list(APPEND environment "${name}=unset:")
endforeach()

_spillway_cases(*.case FIXTURES_REQUIRED installed LABELS cmake ENVIRONMENT_MODIFICATION "${environment}")
set_tests_properties(cmake/kokkos_real PROPERTIES TIMEOUT 1800)
