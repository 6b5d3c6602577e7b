// Every kernel's tile and launch bounds.
#pragma once

#include "compiled_architecture.h"

namespace conv1d {

struct Tuning {
    int threads;
    int registers; // per thread: enough not to spill on any architecture
    int channels;  // of a block's output tile; 0 where the shape decides
    int positions;
};

// A row's registers and the architecture's limits give its launch bounds.
namespace tuning {
// clang-format off
//                                 threads  registers  channels  positions
constexpr Tuning general          {    256,        64,        0,         0};
constexpr Tuning gather           {    256,        64,        0,         8};
constexpr Tuning ncl_4_taps       {    256,        48,        0,         0};
constexpr Tuning ncl              {    256,        64,        0,         0};
constexpr Tuning ncl_strided      {    256,        80,        0,         0};
constexpr Tuning nlc_4_taps       {    128,        96,        0,         8};
constexpr Tuning nlc              {    128,       128,        0,         8};
constexpr Tuning staged_scalar    {    256,        80,       16,       256};
constexpr Tuning staged_banded    {    256,        80,       16,       512};
constexpr Tuning pack             {    128,        64,        0,         0};
constexpr Tuning gemm_before_80   {    256,       168,      128,       128};
constexpr Tuning gemm             {    256,       128,      128,       128};
constexpr Tuning fp32_small       {    128,       128,       64,        64};
constexpr Tuning fp32             {    256,       128,      128,       128};
constexpr Tuning gemm_wgmma       {    512,       128,      128,       192};
constexpr Tuning im2col           {    512,       128,      256,       128};
// clang-format on

// The rows of one kernel differ only where its code allows.
static_assert(nlc_4_taps.threads == nlc.threads && nlc_4_taps.positions == nlc.positions);
static_assert(staged_scalar.threads == staged_banded.threads &&
              staged_scalar.channels == staged_banded.channels);
static_assert(gemm_before_80.threads == gemm.threads && gemm_before_80.channels == gemm.channels &&
              gemm_before_80.positions == gemm.positions);
} // namespace tuning

__host__ __device__ constexpr int smaller(int a, int b) {
    return a < b ? a : b;
}

// Only the preprocessor sees __CUDA_ARCH__, so that architectures with the same limits get the same
// text and can share nvcc's front end.
#if !defined(__CUDA_ARCH__)
constexpr int compiled_arch = 0;
#elif __CUDA_ARCH__ >= 800
constexpr int compiled_arch = 80; // or later
#elif __CUDA_ARCH__ >= 750
constexpr int compiled_arch = 75;
#else
constexpr int compiled_arch = 50; // or later
#endif

// As many blocks as one multiprocessor holds; just one on an architecture that the table lacks.
#ifdef ARCH_THREADS_PER_SM
#define CONV1D_BOUNDS(kernel)                                                                      \
    __launch_bounds__((kernel).threads,                                                            \
                      smaller(smaller(ARCH_THREADS_PER_SM / (kernel).threads, ARCH_BLOCKS_PER_SM), \
                              ARCH_REGS_PER_SM / ((kernel).threads * (kernel).registers)))
#else
#define CONV1D_BOUNDS(kernel) __launch_bounds__((kernel).threads, 1)
#endif

} // namespace conv1d
