// The times are in microseconds. They are fitted to every tile of both kernels on some 500 layers
// on an H100, where the choice is 1.3% slower than the best tile, as a geometric mean. The choice
// must not depend on whether weights were packed beforehand, so three calls in four count as
// packing.
#include "tile_choice.h"

#include "../common/integers.h"

#include <math.h>

static double larger(double a, double b) {
    return a > b ? a : b;
}

// Two things that are done side by side still hinder each other.
static double overlapped(double a, double b) {
    return 0.8 * larger(a, b) + 0.2 * (a + b);
}

// A block on each multiprocessor works through its tiles while the tensors pass through memory.
static double with_memory(const conv1d_convolution *p, double block_time) {
    return overlapped(2.0 * (double)(p->batch * (p->in.batch + p->out.batch)) / 2.9e6, block_time);
}

static double packing_time(const conv1d_convolution *p) {
    return 0.79 + 1.66e-6 * p->groups * p->group_out * p->group_in * p->taps;
}

// 0 for rows that start at multiples of 16 bytes, 1 for multiples of 4, and 2 for the rest.
static int raggedness(const conv1d_convolution *p, int64_t length) {
    return p->layout == CONV1D_NCL ? (length % 8 != 0) + (length % 2 != 0) : 0;
}

static void keep_faster(conv1d_tile *best, conv1d_tile tile) {
    if (tile.microseconds < best->microseconds)
        *best = tile;
}

static double wgmma_tile_time(const conv1d_convolution *p, int channels, int positions) {
    const bool ncl = p->layout == CONV1D_NCL, folded = p->group_in < 8;
    const double width = positions * channels / 128.0; // of each warpgroup
    const int64_t steps =
        folded ? ceil_div((int64_t)p->group_in * p->taps, 16) : ceil_div(p->group_in, 16) * p->taps;
    const int64_t window = (int64_t)positions * p->stride + (int64_t)(p->taps - 1) * p->dilation;
    const int64_t inputs =
        folded ? 16 * steps * positions
               : smaller(window, (int64_t)positions * p->taps) * round_up(p->group_in, 16);
    const double slowdown = 1 +
                            (folded          ? 3.1
                             : p->stride > 2 ? 0.62
                                             : 0) +
                            0.19 * raggedness(p, p->in_length);
    const double load =
        0.19 * (double)ceil_div(p->group_in, 64) + 6.1e-5 * slowdown * (double)inputs;
    const double results = (double)smaller(channels, p->group_out) * positions;
    return overlapped((double)steps * larger(0.05, 0.00058 * width), ncl ? load : 0.5 * load) +
           0.32 + 5.2e-5 * results * raggedness(p, p->out_length);
}

// 0 where they cannot stay. After each step comes a gap of 16 bytes, which spreads taps over the
// banks.
static int resident_bytes(const conv1d_convolution *p, const conv1d_gpu *gpu, int channels,
                          int positions) {
    if (p->transposed || p->group_in % 16 != 0 || !p->original.weights_aligned ||
        p->groups * ceil_div(p->group_out, channels) > gpu->multiprocessors)
        return 0;
    const int64_t step_bytes = 32 * round_up(smaller(channels, p->group_out), 8) + 16;
    const int64_t bytes = (int64_t)p->group_in / 16 * p->taps * step_bytes;
    // Beside them go the results, and three stages of 16 inputs or more.
    const int64_t window = (int64_t)positions * p->stride + (int64_t)(p->taps - 1) * p->dilation;
    const double others = 2.0 * channels * positions + larger(96 * (double)(window + 64), 40 << 10);
    return (double)bytes + others + (4 << 10) <= gpu->shared_bytes ? (int)bytes : 0;
}

conv1d_tile conv1d_wgmma_tile(const conv1d_convolution *p, const conv1d_gpu *gpu, int64_t runs,
                              int64_t length) {
    conv1d_tile best = {.microseconds = INFINITY};
    // Half the channels mean twice the positions, whose input a stride makes too large.
    const int fewest = p->group_out > 64 && p->stride > 1 ? 128 : 64;
    for (int channels = p->group_out > 64 ? 128 : 64; channels >= fewest; channels -= 64) {
        for (int width = 64; width <= 192; width += 64) {
            const int positions = width * 128 / channels;
            const int64_t kinds = p->groups * ceil_div(p->group_out, channels);
            const int64_t tiles = runs * ceil_div(length, positions) * kinds;
            const double each = wgmma_tile_time(p, channels, positions);
            conv1d_tile tile = {.channels = channels, .positions = positions};
            tile.microseconds =
                (tiles < gpu->multiprocessors ? 2.3 : 2.73) + packing_time(p) +
                with_memory(p, (double)ceil_div(tiles, gpu->multiprocessors) * each);
            keep_faster(&best, tile);

            tile.resident_bytes = resident_bytes(p, gpu, channels, positions);
            if (tile.resident_bytes == 0)
                continue;
            const int64_t rounds = ceil_div(tiles, gpu->multiprocessors / kinds * kinds);
            tile.microseconds =
                2.3 + 2.6e-5 * tile.resident_bytes + with_memory(p, (double)rounds * each);
            keep_faster(&best, tile);
        }
    }
    return best;
}

