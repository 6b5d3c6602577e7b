#include "im2col_memory.h"

#include "../common/integers.h"

conv1d_windows conv1d_im2col_windows(const conv1d_convolution *p) {
    const int depth = CONV1D_IM2COL_DEPTH;
    conv1d_windows windows = {.aligned =
                                  p->in_length % 8 == 0 && (uintptr_t)p->buffers.input % 16 == 0};
    // How far into its row a window may start: see Windows in im2col_load.cuh.
    const int64_t drift = p->group_in == 1 ? 0 : p->in_length % 8 + 3 * (2 * p->in_length % 8);
    const int64_t lead = windows.aligned ? -p->pad_left & 7 : 7 + drift;
    windows.slices = ceil_div((int64_t)p->group_in * p->taps, depth);
    windows.matrices = p->taps == 1 && p->stride == 1 && lead == 0;
    if (windows.matrices) {
        // Equal slices, of two to four steps: TMA is slow to fill in zeros.
        windows.rows =
            p->group_in <= 32 ? 32 : round_up(p->group_in, 16 * windows.slices) / windows.slices;
        windows.vectors = CONV1D_IM2COL_POSITIONS / 8;
        windows.pitch = 16 * windows.vectors;
        return windows;
    }
    windows.rows =
        smaller(depth % p->taps == 0 ? depth / p->taps : (depth - 2) / p->taps + 2, p->group_in);
    // A box of ragged windows has 1, 2, 4 or 6 rows, or whole eights.
    if (!windows.aligned && windows.rows > 2)
        windows.rows = round_up(windows.rows, windows.rows < 8 ? 2 : 8);
    while (windows.rows << windows.lane_bits <= 16)
        windows.lane_bits++;
    const int64_t reach = (int64_t)(p->taps - 1) * p->dilation;
    const int64_t positions = smaller(p->out_length, CONV1D_IM2COL_POSITIONS);
    windows.vectors = (lead + (positions - 1) * p->stride + reach) / 8 + 1;
    windows.slack = 2 * (CONV1D_IM2COL_POSITIONS - positions) * p->stride;
    // Rows that lie 48 bytes apart in the banks seldom meet. For one tap, so do those 16 apart.
    // Ragged ones drift anyway, and are slow to load.
    const int64_t spread =
        p->taps == 1 && p->stride == 1 ? windows.vectors | 1 : round_up(windows.vectors + 5, 8) - 5;
    windows.pitch = 16 * (windows.aligned ? spread : windows.vectors);
    return windows;
}

static void add_stage(int *stages, int most, int stage_bytes, int *room) {
    if (*stages < most && stage_bytes <= *room) {
        ++*stages;
        *room -= stage_bytes;
    }
}

conv1d_im2col_memory conv1d_share_im2col_memory(const conv1d_windows *windows,
                                                const conv1d_gpu *gpu, int columns, int64_t tiles) {
    const int swizzle_period = 1024, budget = gpu->shared_bytes - 1024;
    conv1d_im2col_memory m = {.results_stages = 1, .weight_stages = 2, .window_stages = 2};
    m.results_bytes = (int)round_up(
        (int64_t)columns * 2 * (CONV1D_IM2COL_POSITIONS + CONV1D_IM2COL_ROW_GAP), swizzle_period);
    m.weight_bytes = columns * 2 * CONV1D_IM2COL_DEPTH;
    // After the windows comes a row of zeros, for the depth that fills up the last slice.
    m.window_bytes =
        (int)round_up((windows->rows + !windows->matrices) * windows->pitch + windows->slack, 128);
    int room = budget - CONV1D_IM2COL_HEADER_BYTES - m.results_bytes -
               2 * (m.weight_bytes + m.window_bytes);
    if (room < 0)
        return m;
    // Shallow tiles mostly store. More loads in flight than these only slow memory down.
    const bool shallow = windows->slices <= 2;
    const int most_results = tiles > gpu->multiprocessors ? 2 : 1;
    if (shallow)
        add_stage(&m.results_stages, most_results, m.results_bytes, &room);
    for (int most = 3; most <= smaller(windows->slices + 1, CONV1D_IM2COL_MOST_STAGES); most++) {
        add_stage(&m.window_stages, most, m.window_bytes, &room);
        add_stage(&m.weight_stages, shallow ? 2 : most, m.weight_bytes, &room);
    }
    add_stage(&m.results_stages, most_results, m.results_bytes, &room);
    m.bytes = budget - room;
    return m;
}
