if(NOT TARGET conv1d)
  return()
endif()
find_package(CUDAToolkit REQUIRED)
find_package(Threads REQUIRED)

add_library(conv1d_testing STATIC reference.c shapes.c trial.c)
target_include_directories(conv1d_testing PUBLIC ../../kernels)
target_link_libraries(conv1d_testing PUBLIC conv1d CUDA::cudart_static Threads::Threads m)

foreach(
  name
  IN
  ITEMS arguments dispatch reference edges random chain
)
  add_executable(conv1d_test_${name} test_${name}.c)
  target_link_libraries(conv1d_test_${name} PRIVATE conv1d_testing)
endforeach()

foreach(name IN ITEMS arguments dispatch reference)
  add_test(NAME conv1d.${name} COMMAND conv1d_test_${name})
endforeach()

function(add_gpu_test name)
  add_test(NAME gpu.${name} COMMAND ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endfunction()

foreach(
  family
  IN
  ITEMS
    general
    gather
    gather_transposed
    depthwise_ncl
    depthwise_nlc
    depthwise_staged
    gemm
    gemm_fp32
    gemm_wgmma
    gemm_im2col
)
  add_gpu_test(${family} conv1d_test_random ${family})
endforeach()
foreach(kind IN ITEMS small far threads huge)
  add_gpu_test(${kind} conv1d_test_edges ${kind})
endforeach()
add_gpu_test(chain conv1d_test_chain)
