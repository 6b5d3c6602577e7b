// A checked problem, in the form that kernels take as a parameter.
#ifndef CONV1D_CONVOLUTION_H
#define CONV1D_CONVOLUTION_H

#include "conv1d.h"

#ifdef __cplusplus
extern "C" {
#endif

// In elements.
typedef struct conv1d_strides {
    int64_t batch, channel, position;
} conv1d_strides;

// What conv1d_as_product keeps of the caller's problem, to find its weights and place its results.
typedef struct conv1d_original {
    int64_t out_length;
    int group_out, taps, dilation;
    int phases;           // the stride of a transposed convolution, or 1
    int crop;             // phases of the first position that lie before the output
    bool weights_aligned; // to 16 bytes
} conv1d_original;

typedef struct conv1d_convolution {
    conv1d_buffers buffers;
    conv1d_type type;
    conv1d_layout layout;
    conv1d_activation activation;
    bool allow_tf32, transposed;
    int64_t batch, in_length, out_length;
    int in_channels, out_channels, groups;
    int group_in, group_out; // channels in one group
    int taps, stride, dilation, pad_left;
    conv1d_strides in, out;
    conv1d_original original;
} conv1d_convolution;

static inline unsigned conv1d_element_bytes(conv1d_type type) {
    return type == CONV1D_FP32 ? 4 : 2;
}

// Each checks `problem` and fills in all of `conv` but its buffers.
conv1d_status conv1d_check_problem(const conv1d_problem *problem, conv1d_convolution *conv);
conv1d_status conv1d_check_transposed(const conv1d_transposed_problem *problem,
                                      conv1d_convolution *conv);

// Checks only the weights, and a workspace of `workspace_bytes` to pack them into.
conv1d_status conv1d_check_weights(const conv1d_convolution *conv, size_t workspace_bytes);

// Checks all buffers. With `packed`, which may be NULL, too small a workspace is dropped.
conv1d_status conv1d_check_buffers(conv1d_convolution *conv, size_t workspace_bytes,
                                   const conv1d_packed *packed);

// The plain convolution that the matrix products run. For a transposed one, the outputs that lie a
// stride apart (a phase) are a plain convolution with some of the taps, in reverse. Each phase of
// each channel then counts as a channel of its own, and is filled up with zero taps.
conv1d_convolution conv1d_as_product(const conv1d_convolution *conv);

#ifdef __cplusplus
}
#endif

#endif
