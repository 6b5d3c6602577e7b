// The kernel families' entry points, and what their host sides share.
#pragma once

#include "../dispatch.h"
#include "arithmetic.cuh"
#include "element.cuh"
#include "tuning.cuh"

#include <algorithm>
#include <climits>

namespace conv1d {

using Gpu = conv1d_gpu;

// Where a kernel is queued.
struct Queue {
    Gpu gpu;
    cudaStream_t stream;
    bool follows_packing = false; // in the same call
};

// The order in which a matrix product reads its weights.
struct Packing {
    enum Order {
        none,   // as the caller has them
        rows,   // [channel][depth, in whole 16 bytes]
        steps,  // [group][channel tile][step][channel / 8][half of the step][channel % 8]
        columns // [group][tap][input][channel], each group in whole squares of 4 by 4
    } order = none;
    int tile_channels = 0, interleave_bits = 0;
    bool folded = false;
};

cudaError_t launch_general(const Convolution &conv, const Queue &queue);
cudaError_t launch_mend_nans(const Convolution &conv, const Queue &queue);
cudaError_t launch_gather(const Convolution &conv, const Queue &queue);
cudaError_t launch_gather_transposed(const Convolution &conv, const Queue &queue);
cudaError_t launch_depthwise_ncl(const Convolution &conv, const Queue &queue);
cudaError_t launch_depthwise_nlc(const Convolution &conv, const Queue &queue);
cudaError_t launch_depthwise_staged(const Convolution &conv, const Queue &queue);

// These take what conv1d_as_product gives. Each launch reads weights that are packed as it asks.
Packing packing_for_gemm(const Convolution &conv, const Gpu &gpu);
Packing packing_for_gemm_fp32(const Convolution &conv, const Gpu &gpu);
Packing packing_for_gemm_wgmma(const Convolution &conv, const Gpu &gpu);
Packing packing_for_gemm_im2col(const Convolution &conv, const Gpu &gpu);
cudaError_t launch_packing(const Convolution &conv, Packing packing, void *target,
                           const Queue &queue);
cudaError_t launch_gemm(const Convolution &conv, const Queue &queue);
cudaError_t launch_gemm_fp32(const Convolution &conv, const Queue &queue);
cudaError_t launch_gemm_wgmma(const Convolution &conv, const Queue &queue);
cudaError_t launch_gemm_im2col(const Convolution &conv, const Queue &queue);

// Whether the current device, a Hopper, has loaded sm_90a code.
bool wgmma_runs();

// Calls `action` with a value of the convolution's element type.
template <class Action>
cudaError_t with_16_bit_type(const Convolution &conv, Action action) {
    return conv.type == CONV1D_FP16 ? action(half()) : action(bfloat());
}

template <class Action>
cudaError_t with_type(const Convolution &conv, Action action) {
    return conv.type == CONV1D_FP32 ? action(float()) : with_16_bit_type(conv, action);
}

struct Grid {
    int64_t items; // the most that the kernel counts in an int
    int64_t blocks;
    int threads;

    int shared_bytes = 0;
    int shared_limit = 0; // the same for every call, so that threads cannot undo each other's
    int cluster = 1;
    bool starts_early = false;
};

// From Hopper on, a kernel can start while the one before it still runs, which hides its launch. It
// must then wait before it first touches global memory. That does not suit blocks that can share a
// multiprocessor: they would pile up on the first free ones.
__device__ inline void wait_for_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// What launch() gives, having queued nothing, for more than a kernel can count.
constexpr cudaError_t too_many_items = cudaErrorInvalidConfiguration;

template <class... Parameters>
cudaError_t launch(void (*kernel)(Parameters...), Grid grid, const Queue &queue,
                   Parameters... parameters) {
    if (std::max(grid.items, grid.blocks) > INT_MAX)
        return too_many_items;
    if (grid.shared_bytes > 48 << 10) {
        const cudaError_t error = cudaFuncSetAttribute(
            kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, grid.shared_limit);
        if (error != cudaSuccess)
            return error;
    }
    cudaLaunchAttribute attributes[2] = {};
    unsigned count = 0;
    // Graphs can hold an early start from CUDA 12.3.
    if (grid.starts_early && queue.gpu.code_arch >= 90 && CUDART_VERSION >= 12030) {
        attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (grid.cluster > 1) {
        attributes[count].id = cudaLaunchAttributeClusterDimension;
        attributes[count++].val.clusterDim = {unsigned(grid.cluster), 1, 1};
    }
    const cudaLaunchConfig_t config = {unsigned(grid.blocks),
                                       unsigned(grid.threads),
                                       size_t(grid.shared_bytes),
                                       queue.stream,
                                       attributes,
                                       count};
    return cudaLaunchKernelEx(&config, kernel, parameters...);
}

} // namespace conv1d
