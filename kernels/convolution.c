#include "convolution.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const int64_t max_number = INT64_C(1) << 30;
static const int64_t max_elements = INT64_C(1) << 48;

static bool tensor_fits(int64_t outer, int64_t middle, int64_t inner) {
    return inner <= max_elements / middle && outer <= max_elements / (middle * inner);
}

static conv1d_status check_numbers(const conv1d_problem *p) {
    if (p->batch < 0 || p->length < 1 || p->pad_left < 0 || p->pad_right < 0)
        return CONV1D_BAD_SIZE;
    const int64_t counts[] = {p->in_channels, p->out_channels, p->taps,
                              p->stride,      p->dilation,     p->groups};
    for (size_t i = 0; i < COUNT(counts); i++) {
        if (counts[i] < 1)
            return CONV1D_BAD_SIZE;
        if (counts[i] > max_number)
            return CONV1D_TOO_LARGE;
    }
    if (p->in_channels % p->groups != 0 || p->out_channels % p->groups != 0)
        return CONV1D_BAD_GROUPS;
    const int64_t filter = p->in_channels / p->groups * p->taps;
    if (p->pad_left > max_number || p->pad_right > max_number || filter > max_number ||
        !tensor_fits(1, p->out_channels, filter) ||
        !tensor_fits(p->batch, p->in_channels, p->length))
        return CONV1D_TOO_LARGE;
    return CONV1D_OK;
}

static conv1d_strides strides_of(conv1d_layout layout, int64_t channels, int64_t length) {
    if (layout == CONV1D_NCL)
        return (conv1d_strides){.batch = channels * length, .channel = length, .position = 1};
    return (conv1d_strides){.batch = channels * length, .channel = 1, .position = channels};
}

static conv1d_status check_fields(const conv1d_problem *p) {
    if (!p)
        return CONV1D_NULL_POINTER;
    if ((unsigned)p->type > CONV1D_BF16 || (unsigned)p->layout > CONV1D_NLC ||
        (unsigned)p->activation > CONV1D_GELU)
        return CONV1D_BAD_ENUM;
    return check_numbers(p);
}

static conv1d_status fill_in(const conv1d_problem *p, int64_t out_length,
                             conv1d_convolution *conv) {
    if (out_length < 1)
        return CONV1D_INPUT_TOO_SHORT;
    if (!tensor_fits(p->batch, p->out_channels, out_length))
        return CONV1D_TOO_LARGE;
    *conv = (conv1d_convolution){
        .type = p->type,
        .layout = p->in_channels == 1 && p->out_channels == 1 ? CONV1D_NCL : p->layout,
        .activation = p->activation,
        .allow_tf32 = p->allow_tf32,
        .batch = p->batch,
        .in_length = p->length,
        .out_length = out_length,
        .in_channels = (int)p->in_channels,
        .out_channels = (int)p->out_channels,
        .groups = (int)p->groups,
        .group_in = (int)(p->in_channels / p->groups),
        .group_out = (int)(p->out_channels / p->groups),
        .taps = (int)p->taps,
        .stride = (int)p->stride,
        .dilation = p->taps == 1 ? 1 : (int)p->dilation,
        .pad_left = (int)p->pad_left,
        .in = strides_of(p->layout, p->in_channels, p->length),
        .out = strides_of(p->layout, p->out_channels, out_length),
    };
    conv->original =
        (conv1d_original){out_length, conv->group_out, conv->taps, conv->dilation, 1, 0, false};
    return CONV1D_OK;
}

conv1d_status conv1d_check_problem(const conv1d_problem *p, conv1d_convolution *conv) {
    const conv1d_status status = check_fields(p);
    if (status != CONV1D_OK)
        return status;
    const int64_t slack = p->length + p->pad_left + p->pad_right - (p->taps - 1) * p->dilation - 1;
    return fill_in(p, slack < 0 ? 0 : slack / p->stride + 1, conv);
}