bool conv1d_im2col_packs(const conv1d_convolution *p) {
    return p->transposed || (int64_t)p->group_in * p->taps % 8 != 0 || !p->original.weights_aligned;
}

// `busy` is the share of the multiprocessors that compete for the L2 cache.
static double im2col_slice_time(const conv1d_convolution *p, const conv1d_windows *windows,
                                int columns, double busy) {
    // Taps that lie a multiple of 64 bytes apart meet in the banks.
    const double picking =
        (0.16 + 0.0018 * columns) * ((int64_t)p->group_in * p->taps <= 16 ? 0.25 : 1) +
        (p->taps > 1 && p->dilation % 32 == 0 ? 0.3 : 0);
    const double per_byte = p->in_length % 16 == 0 ? 7.7e-6 : 14.8e-6;
    // A short row has padding at both ends of every window.
    const double clearing =
        0.037 * p->pad_left / larger(4, 1 << windows->lane_bits) + (windows->slack > 0 ? 0.15 : 0);
    const double load = 0.088 +
                        (double)(windows->rows * windows->pitch) * per_byte * (0.28 + busy) +
                        0.00025 * columns + (!windows->aligned && p->pad_left > 0 ? clearing : 0);
    return overlapped(windows->matrices ? 0.0034 * columns : picking, load);
}

conv1d_tile conv1d_im2col_tile(const conv1d_convolution *p, const conv1d_gpu *gpu) {
    conv1d_tile best = {.microseconds = INFINITY};
    const conv1d_windows windows = conv1d_im2col_windows(p);
    const int phases = p->original.phases;
    // Offsets into the windows have 16 bits.
    if (p->layout != CONV1D_NCL || phases > CONV1D_IM2COL_BAND ||
        (windows.rows + 1) * windows.pitch + windows.slack >= 1 << 16)
        return best;

    // Where storing takes most of the time, ragged tiles overlap by 16 outputs or more.
    const int64_t slices = windows.slices;
    const bool ragged = phases > 1 || p->out_length % 8 != 0;
    const int overlap = phases % 2 ? 16 : 8;
    const int positions =
        CONV1D_IM2COL_POSITIONS - (ragged && slices * overlap <= 32 ? overlap : 0);
    const int64_t rows = p->batch * p->groups * ceil_div(p->out_length, positions);
    const int64_t bands = ceil_div(p->original.group_out, CONV1D_IM2COL_BAND / phases);

    const double setting_up = 1.4 + (conv1d_im2col_packs(p) ? packing_time(p) : 0);

    for (int columns = 32; columns <= 256; columns += columns < 64 ? 32 : 64) {
        const int64_t channel_tiles = ceil_div(bands, columns / CONV1D_IM2COL_BAND),
                      tiles = rows * channel_tiles;
        if (conv1d_share_im2col_memory(&windows, gpu, columns, tiles).bytes == 0)
            break;
        for (int bits = 0; bits <= 3 && 1 << bits <= slices; bits++) {
            // All clusters must run at once, and large ones leave some multiprocessors over.
            const int64_t blocks = tiles << bits;
            if (bits > 0 && blocks > gpu->multiprocessors * (bits == 1 ? 11 : 10) / 11)
                break;
            const double busy =
                (double)smaller(blocks, gpu->multiprocessors) / gpu->multiprocessors;
            const double summing = (double)ceil_div(slices, 1 << bits) *
                                       im2col_slice_time(p, &windows, columns, busy) +
                                   0.46 + 0.0036 * columns;
            const double storing = (ragged ? 0.003 : 0.0037) * (columns >> bits);
            const double rounds = (double)ceil_div(blocks, gpu->multiprocessors);
            const double time = setting_up +
                                with_memory(p, rounds * overlapped(summing, storing) + storing) +
                                (bits > 0 ? 0.23 + 0.019 * columns : 0);
            const bool twins =
                !windows.aligned && bits == 0 && channel_tiles % 2 == 0 && slices > 2;
            keep_faster(&best, (conv1d_tile){columns, positions, bits, twins, 0, time});
        }
        if (tiles == rows)
            break;
    }
    return best;
}
