# Which targets device-link which. Relocatable code passes from a target to its users, until one of
# them links it. These properties of a target hold the result:
#
#   _SPILLWAY_LINKER       it would device-link any relocatable code that reached it
#   _SPILLWAY_DEVICE_LINK  it has a device link
#   _SPILLWAY_OWN_LINK     its ordinary link does that too, as nvcc_wrapper's does
#   _SPILLWAY_PASSES_TO    the users through which its relocatable code reaches a link
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/graph.cmake")

function(_spillway_mark_linkers targets)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    get_property(resolves TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS)
    if(resolves AND NOT type STREQUAL "OBJECT_LIBRARY")
      set_property(TARGET ${target} PROPERTY _SPILLWAY_LINKER ON)
      set_property(TARGET ${target} PROPERTY _SPILLWAY_DEVICE_LINK ON)
    elseif("${resolves}" STREQUAL "" AND type MATCHES "EXECUTABLE|SHARED|MODULE")
      set_property(TARGET ${target} PROPERTY _SPILLWAY_LINKER ON)
    endif()
  endforeach()
endfunction()

# Sets `out` to the targets that link the code of the `relocatable` ones, and notes the ways there.
function(_spillway_trace_relocatable_code out relocatable)
  _spillway_reach(holders "${relocatable}" _SPILLWAY_USERS _SPILLWAY_LINKER)
  set(linkers "")
  foreach(holder IN LISTS holders)
    get_property(is_linker TARGET ${holder} PROPERTY _SPILLWAY_LINKER)
    if(is_linker)
      list(APPEND linkers ${holder})
    else()
      get_property(users TARGET ${holder} PROPERTY _SPILLWAY_USERS)
      set_property(TARGET ${users} APPEND PROPERTY _SPILLWAY_TAKES_FROM ${holder})
    endif()
  endforeach()
  _spillway_reach(on_the_way "${linkers}" _SPILLWAY_TAKES_FROM "")
  foreach(target IN LISTS on_the_way)
    get_property(givers TARGET ${target} PROPERTY _SPILLWAY_TAKES_FROM)
    set_property(TARGET ${givers} APPEND PROPERTY _SPILLWAY_PASSES_TO ${target})
    set_property(TARGET ${givers} APPEND PROPERTY _SPILLWAY_JOINED ${target})
    set_property(TARGET ${target} APPEND PROPERTY _SPILLWAY_JOINED ${givers})
  endforeach()
  set(${out} "${linkers}" PARENT_SCOPE)
endfunction()

# A device link needs the same architectures as its objects, and gives their final figures. So the
# targets that links join are bound to each other, through one of them.
function(_spillway_find_device_links project cuda_targets)
  _spillway_mark_linkers("${project}")
  set(rdc "-rdc[= ;]true|--relocatable-device-code[= ;]true")
  _spillway_mark_option("${project}" _SPILLWAY_RDC_FLAG "${rdc}|-dc|-fgpu-rdc")
  _spillway_having(in_cxx "${cuda_targets}" _SPILLWAY_CUDA_IN_CXX)
  _spillway_having(in_cxx "${in_cxx}" _SPILLWAY_LINKER)
  foreach(target IN LISTS in_cxx)
    _spillway_variable_at(by_kokkos ${target} Kokkos_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE)
    _spillway_variable_at(flags ${target} CMAKE_CXX_FLAGS)
    if(by_kokkos OR flags MATCHES "${rdc}")
      set_property(TARGET ${target} PROPERTY _SPILLWAY_OWN_LINK ON)
    endif()
  endforeach()
  _spillway_having(by_property "${cuda_targets}" CUDA_SEPARABLE_COMPILATION)
  _spillway_having(by_flag "${cuda_targets}" _SPILLWAY_RDC_FLAG)
  set(relocatable ${by_property} ${by_flag})
  _spillway_trace_relocatable_code(linkers "${relocatable}")
  set_property(TARGET ${linkers} PROPERTY _SPILLWAY_DEVICE_LINK ON)
  set_property(TARGET ${linkers} ${relocatable} PROPERTY _SPILLWAY_UNBOUND ON)
  foreach(linker IN LISTS linkers)
    get_property(is_unbound TARGET ${linker} PROPERTY _SPILLWAY_UNBOUND)
    if(is_unbound)
      _spillway_reach(joined ${linker} _SPILLWAY_JOINED "")
      _spillway_having(joined "${joined}" _SPILLWAY_UNBOUND)
      set_property(TARGET ${joined} PROPERTY _SPILLWAY_UNBOUND OFF)
      set_property(TARGET ${joined} APPEND PROPERTY _SPILLWAY_BOUND ${linker})
      set_property(TARGET ${linker} APPEND PROPERTY _SPILLWAY_BOUND ${joined})
    endif()
  endforeach()
