#include "trial.h"

#include "expect.h"
#include "reference.h"

#include <cuda_runtime_api.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GUARD_BYTES = 1024,
    WINDOWS = 16,
    WINDOW_ELEMENTS = 1 << 20,
    POISON = 0xff,             // a NaN in every type
    REFERENCE_TERMS = 2000000, // what the reference may spend on one trial
};

// Device memory with a poisoned band on each side.
typedef struct guarded {
    unsigned char *allocation, *data;
    size_t bytes;
} guarded;

conv1d_gpu require_gpu(void) {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
        puts("skipped: no GPU");
        exit(EXIT_SKIPPED);
    }
    conv1d_gpu gpu;
    if (conv1d_query_gpu(&gpu) != CONV1D_OK)
        require_success(cudaGetLastError());
    return gpu;
}

void require_success(int cuda_error) {
    if (cuda_error != cudaSuccess) {
        printf("CUDA error: %s\n", cudaGetErrorString((cudaError_t)cuda_error));
        exit(EXIT_FAILURE);
    }
}

static guarded allocate(size_t bytes, size_t offset, size_t band) {
    void *allocation = NULL;
    const size_t total = band + offset + bytes + band;
    require_success(cudaMalloc(&allocation, total));
    require_success(cudaMemset(allocation, POISON, total));
    return (guarded){allocation, (unsigned char *)allocation + band + offset, bytes};
}

static guarded upload(const tensor *source, int64_t elements, int offset, bool bare) {
    const size_t element = element_bytes(source->type);
    const guarded memory =
        allocate((size_t)elements * element, (size_t)offset * element, bare ? 0 : GUARD_BYTES);
    size_t filled = (size_t)source->period * element;
    require_success(cudaMemcpy(memory.data, source->data, filled, cudaMemcpyHostToDevice));
    for (; filled < memory.bytes; filled *= 2) {
        const size_t rest = memory.bytes - filled;
        require_success(cudaMemcpy(memory.data + filled, memory.data, rest < filled ? rest : filled,
                                   cudaMemcpyDeviceToDevice));
    }
    return memory;
}

