#include "dispatch.h"

#include "common/integers.h"
#include "hopper/tile_choice.h"

#include <math.h>

// The tuned kernels hold positions, and a few tiles' worth of steps past them, in an int.
static bool positions_fit(const conv1d_convolution *conv) {
    if (conv->out_length > 1 << 30)
        return false;
    const int64_t last_read = conv->out_length * (conv->transposed ? 1 : conv->stride) +
                              (int64_t)conv->taps * conv->dilation + conv->pad_left;
    return conv->in_length < 1 << 30 && last_read <= 1 << 30 &&
           (int64_t)conv->stride * conv->dilation <= 1 << 18;
}

// The bytes of packed weights, in any order; 0 for what does not run as a matrix product.
static int64_t product_bytes(const conv1d_convolution *conv) {
    // With both a stride and a dilation, all but one in `dilation` of the product's taps are zero.
    const int64_t phases = conv->transposed ? conv->stride : 1;
    if (!positions_fit(conv) || conv->out_channels * phases > 1 << 30 ||
        (phases > 1 && conv->dilation > 16))
        return 0;
    const conv1d_convolution p = conv1d_as_product(conv);
    // With fewer pairs of channels in a group, a tile of the product is nearly all padding.
    const int least_pairs = p.type == CONV1D_FP32 ? 64 : 32;
    if ((int64_t)p.group_in * p.group_out < least_pairs || (int64_t)p.group_in * p.taps > 1 << 26)
        return 0;
    const int64_t channels = p.groups * round_up(p.group_out, p.group_out > 64 ? 128 : 64);
    const int64_t filter =
        p.taps * round_up((int64_t)p.group_in * conv1d_element_bytes(p.type), 32);
    // Packing counts its 16-byte units in an int, and the elements of transposed weights.
    return channels <= (INT64_C(1) << (p.transposed ? 31 : 34)) / filter ? channels * filter : 0;
}

static bool suits_im2col(const conv1d_convolution *conv, const conv1d_gpu *gpu) {
    const conv1d_convolution product = conv1d_as_product(conv);
    const double time = conv1d_im2col_tile(&product, gpu).microseconds;
    // Only gemm_wgmma joins short samples, and only gemm_im2col stores phases quickly.
    if (product.batch > 8 && product.out_length <= 10)
        return false;
    if (product.original.phases > 1)
        return isfinite(time);
    // Both are near the speed of memory here, and this is nearer.
    if (isfinite(time) && product.group_in >= 64 && product.group_out <= 128 &&
        conv1d_im2col_windows(&product).matrices)
        return true;
    return time < conv1d_wgmma_tile(&product, gpu, product.batch, product.out_length).microseconds;
}

// Gathering costs a load for each tap of each output. A pass of staging costs as much as four
// taps, and 1,024 loads more for each row. Taps that meet only padding cost gathering nothing.
static bool suits_staging(const conv1d_convolution *conv) {
    const int64_t row = smaller(conv->out_length / conv->dilation, 512);
    const int64_t passes = smaller(conv->stride, conv->taps);
    const int64_t taps =
        smaller(conv->taps, (conv->in_length + conv->out_length * conv->stride) / conv->dilation);
    return row * taps >= passes * (4 * row + 1024);
}

static bool suits_ncl(const conv1d_convolution *conv) {
    if (conv->layout != CONV1D_NCL || conv->stride > (conv->dilation == 1 ? 2 : 1))
        return false;
    if (conv->dilation > 1)
        return conv->taps <= 3 && conv->out_length >= 256;
    // Staging is at its best on long, aligned rows.
    const bool aligned = conv->stride == 1 && conv->in_length % 4 == 0;
    return conv->taps <= (aligned && conv->out_length >= 128 ? 8 : 16 * conv->stride);
}

static bool suits_nlc(const conv1d_convolution *conv) {
    const uintptr_t addresses = (uintptr_t)conv->buffers.input | (uintptr_t)conv->buffers.output |
                                (uintptr_t)conv->in_channels * conv1d_element_bytes(conv->type);
    return conv->layout == CONV1D_NLC && conv->group_in == 1 && conv->group_out == 1 &&
           conv->taps <= CONV1D_NLC_TAPS && addresses % 8 == 0;
}

// Gathering has the least to set up, which is most of the time of a few thousand products.
static bool is_tiny(const conv1d_convolution *conv, const conv1d_gpu *gpu) {
    return !conv->transposed && conv->layout == CONV1D_NCL && conv->group_in == 1 &&
           conv->taps <= 16 &&
           conv->batch * conv->out.batch * conv->taps <= INT64_C(8192) * gpu->multiprocessors;
}

conv1d_path conv1d_choose_path(const conv1d_convolution *conv, const conv1d_gpu *gpu) {
    if (!positions_fit(conv))
        return CONV1D_PATH_GENERAL;
    if (is_tiny(conv, gpu))
        return CONV1D_PATH_GATHER;
    if (product_bytes(conv) > 0) {
        if (conv->type == CONV1D_FP32)
            return conv->allow_tf32 && gpu->code_arch >= 80 ? CONV1D_PATH_GEMM
                                                            : CONV1D_PATH_GEMM_FP32;
        if (!gpu->wgmma)
            return CONV1D_PATH_GEMM;
        return suits_im2col(conv, gpu) ? CONV1D_PATH_GEMM_IM2COL : CONV1D_PATH_GEMM_WGMMA;
    }
    if (conv->transposed)
        return CONV1D_PATH_GATHER_TRANSPOSED;
    if (suits_ncl(conv))
        return CONV1D_PATH_DEPTHWISE_NCL;
    if (suits_nlc(conv))
        return CONV1D_PATH_DEPTHWISE_NLC;
    return suits_staging(conv) ? CONV1D_PATH_DEPTHWISE_STAGED : CONV1D_PATH_GATHER;
}

const char *conv1d_path_name(conv1d_path path) {
    static const char *const names[CONV1D_PATH_COUNT] = {
        [CONV1D_PATH_GENERAL] = "general",
        [CONV1D_PATH_GATHER] = "gather",
        [CONV1D_PATH_GATHER_TRANSPOSED] = "gather_transposed",
        [CONV1D_PATH_DEPTHWISE_NCL] = "depthwise_ncl",
        [CONV1D_PATH_DEPTHWISE_NLC] = "depthwise_nlc",
        [CONV1D_PATH_DEPTHWISE_STAGED] = "depthwise_staged",
        [CONV1D_PATH_GEMM] = "gemm",
        [CONV1D_PATH_GEMM_FP32] = "gemm_fp32",
        [CONV1D_PATH_GEMM_WGMMA] = "gemm_wgmma",
        [CONV1D_PATH_GEMM_IM2COL] = "gemm_im2col",
    };
    return names[path];
}

size_t conv1d_packed_bytes(const conv1d_convolution *conv) {
    const int64_t bytes = product_bytes(conv);
    return bytes > 0 ? (size_t)bytes + CONV1D_WORKSPACE_ALIGNMENT : 0;
}
