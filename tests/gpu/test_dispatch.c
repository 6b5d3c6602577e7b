// Which kernel family takes which problem. Needs no GPU.
#include "expect.h"
#include "hopper/tile_choice.h"
#include "shapes.h"

static const conv1d_gpu hopper = {
    .code_arch = 90, .wgmma = true, .multiprocessors = 132, .shared_bytes = 228 << 10};
static const conv1d_gpu turing = {.code_arch = 75, .multiprocessors = 132};

static trial depthwise(conv1d_layout layout, int64_t taps) {
    trial test = plain_trial(CONV1D_FP16, layout, 64, 64, 8192, taps);
    test.problem.groups = 64;
    return test;
}

static conv1d_path path(trial test) {
    return trial_path(&test, &hopper);
}

static void depthwise_filters(void) {
    EXPECT(path(depthwise(CONV1D_NCL, 8)) == CONV1D_PATH_DEPTHWISE_NCL);
    EXPECT(path(depthwise(CONV1D_NCL, 9)) == CONV1D_PATH_DEPTHWISE_STAGED);
    EXPECT(path(depthwise(CONV1D_NLC, CONV1D_NLC_TAPS)) == CONV1D_PATH_DEPTHWISE_NLC);
    EXPECT(path(depthwise(CONV1D_NLC, CONV1D_NLC_TAPS + 1)) == CONV1D_PATH_DEPTHWISE_STAGED);

    trial test = depthwise(CONV1D_NLC, 4);
    test.output_offset = 1;
    EXPECT(path(test) == CONV1D_PATH_GATHER);
    test.problem.layout = CONV1D_NCL;
    EXPECT(path(test) == CONV1D_PATH_DEPTHWISE_NCL);
    test.problem.stride = 3;
    EXPECT(path(test) == CONV1D_PATH_GATHER);
    test.problem.taps = 63;
    EXPECT(path(test) == CONV1D_PATH_DEPTHWISE_STAGED);
    test.problem.dilation = 120;
    EXPECT(path(test) == CONV1D_PATH_GATHER);

    test = depthwise(CONV1D_NCL, 3);
    test.problem.length = 150;
    EXPECT(path(test) == CONV1D_PATH_GATHER);
}

static void products(void) {
    trial test = plain_trial(CONV1D_BF16, CONV1D_NLC, 64, 64, 100, 3);
    EXPECT(path(test) == CONV1D_PATH_GEMM_WGMMA);
    EXPECT(trial_path(&test, &turing) == CONV1D_PATH_GEMM);
    test.problem.type = CONV1D_FP32;
    EXPECT(path(test) == CONV1D_PATH_GEMM_FP32);
    test.problem.allow_tf32 = true;
    EXPECT(path(test) == CONV1D_PATH_GEMM);
    EXPECT(trial_path(&test, &turing) == CONV1D_PATH_GEMM_FP32);
    test.problem.groups = 16;
    EXPECT(path(test) == CONV1D_PATH_GATHER);
    test.problem.length = INT64_C(1) << 30;
    EXPECT(path(test) == CONV1D_PATH_GENERAL);
}

static void hopper_kernels(void) {
    trial test = plain_trial(CONV1D_FP16, CONV1D_NCL, 128, 128, 50000, 11);
    EXPECT(path(test) == CONV1D_PATH_GEMM_WGMMA);
    test.problem.taps = 1;
    EXPECT(path(test) == CONV1D_PATH_GEMM_IM2COL);

    // One deep tile is shared by a cluster.
    test = plain_trial(CONV1D_FP16, CONV1D_NCL, 1024, 8, 100, 1);
    const conv1d_convolution conv = convolution_of(&test);
    EXPECT(conv1d_im2col_tile(&conv, &hopper).split_bits > 0);
}

static int resident_bytes(trial test, const void *weight) {
    conv1d_convolution conv = convolution_of(&test);
    conv.buffers.weight = weight;
    conv = conv1d_as_product(&conv);
    return conv1d_wgmma_tile(&conv, &hopper, conv.batch, conv.out_length).resident_bytes;
}

static void small_aligned_weights_are_resident(void) {
    _Alignas(16) const char weights[4] = {0};
    const trial small = plain_trial(CONV1D_FP16, CONV1D_NCL, 32, 32, 50000, 7);
    EXPECT(resident_bytes(small, weights) == 2 * 7 * (32 * 32 + 16));
    EXPECT(resident_bytes(small, weights + 2) == 0);
    EXPECT(resident_bytes(plain_trial(CONV1D_FP16, CONV1D_NCL, 256, 256, 50000, 7), weights) == 0);
}