static void *download(const unsigned char *device, size_t bytes) {
    void *host = malloc(bytes);
    if (!host)
        abort();
    require_success(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
    return host;
}

static bool is_poison(const unsigned char *device) {
    unsigned char *band = download(device, GUARD_BYTES);
    const bool intact = band[0] == POISON && memcmp(band, band + 1, GUARD_BYTES - 1) == 0;
    free(band);
    if (!intact)
        puts("a guard band was written");
    return intact;
}

static bool guards_intact(const guarded *memory) {
    return is_poison(memory->data - GUARD_BYTES) && is_poison(memory->data + memory->bytes);
}

static conv1d_transposed_problem as_transposed(const trial *test) {
    return (conv1d_transposed_problem){test->problem, test->output_padding};
}

static bool value_matches(const trial *test, const operands *from, int64_t index, double value) {
    const conv1d_transposed_problem transposed = as_transposed(test);
    const expectation expected = test->transposed
                                     ? reference_transposed_output(&transposed, from, index)
                                     : reference_output(&test->problem, from, index);
    if (!meets(expected, value))
        printf("output %" PRId64 " is %.9g, not %.9g\n", index, value, expected.value);
    return meets(expected, value);
}

// Checks `count` outputs from `first` on. Where that is more than `terms` let the reference work
// out, it checks a sample, and the rest must only have lost their poison.
static bool values_match(const trial *test, const operands *from, const void *values, int64_t first,
                         int64_t count, int64_t terms) {
    const conv1d_problem *p = &test->problem;
    const int64_t gap = count * (p->in_channels / p->groups * p->taps + 4) / terms;
    const unsigned char poison[] = {POISON, POISON, POISON, POISON};
    const size_t element = element_bytes(p->type);
    uint64_t state = test->seed;
    int64_t next = 0;
    for (int64_t i = 0; i < count; i++) {
        const unsigned char *bytes = (const unsigned char *)values + (size_t)i * element;
        const bool suspect = bytes[element - 1] == POISON && memcmp(bytes, poison, element) == 0;
        if (i != next && i != count - 1 && !suspect)
            continue;
        next = i + 1 + random_between(&state, 0, 2 * gap);
        if (!value_matches(test, from, first + i, element_value(p->type, values, i)))
            return false;
    }
    return true;
}

// The public functions cannot be told to run as another GPU would.
static bool runs_as_is(const trial *test, const conv1d_gpu *gpu) {
    const conv1d_gpu real = require_gpu();
    return gpu->wgmma == real.wgmma && gpu->shared_bytes == real.shared_bytes &&
           gpu->multiprocessors == real.multiprocessors && !test->general;
}

static conv1d_status forward(const trial *test, const conv1d_convolution *conv,
                             const conv1d_gpu *gpu, cudaStream_t stream) {
    const conv1d_transposed_problem transposed = as_transposed(test);
    if (!runs_as_is(test, gpu))
        return conv1d_launch(conv, gpu, trial_path(test, gpu), NULL, stream);
    return test->transposed ? conv1d_transposed_forward(&transposed, &conv->buffers, stream)
                            : conv1d_forward(&test->problem, &conv->buffers, stream);
}

// Packs into the workspace and then runs with none, so that the call cannot pack again unseen.
static conv1d_status forward_packed(const trial *test, const conv1d_convolution *conv,
                                    cudaStream_t stream) {
    const conv1d_transposed_problem transposed = as_transposed(test);
    conv1d_buffers buffers = conv->buffers;
    conv1d_packed packed = {buffers.workspace, buffers.workspace_bytes, 0};
    buffers.workspace = NULL;
    if (test->transposed) {
        EXPECT(conv1d_transposed_pack_weights(&transposed, buffers.weight, &packed, stream) ==
               CONV1D_OK);
        return conv1d_transposed_forward_packed(&transposed, &buffers, &packed, stream);
    }
    EXPECT(conv1d_pack_weights(&test->problem, buffers.weight, &packed, stream) == CONV1D_OK);
    return conv1d_forward_packed(&test->problem, &buffers, &packed, stream);
}

// Runs into a poisoned output, on a stream of its own. The workspace is poisoned too, so that a
// kernel cannot lean on an earlier run's.
static void run(const trial *test, const conv1d_convolution *conv, const conv1d_gpu *gpu,
                bool from_graph) {
    const conv1d_buffers *buffers = &conv->buffers;
    const size_t bytes = (size_t)(conv->batch * conv->out.batch) * element_bytes(conv->type);
    cudaStream_t stream = NULL;
    require_success(cudaMemset(buffers->output, POISON, bytes));
    require_success(cudaMemset(buffers->workspace, POISON, buffers->workspace_bytes));
    require_success(cudaStreamSynchronize(NULL));
    require_success(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    if (from_graph)
        require_success(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));

    // Weights are packed for aligned input, and another may need another order.
    const bool packs_first = !from_graph && runs_as_is(test, gpu);
    conv1d_status status = packs_first ? forward_packed(test, conv, stream) : CONV1D_OK;
    if (!packs_first || (status == CONV1D_WORKSPACE_TOO_SMALL && test->input_offset != 0))
        status = forward(test, conv, gpu, stream);
    require_success(cudaGetLastError());
    EXPECT(status == CONV1D_OK);

    if (from_graph) {
        cudaGraph_t graph = NULL;
        cudaGraphExec_t executable = NULL;
        require_success(cudaStreamEndCapture(stream, &graph));
        require_success(cudaGraphInstantiate(&executable, graph, 0));
        require_success(cudaGraphLaunch(executable, stream));
        require_success(cudaGraphExecDestroy(executable));
        require_success(cudaGraphDestroy(graph));
    }
    require_success(cudaStreamSynchronize(stream));
    require_success(cudaStreamDestroy(stream));
}

// A huge output is looked at through windows, from its start to its end.
static bool runs_match(const trial *test, const operands *from, const conv1d_convolution *conv,
                       const conv1d_gpu *gpu) {
    const int64_t outputs = conv->batch * conv->out.batch;
    const int windows = outputs > WINDOWS * WINDOW_ELEMENTS ? WINDOWS : 1;
    const int64_t count = windows > 1 ? WINDOW_ELEMENTS : outputs;
    const size_t element = element_bytes(conv->type);
    const size_t bytes = (size_t)count * element;
    const unsigned char *output = conv->buffers.output;
    void *seen[WINDOWS];
    bool right = true;
    for (int pass = 0; pass < 2; pass++) {
        run(test, conv, gpu, pass == 0);
        for (int i = 0; i < windows; i++) {
            const int64_t first = (outputs - count) * i / (WINDOWS - 1);
            void *values = download(output + (size_t)first * element, bytes);
            if (pass == 0) {
                seen[i] = values;
                right = right &&
                        values_match(test, from, values, first, count, REFERENCE_TERMS / windows);
                continue;
            }
            if (memcmp(values, seen[i], bytes) != 0) {
                puts("two runs gave different bits");
                right = false;
            }
            free(values);
            free(seen[i]);
        }
    }
    return right;
}

static void describe(const trial *test, conv1d_path path) {
    const conv1d_problem *p = &test->problem;
    printf("  FAILED %s: type %d, layout %d, activation %d, tf32 %d, batch %" PRId64
           ", channels %" PRId64 " to %" PRId64 " in %" PRId64 " groups, length %" PRId64
           ", taps %" PRId64 ", stride %" PRId64 ", dilation %" PRId64 ", padding %" PRId64
           " and %" PRId64 ", offsets %d %d %d, infinity %d, transposed %d, output padding %" PRId64
           "\n",
           conv1d_path_name(path), p->type, p->layout, p->activation, p->allow_tf32, p->batch,
           p->in_channels, p->out_channels, p->groups, p->length, p->taps, p->stride, p->dilation,
           p->pad_left, p->pad_right, test->input_offset, test->weight_offset, test->output_offset,
           test->infinity, test->transposed, test->output_padding);
}

conv1d_convolution convolution_of(const trial *test) {
    const conv1d_transposed_problem transposed = as_transposed(test);
    conv1d_convolution conv;
    EXPECT((test->transposed ? conv1d_check_transposed(&transposed, &conv)
                             : conv1d_check_problem(&test->problem, &conv)) == CONV1D_OK);
    return conv;
}

conv1d_path trial_path(const trial *test, const conv1d_gpu *gpu) {
    _Alignas(16) char aligned[64] = {0}; // only its address counts
    conv1d_convolution conv = convolution_of(test);
    conv.buffers.input = aligned + (size_t)test->input_offset * element_bytes(conv.type);
    conv.buffers.weight = aligned + (size_t)test->weight_offset * element_bytes(conv.type);
    conv.buffers.output = aligned + (size_t)test->output_offset * element_bytes(conv.type);
    return test->general ? CONV1D_PATH_GENERAL : conv1d_choose_path(&conv, gpu);
}

bool trial_passes(const trial *test, const conv1d_gpu *gpu) {
    conv1d_convolution conv = convolution_of(test);
    const int64_t inputs = conv.batch * conv.in.batch;
    const int64_t weights = (int64_t)conv.out_channels * conv.group_in * conv.taps;
    const size_t element = element_bytes(conv.type);
    uint64_t state = test->seed;
    operands from;
    from.input = random_tensor(&state, conv.type, inputs);
    from.weight = random_tensor(&state, conv.type, weights);
    from.bias = random_tensor(&state, conv.type, conv.out_channels);
    if (test->infinity)
        set_infinite(&from.input, random_between(&state, 0, inputs - 1));

    const guarded input = upload(&from.input, inputs, test->input_offset, test->bare);
    const guarded weight = upload(&from.weight, weights, test->weight_offset, test->bare);
    const guarded bias = upload(&from.bias, conv.out_channels, test->weight_offset, test->bare);
    const guarded output = allocate((size_t)(conv.batch * conv.out.batch) * element,
                                    (size_t)test->output_offset * element, GUARD_BYTES);
    const guarded scratch =
        allocate(conv1d_packed_bytes(&conv), (size_t)test->weight_offset, GUARD_BYTES);
    conv.buffers = (conv1d_buffers){input.data,  weight.data,  test->bias ? bias.data : NULL,
                                    output.data, scratch.data, scratch.bytes};
    if (!test->bias) {
        free(from.bias.data);
        from.bias.data = NULL;
    }

    const bool passed =
        runs_match(test, &from, &conv, gpu) && guards_intact(&output) && guards_intact(&scratch);
    if (!passed)
        describe(test, trial_path(test, gpu));
    const guarded *all[] = {&input, &weight, &bias, &output, &scratch};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        require_success(cudaFree(all[i]->allocation));
    free(from.input.data);
    free(from.weight.data);
    free(from.bias.data);
    return passed;
}
