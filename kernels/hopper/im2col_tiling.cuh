// How gemm_im2col cuts a convolution into tiles, and what it keeps in shared memory.
#pragma once

#include "../common/launch.cuh"
#include "hopper.cuh"
#include "tile_choice.h"

namespace conv1d {

constexpr int im2col_positions = CONV1D_IM2COL_POSITIONS;
constexpr int im2col_depth = CONV1D_IM2COL_DEPTH;
constexpr int im2col_band = CONV1D_IM2COL_BAND;
constexpr int im2col_row_gap = CONV1D_IM2COL_ROW_GAP;
constexpr int im2col_most_stages = CONV1D_IM2COL_MOST_STAGES;
constexpr int im2col_multipliers = 2 * im2col_positions;
constexpr int im2col_team = 128; // threads that load, and as many that store

// A column of the product is one phase of one channel. A band of columns holds whole channels, and
// so has unused ones where the phases do not divide it.
struct Im2colTiling {
    unsigned tiles;
    Divisor channel_tiles, groups, position_tiles, taps, phases;
    int tile_channels, band_channels;
    int tile_positions; // from one tile to the next: fewer than it sums, where they overlap
    int depth, slice_depth, slices;
    bool twins;                   // as in conv1d_tile
    int split_bits;               // log2 of the blocks that share a tile's slices
    int own_octets, own_channels; // that each of them adds up and stores

    conv1d_im2col_memory memory;
    int weights_offset, windows_offset; // from the results
    bool keeps_weights;      // all of a block's tiles have the same, and each slice has a stage
    int box_bytes, box_step; // of the weights; the step is in rows
    int rows, row_elements, pitch; // of the windows; the pitch is in bytes

    int lane_bits;          // as in conv1d_windows
    int padded_length;      // the input, up to the last position that is read
    int64_t last_box;       // the last row of the tensor at which a box of ragged windows can start
    bool aligned, matrices; // as in conv1d_windows
    bool clears_padding;    // where TMA cannot put zeros there
    bool loads_boxes, stores_boxes; // whole stages and tiles
    unsigned prefetch_bytes;

    // Of a channel in the results.
    __device__ int row_length() const {
        return im2col_positions * phases.value;
    }
};

struct Im2colMaps {
    CUtensorMap input, weights, output;
};

// The results, the weights and the windows follow it, each in a ring of its own.
struct alignas(1024) Im2colShared {
    // With the next slice's table at hand, its inputs can be read as soon as they have come.
    struct Tables {
        uint32_t own[im2col_depth / 2]; // only for a tile's first slice
        uint32_t next[im2col_depth / 2];
    };

    float biases[2][im2col_multipliers];
    Tables tables[im2col_most_stages];
    Ring<im2col_most_stages> weights_ring, windows_ring;
    Ring<2> results_ring;                   // "empty" also means that the biases are there
    Barrier landed[im2col_most_stages];     // windows whose padding is not yet cleared
    Barrier twin_empty[im2col_most_stages]; // the twin has room for windows too
    Barrier received;                       // the other blocks' sums

    __device__ char *results(const Im2colTiling &tiling, int slot) {
        return reinterpret_cast<char *>(this + 1) + slot * tiling.memory.results_bytes;
    }

    __device__ char *weights(const Im2colTiling &tiling, int slot) {
        return results(tiling, 0) + tiling.weights_offset + slot * tiling.memory.weight_bytes;
    }

    __device__ char *windows(const Im2colTiling &tiling, int slot) {
        return results(tiling, 0) + tiling.windows_offset + slot * tiling.memory.window_bytes;
    }
};

static_assert(sizeof(Im2colShared) == CONV1D_IM2COL_HEADER_BYTES);

struct Im2colTile {
    int sample, group;
    int channel; // within the group
    int position;

    __device__ Im2colTile(const Im2colTiling &tiling, unsigned index) {
        const Division channels = tiling.channel_tiles.divide(int(index));
        const Division groups = tiling.groups.divide(channels.quotient);
        const Division positions = tiling.position_tiles.divide(groups.quotient);
        sample = positions.quotient;
        group = groups.remainder;
        channel = channels.remainder * tiling.tile_channels;
        position = positions.remainder * tiling.tile_positions;
    }
};

// A block's tiles, and its slices of each.
struct Im2colShare {
    unsigned first_tile, tile_step;
    int rank, first_slice, end_slice;

    __device__ explicit Im2colShare(const Im2colTiling &tiling)
        : first_tile(blockIdx.x >> tiling.split_bits), tile_step(gridDim.x >> tiling.split_bits),
          rank(blockIdx.x & ((1 << tiling.split_bits) - 1)),
          first_slice(rank * tiling.slices >> tiling.split_bits),
          end_slice((rank + 1) * tiling.slices >> tiling.split_bits) {
    }
};

} // namespace conv1d