conv1d_status conv1d_check_transposed(const conv1d_transposed_problem *problem,
                                      conv1d_convolution *conv) {
    const conv1d_problem *p = problem ? &problem->base : NULL;
    conv1d_status status = check_fields(p);
    if (status != CONV1D_OK)
        return status;
    const int64_t added = problem->output_padding;
    if (added < 0 || (added >= p->stride && added >= p->dilation))
        return CONV1D_BAD_SIZE;
    if (p->length - 1 > 2 * max_elements / p->stride)
        return CONV1D_TOO_LARGE;
    const int64_t spread = (p->length - 1) * p->stride + (p->taps - 1) * p->dilation + 1;
    status = fill_in(p, spread + added - p->pad_left - p->pad_right, conv);
    conv->transposed = true;
    return status;
}

conv1d_convolution conv1d_as_product(const conv1d_convolution *conv) {
    conv1d_convolution product = *conv;
    product.original.weights_aligned = (uintptr_t)conv->buffers.weight % 16 == 0;
    if (!conv->transposed)
        return product;
    const int phases = conv->stride, reach = (conv->taps - 1) * conv->dilation;
    product.original.phases = phases;
    product.original.crop = conv->pad_left % phases;
    product.out_length = (conv->out_length + product.original.crop + phases - 1) / phases;
    product.group_out *= phases;
    product.stride = 1;
    product.pad_left = reach / phases - conv->pad_left / phases;
    if (phases > 1) {
        product.taps = reach / phases + 1;
        product.dilation = 1;
    }
    return product;
}

typedef struct span {
    uintptr_t start;
    size_t bytes;
} span;

static bool overlap(span a, span b) {
    return a.bytes > 0 && b.bytes > 0 && a.start < b.start + b.bytes && b.start < a.start + a.bytes;
}

static span weights_of(const conv1d_convolution *conv) {
    const size_t filter = (size_t)conv->group_in * (size_t)conv->taps;
    return (span){(uintptr_t)conv->buffers.weight,
                  conv1d_element_bytes(conv->type) * (size_t)conv->out_channels * filter};
}

conv1d_status conv1d_check_weights(const conv1d_convolution *conv, size_t workspace_bytes) {
    const conv1d_buffers *b = &conv->buffers;
    if (!b->weight)
        return CONV1D_NULL_POINTER;
    if (workspace_bytes > (b->workspace ? b->workspace_bytes : 0))
        return CONV1D_WORKSPACE_TOO_SMALL;
    if ((uintptr_t)b->weight % conv1d_element_bytes(conv->type) != 0)
        return CONV1D_MISALIGNED;
    const span workspace = {(uintptr_t)b->workspace, workspace_bytes};
    return overlap(workspace, weights_of(conv)) ? CONV1D_OVERLAP : CONV1D_OK;
}

conv1d_status conv1d_check_buffers(conv1d_convolution *conv, size_t workspace_bytes,
                                   const conv1d_packed *packed) {
    conv1d_buffers *b = &conv->buffers;
    const bool has_packed = packed && packed->order != 0;
    if (!b->input || !b->output || (has_packed && !packed->data))
        return CONV1D_NULL_POINTER;
    if (packed && (!b->workspace || b->workspace_bytes < workspace_bytes)) {
        b->workspace = NULL;
        workspace_bytes = 0;
    }
    const conv1d_status status = conv1d_check_weights(conv, workspace_bytes);
    if (status != CONV1D_OK)
        return status;

    const size_t element = conv1d_element_bytes(conv->type);
    const span workspace = {(uintptr_t)b->workspace, workspace_bytes};
    const span tensors[] = {
        {(uintptr_t)b->output, element * (size_t)(conv->batch * conv->out.batch)},
        {(uintptr_t)b->input, element * (size_t)(conv->batch * conv->in.batch)},
        weights_of(conv),
        {(uintptr_t)b->bias, b->bias ? element * (size_t)conv->out_channels : 0},
    };
    for (size_t i = 0; i < COUNT(tensors); i++) {
        if (tensors[i].start % element != 0)
            return CONV1D_MISALIGNED;
        if (overlap(workspace, tensors[i]) || (i > 0 && overlap(tensors[0], tensors[i])))
            return CONV1D_OVERLAP;
    }
    const span kept = has_packed ? (span){(uintptr_t)packed->data, packed->bytes} : (span){0};
    return overlap(kept, tensors[0]) || overlap(kept, workspace) ? CONV1D_OVERLAP : CONV1D_OK;
}
