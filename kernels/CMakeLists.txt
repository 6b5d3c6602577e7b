include(GNUInstallDirs)
find_package(CUDAToolkit REQUIRED)

add_library(
  conv1d
  conv1d.c
  dispatch.c
  convolution.c
  hopper/im2col_memory.c
  hopper/tile_choice.c
  depthwise/depthwise_ncl.cu
  depthwise/depthwise_nlc.cu
  depthwise/depthwise_staged.cu
  direct/gather.cu
  direct/gather_transposed.cu
  direct/general.cu
  gemm/gemm_fp32.cu
  gemm/gemm_pack.cu
  gemm/gemm_tiling.cu
  gemm/gemm_portable.cu
  launch.cu
)
add_library(Spillway::conv1d ALIAS conv1d)
target_sources(conv1d PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/conv1d.h)
target_include_directories(conv1d PRIVATE "${SPILLWAY_GENERATED_DIR}")
# CUDA 12.8 and 12.9 warn of their own older architectures, which ALL asks for.
target_compile_options(conv1d PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)
target_compile_options(
  conv1d
  PRIVATE "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;$<$<BOOL:${SPILLWAY_WERROR}>:-Werror>>"
)
target_link_libraries(conv1d PRIVATE CUDA::cudart_static)
set_target_properties(
  conv1d
  PROPERTIES C_STANDARD 17 CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON POSITION_INDEPENDENT_CODE ON
)
# CUDA 12.0 serialises wgmma here, and 12.0 to 12.2 spill. Hopper then runs the portable kernel.
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.4)
  set(hopper_sources hopper/gemm_im2col.cu hopper/gemm_wgmma.cu hopper/tensor_map.cu)
  target_sources(conv1d PRIVATE ${hopper_sources})
  spillway_source_architectures(${hopper_sources} ARCHITECTURES 90a DEFINE CONV1D_HAVE_WGMMA)
endif()
spillway_enable(conv1d)

install(
  TARGETS conv1d
  EXPORT SpillwayConv1dTargets
  ARCHIVE COMPONENT conv1d
  LIBRARY COMPONENT conv1d
  FILE_SET HEADERS COMPONENT conv1d
)
