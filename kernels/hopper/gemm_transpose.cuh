// Brings NCL input into a stage on Hopper. TMA delivers it as it lies in memory, and
// some warps then transpose it in place, eight channels by eight positions at a time.
//
// TMA needs rows that are 16 bytes apart, which those of an odd length are not. But every
// eighth row is, so a unit is then made of every eighth channel, and the weights are ordered to
// match. A unit's rows all start equally far past a 16-byte boundary, and transposing undoes that.
#pragma once

#include "../gemm/gemm.cuh"
#include "hopper.cuh"

namespace conv1d {

constexpr int transpose_warps = 6;
constexpr int transpose_rounds = 12; // of four matrices each, held in registers
constexpr int transpose_matrices = 4 * transpose_warps * transpose_rounds;
constexpr int transpose_lead = 7; // rows in front of the stage's first, for what comes too early

// A raw stage has a box for each distance past a 16-byte boundary, with a row for each channel.
struct RawBoxes {
    int count_bits;
    int matrices; // of a unit
    int pitch;    // of the rows: an odd number of 16 bytes, which spreads them over the banks
};

// Where a unit's input starts in the tensor that TMA sees.
struct UnitSource {
    int position; // in its own channel
    int column, row;

    __device__ UnitSource(const Convolution &conv, const GemmTiling &tiling, const Tile &tile,
                          int chunk, int unit) {
        const ChunkSource source(conv, tiling, tile, chunk);
        unit += source.channel >> 3;
        position = source.position;
        column = (unit & ((1 << tiling.interleave_bits) - 1)) * int(conv.in_length) + position;
        row = unit >> tiling.interleave_bits << 3;
    }
};

__device__ inline void load_raw(const Convolution &conv, const GemmTiling &tiling,
                                const RawBoxes &raw, const CUtensorMap &map, const Tile &tile,
                                int chunk, char *stage, Barrier &landed) {
    const int bytes = 16 * tiling.row_steps() * raw.pitch;
    landed.arrive_after(bytes);
#pragma unroll 1
    for (int box = 0; box < 1 << raw.count_bits; box++, stage += bytes >> raw.count_bits) {
        const UnitSource source(conv, tiling, tile, chunk, box);
        landed.copy_box(stage, map, {source.column >> 3 << 1, source.row, tile.group, tile.sample});
    }
}

// One thread's part in transposing a stage. Eight lanes stay with one unit, and take every third,
// sixth or twelfth of its matrices.
struct Transposer {
    const Convolution &conv;
    const GemmTiling &tiling;
    const RawBoxes &raw;
    int thread;
    int first_row = INT_MAX, position = 0; // of the thread, in the stage and in its channel
    int targets[transpose_rounds] = {};

    __device__ int unit_bits() const {
        return tiling.row_bits - 4;
    }

    __device__ int unit() const {
        return thread >> 3 & ((1 << unit_bits()) - 1);
    }

    __device__ int first_matrix() const {
        return thread >> 3 >> unit_bits();
    }

    __device__ int matrix_step() const {
        return 4 * transpose_warps >> unit_bits();
    }

    // The targets change only with the distance past a 16-byte boundary.
    __device__ void prepare(const Tile &tile, int chunk) {
        const UnitSource source(conv, tiling, tile, chunk, unit());
        const int row = 8 * first_matrix() + (thread & 7) - (source.column & 7);
        position = source.position + row;
        if (row == first_row)
            return;
        first_row = row;
#pragma unroll
        for (int i = 0; i < transpose_rounds; i++)
            targets[i] = tiling.swizzle(
                tiling.row_offset(row + 8 * matrix_step() * i + transpose_lead) + 16 * unit());
    }

    __device__ void transpose(char *stage) const {
        // The shuffle tells the compiler that a warp agrees on this.
        const int left = __shfl_sync(~0u, raw.matrices - first_matrix(), 0);
        const int step = opaque(matrix_step());
        const int box = unit() & ((1 << raw.count_bits) - 1);
        const int place = (box << unit_bits() | unit()) >> raw.count_bits;
        const char *source = stage + (8 * place + (thread & 7)) * raw.pitch + 16 * first_matrix();
        uint32_t words[transpose_rounds][4];
#pragma unroll
        for (int i = 0; i < transpose_rounds; i++)
            if (i * step < left)
                load_matrices_transposed(words[i], source + 16 * step * i);
        sync_threads<3, 32 * transpose_warps>();
#pragma unroll
        for (int i = 0; i < transpose_rounds; i++)
            if (i * step < left)
                store_matrices<false>(stage + targets[i], words[i]);

        // Interleaved channels follow each other, so TMA cannot tell where one ends.
        if (tiling.interleave_bits == 0 ||
            __all_sync(~0u, position >= 0 && position + 8 * left <= conv.in_length))
            return;
        __syncwarp();
#pragma unroll
        for (int i = 0; i < transpose_rounds; i++)
            if (i * step < left && !within(position + 8 * step * i, int(conv.in_length)))
                *reinterpret_cast<uint4 *>(stage + targets[i]) = {};
    }
};

} // namespace conv1d