static void transposed(void) {
    trial test = plain_trial(CONV1D_FP16, CONV1D_NCL, 64, 64, 1000, 16);
    test.transposed = true;
    test.problem.stride = 8;
    EXPECT(path(test) == CONV1D_PATH_GEMM_IM2COL);
    EXPECT(trial_path(&test, &turing) == CONV1D_PATH_GEMM);
    test.problem.stride = 33;
    EXPECT(path(test) == CONV1D_PATH_GEMM_WGMMA);
    test.problem.stride = 2;
    test.problem.groups = 64;
    EXPECT(path(test) == CONV1D_PATH_GATHER_TRANSPOSED);
}

// Packing counts in an int, so more weights than that must never reach a matrix product.
static void vast_weights_are_not_packed(void) {
    trial test = plain_trial(CONV1D_FP16, CONV1D_NCL, 1 << 29, 1 << 29, 8, 1);
    test.problem.groups = 1 << 26;
    size_t bytes = 1;
    EXPECT(conv1d_workspace_bytes(&test.problem, &bytes) == CONV1D_OK && bytes == 0);
    EXPECT(path(test) == CONV1D_PATH_DEPTHWISE_NCL);
}

// A caller sizes the workspace before the GPU is known.
static void only_products_need_a_workspace(void) {
    uint64_t state = 1;
    for (int i = 0; i < 5000; i++) {
        const trial test = random_trial(&state);
        const conv1d_problem *p = &test.problem;
        const conv1d_convolution conv = convolution_of(&test);
        const size_t bytes = conv1d_packed_bytes(&conv);
        EXPECT(trial_path(&test, &turing) != CONV1D_PATH_GEMM_WGMMA);
        if (trial_path(&test, &turing) ==
            (p->type == CONV1D_FP32 ? CONV1D_PATH_GEMM_FP32 : CONV1D_PATH_GEMM))
            EXPECT(bytes > (size_t)(2 * p->out_channels * p->in_channels / p->groups * p->taps));
        else
            EXPECT(path(test) == trial_path(&test, &turing) &&
                   (bytes == 0 || (conv.group_in == 1 && path(test) == CONV1D_PATH_GATHER)));
    }
}

static void a_short_workspace_is_refused(void) {
    static float memory[4][1024];
    const trial test = plain_trial(CONV1D_FP32, CONV1D_NCL, 8, 8, 4, 1);
    conv1d_buffers buffers = {memory[0], memory[1], NULL, memory[2], memory[3], 0};
    EXPECT(conv1d_workspace_bytes(&test.problem, &buffers.workspace_bytes) == CONV1D_OK);
    buffers.workspace = memory[2];
    EXPECT(conv1d_forward(&test.problem, &buffers, NULL) == CONV1D_OVERLAP);
    buffers.workspace = memory[3];
    buffers.workspace_bytes--;
    EXPECT(conv1d_forward(&test.problem, &buffers, NULL) == CONV1D_WORKSPACE_TOO_SMALL);

    conv1d_packed packed = {memory[3], buffers.workspace_bytes, 1};
    EXPECT(conv1d_pack_weights(&test.problem, memory[1], &packed, NULL) ==
           CONV1D_WORKSPACE_TOO_SMALL);
    EXPECT(packed.order == 0);
    packed = (conv1d_packed){memory[1], buffers.workspace_bytes + 1, 1};
    EXPECT(conv1d_pack_weights(&test.problem, memory[1], &packed, NULL) == CONV1D_OVERLAP);
    packed = (conv1d_packed){memory[2], buffers.workspace_bytes + 1, 1};
    EXPECT(conv1d_forward_packed(&test.problem, &buffers, &packed, NULL) == CONV1D_OVERLAP);
    EXPECT(conv1d_forward_packed(&test.problem, &buffers, NULL, NULL) == CONV1D_NULL_POINTER);
}

int main(void) {
    depthwise_filters();
    products();
    hopper_kernels();
    small_aligned_weights_are_resident();
    transposed();
    vast_weights_are_not_packed();
    only_products_need_a_workspace();
    a_short_workspace_is_refused();
    return 0;
}
