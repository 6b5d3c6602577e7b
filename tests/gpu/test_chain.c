// A call may start while the one before it still runs, and must not read anything too early. Here
// the first call writes the second's input, weights and bias, and both pack into one workspace.
#include "expect.h"
#include "shapes.h"

#include <cuda_runtime_api.h>
#include <string.h>

enum {
    BYTES = 1 << 20, // of the second call's tensors, at most
    ROOM = 16 << 20,
    SMALL_NUMBER = 0x24, // as both bytes of a half
    POISON = 0xff
};

typedef struct chain {
    void *source, *between, *result, *workspace;
} chain;

static void run(const chain *memory, const trial *second, bool waits, void *result) {
    // Deep, and with few tiles: most multiprocessors are free for the second call from the start.
    conv1d_problem first = plain_trial(CONV1D_FP16, CONV1D_NCL, 4001, 1280, 200, 1).problem;
    first.batch = 1;
    const conv1d_buffers from = {memory->source,  memory->source,    NULL,
                                 memory->between, memory->workspace, ROOM};
    const conv1d_buffers to = {memory->between, memory->between,   memory->between,
                               memory->result,  memory->workspace, ROOM};
    const conv1d_transposed_problem transposed = {second->problem, 0};
    require_success(cudaMemset(memory->between, POISON, BYTES));
    require_success(cudaMemset(memory->result, 0, BYTES));
    EXPECT(conv1d_forward(&first, &from, NULL) == CONV1D_OK);
    if (waits)
        require_success(cudaDeviceSynchronize());
    EXPECT((second->transposed ? conv1d_transposed_forward(&transposed, &to, NULL)
                               : conv1d_forward(&second->problem, &to, NULL)) == CONV1D_OK);
    require_success(cudaMemcpy(result, memory->result, BYTES, cudaMemcpyDeviceToHost));
}

int main(void) {
    static unsigned char expected[BYTES];
    static unsigned char seen[BYTES];
    static const struct {
        int channels, length, taps;
    } shapes[] = {{32, 4000, 7}, {32, 3999, 11}, {128, 1000, 11}, {256, 400, 1},
                  {256, 399, 3}, {256, 64, 3},   {24, 1000, 3},   {3, 1000, 3}};
    require_gpu();
    chain memory;
    void **all[] = {&memory.source, &memory.between, &memory.result, &memory.workspace};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        require_success(cudaMalloc(all[i], ROOM));
    require_success(cudaMemset(memory.source, SMALL_NUMBER, ROOM));

    for (size_t i = 0; i < 3 * sizeof shapes / sizeof *shapes; i++) {
        const int channels = shapes[i / 3].channels;
        trial second = plain_trial(CONV1D_FP16, i % 3 == 1 ? CONV1D_NLC : CONV1D_NCL, channels,
                                   channels, shapes[i / 3].length, shapes[i / 3].taps);
        second.transposed = i % 3 == 2;
        run(&memory, &second, true, expected);
        EXPECT(expected[1] != 0 && expected[1] < 0x7c); // finite, so a poisoned read would show
        for (int repeat = 0; repeat < 10; repeat++) {
            run(&memory, &second, false, seen);
            EXPECT(memcmp(seen, expected, BYTES) == 0);
        }
    }
    puts("chain: passed");
    return 0;
}
