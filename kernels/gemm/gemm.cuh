// Dense and grouped convolution as a matrix product: output channels by positions.
//
// The depth of the product is walked in steps of 32 bytes. A stage of shared memory holds a chunk
// of input channels as one row per position. All taps of the chunk read those same rows, each from
// its own first row, so an input is loaded once per tile however long the filter is. Where that
// window is too large or the channels too few, taps are folded into the channels instead.
#pragma once

#include "../common/instructions.cuh"
#include "../common/launch.cuh"

namespace conv1d {

constexpr int step_bytes = 32;

constexpr int most_unfolded_taps = 512;

enum class Loader {
    copy,          // aligned, and in the order that the stage needs: 16 bytes at a time
    tma,           // the same, left to Hopper's TMA
    tma_transpose, // contiguous rows, brought by TMA and transposed in shared memory
    elements,      // contiguous rows: element by element
    pairs,         // the same, with 16-bit elements that pair up into aligned words
    gather         // anything
};

// Spreads eight neighbouring rows over all banks, the way wgmma and TMA do.
__device__ inline int swizzle(int offset, int row_bytes) {
    return offset ^ (offset >> 3 & (row_bytes - 16));
}

// The runs of output positions that are cut into tiles: one per sample, or one through all samples
// where each alone would leave most of a tile empty.
struct Runs {
    bool joined;
    int64_t count;
    int length;
};

struct TileSize {
    int channels, positions;
};

Runs separate_runs(const Convolution &conv);
Runs joined_runs(const Convolution &conv); // separate ones, where an int cannot count it
Runs choose_runs(const Convolution &conv, int shortest_tile);
int64_t count_tiles(const Convolution &conv, const Runs &runs, TileSize size);

// The channels of a product are the phases of the caller's channels, in the output's own order.
struct Phases {
    Divisor inner;

    Phases() = default;

    explicit Phases(const Convolution &conv)
        : inner(conv.layout == CONV1D_NCL ? conv.original.phases : conv.original.group_out) {
    }

    // The caller's channel within its group, and the phase.
    __device__ Division split(const Convolution &conv, int channel) const {
        const auto [slow, fast] = inner.divide(channel);
        return conv.layout == CONV1D_NCL ? Division{slow, fast} : Division{fast, slow};
    }
};

struct GemmTiling {
    Phases output_phases;
    Runs runs;
    Divisor sample_length; // a position in a run over this is the number of samples before it
    int tile_channels, tile_positions;
    int64_t tiles;
    Divisor channel_tiles, groups, position_tiles, group_in;

    int depth;     // channels, times taps where those are folded in
    Divisor taps;  // 1 where they are folded in
    int tap_steps; // steps that cover the depth once
    int steps;     // of all taps
    int chunks;
    bool folded;
    int interleave_bits; // log2 of the distance between the channels that share 16 bytes

    int row_bits;   // log2 of a row's bytes: 5, 6 or 7
    int rows;       // positions in a stage
    int row_step;   // input positions between two of them
    Divisor phases; // a stride's phases lie apart, so that a tap reads neighbouring rows
    int phase_rows;
    int box_rows; // what TMA can move at once: divides phase_rows
    int stage_bytes;

    // The portable kernel's own.
    int batch_steps; // steps of weights in one stage
    int shares;      // warps that take turns at the steps of the same outputs: 1, 2 or 4
    Loader loader;
    int store_bytes;

    Packing packing() const {
        return {Packing::steps, tile_channels, interleave_bits, folded};
    }

    __host__ __device__ int row_steps() const {
        return 1 << (row_bits - 5);
    }

    // The steps per tap in a chunk: the last may be narrow.
    __host__ __device__ int chunk_width(int chunk) const {
        return smaller(row_steps(), tap_steps - chunk * row_steps());
    }

    __host__ __device__ int chunk_steps(int chunk) const {
        return chunk_width(chunk) * taps.value;
    }

    __host__ __device__ int weight_step_bytes() const {
        return tile_channels * step_bytes;
    }

    __device__ int row_offset(int position) const {
        const auto [row, phase] = phases.divide(position);
        return (phase * phase_rows + row) << row_bits;
    }

    __device__ int swizzle(int offset) const {
        return conv1d::swizzle(offset, 1 << row_bits);
    }

    // Where a chunk's step starts in its stage. The steps run through the taps, then move along.
    __device__ int step_offset(const Convolution &conv, int step, int lead = 0) const {
        const auto [column, tap] = taps.divide(step);
        return row_offset(lead + tap * conv.dilation) + column * step_bytes;
    }
};

struct Tile {
    int sample, group;
    int channel; // within the group
    int position;
    int64_t weights; // bytes before its own

    __device__ const char *packed_weights(const Convolution &conv) const {
        return weight_of<char>(conv) + weights;
    }

    // Channels past the group's last get that one's bias.
    template <class T>
    __device__ T bias(const Convolution &conv, const GemmTiling &tiling, int row) const {
        const Division original =
            tiling.output_phases.split(conv, min(channel + row, conv.group_out - 1));
        return bias_of<T>(conv, group * conv.original.group_out + original.quotient);
    }
};

__device__ inline Tile find_tile(const GemmTiling &tiling, int index) {
    const auto [rest, channel_tile] = tiling.channel_tiles.divide(index);
    const auto [run, group] = tiling.groups.divide(rest);
    const auto [sample, position_tile] = tiling.position_tiles.divide(run);
    const int64_t step = int64_t(group * tiling.channel_tiles.value + channel_tile) * tiling.steps;
    return {sample, group, channel_tile * tiling.tile_channels,
            position_tile * tiling.tile_positions, step * tiling.weight_step_bytes()};
}

// Where a chunk of 16-bit elements starts in the input. It must not span two folded taps.
struct ChunkSource {
    int channel, position;

    __device__ ChunkSource(const Convolution &conv, const GemmTiling &tiling, const Tile &tile,
                           int chunk) {
        const Division column = tiling.group_in.divide(chunk << (tiling.row_bits - 1));
        channel = column.remainder;
        position = tile.position * conv.stride - conv.pad_left + column.quotient * conv.dilation;
    }
};

// Fills in only what finds a tile and stores it.
GemmTiling cut_tiles(const Convolution &conv, const Runs &runs, TileSize size);

// Also shapes the stages, with the widest rows whose stage fits `preferred_bytes`. The
// narrowest may take `most_bytes`.
GemmTiling choose_tiling(const Convolution &conv, const Runs &runs, TileSize size,
                         int preferred_bytes, int most_bytes);

} // namespace conv1d