endfunction()

# Sets `out` to the targets whose device links hold the code of `targets`.
function(_spillway_device_linkers out targets)
  _spillway_reach(holders "${targets}" _SPILLWAY_PASSES_TO "")
  _spillway_having(linkers "${holders}" _SPILLWAY_DEVICE_LINK)
  set(${out} "${linkers}" PARENT_SCOPE)
endfunction()

# Sets `out` to the files that the target's device link makes, each with a record: nvcc's object, or
# for clang a cubin for each architecture.
function(_spillway_device_link_outputs out target)
  get_property(folder TARGET ${target} PROPERTY BINARY_DIR)
  _spillway_variable_at(compiler ${target} CMAKE_CUDA_COMPILER_ID)
  set(files cmake_device_link.o)
  if(compiler STREQUAL "Clang")
    get_property(files TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
    list(TRANSFORM files REPLACE "^([^-]*).*" "sm_\\1.cubin")
  elseif(CMAKE_GENERATOR MATCHES "Ninja" AND CMAKE_VERSION VERSION_LESS 4.1)
    set(folder "${CMAKE_BINARY_DIR}") # even for the target of a subfolder
  endif()
  _spillway_if_multi_config(config "/$<CONFIG>")
  string(APPEND folder "/CMakeFiles/${target}.dir${config}")
  if(CMAKE_INTERMEDIATE_DIR_STRATEGY STREQUAL "SHORT" AND CMAKE_VERSION VERSION_GREATER_EQUAL 4.2)
    set(folder "$<TARGET_INTERMEDIATE_DIR:${target}>")
  endif()
  list(TRANSFORM files PREPEND "${folder}/")
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

# For clang, CMake runs nvlink itself, with no place for a launcher. It reads this variable as it
# writes the rule, in the target's folder.
function(_spillway_on_nvlink variable access nvlink)
  get_directory_property(rule _SPILLWAY_NVLINK_LAUNCHER)
  if(access STREQUAL "READ_ACCESS" AND rule)
    set_directory_properties(PROPERTIES _SPILLWAY_NVLINK_LAUNCHER "")
    set(${variable} "${rule} ${nvlink}" PARENT_SCOPE)
  endif()
endfunction()

# Makes Ninja link again if a link's record is lost. A link has no dependency file of its own, so
# it depends on a stamp that has one. The stamp stays as it is if CMake makes no such link.
function(_spillway_track_device_links linkers)
  set(stamps "")
  foreach(target IN LISTS linkers)
    _spillway_device_link_outputs(outputs ${target})
    set(stamp "${CMAKE_BINARY_DIR}/CMakeFiles/spillway/${target}-$<CONFIG>")
    list(JOIN outputs ".spillway\t" records)
    list(POP_FRONT outputs object)
    string(REGEX REPLACE "[ #]" "\\\\\\0" rule "${stamp}:\t${records}.spillway\n")
    file(GENERATE OUTPUT "${stamp}.d" CONTENT "${rule}")
    add_custom_command(
      OUTPUT "${stamp}"
      COMMAND test -e "${stamp}" -a ! -e "${object}" || touch "${stamp}"
      DEPFILE "${stamp}.d"
      COMMENT "Checking the record of ${target}'s device link"
      VERBATIM
    )
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${stamp}")
    list(APPEND stamps "${stamp}")
  endforeach()
  # CMake writes only the commands that some target has.
  add_custom_target(spillway-track DEPENDS ${stamps})
endfunction()
