// Takes gemm_im2col's results to the output: by TMA, if the output's rows are aligned. Otherwise a
// warp copies every eighth row, since those all lie equally far past a 16-byte boundary.
#pragma once

#include "im2col_tiling.cuh"

namespace conv1d {

template <class T, int Columns>
struct Im2colStorer {
    const Convolution &conv;
    const Im2colTiling &tiling;
    Im2colShared &shared;

    __device__ T load_bias(const Im2colTile &tile, int column) const {
        const int row = column / im2col_band * tiling.band_channels +
                        tiling.phases.divide(column % im2col_band).quotient;
        return bias_of<T>(conv, tile.group * conv.original.group_out +
                                    min(tile.channel + row, conv.original.group_out - 1));
    }

    // Every sixteenth row, for half a warp.
    struct Rows {
        const uint16_t *from;
        uint16_t *to;
        int count, from_step;
        int64_t to_step;
    };

    // Copies the vector that starts at element `at` of each row, `Words` into an aligned one.
    template <int Words>
    static __device__ void copy_vectors(Rows rows, int at) {
        rows.from += at & ~7;
        rows.to += at;
#pragma unroll 4
        for (int i = 0; i < rows.count; i++, rows.from += rows.from_step, rows.to += rows.to_step) {
            const uint4 *source = reinterpret_cast<const uint4 *>(rows.from);
            const uint4 low = source[0], high = source[1];
            const uint32_t words[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
            const auto word = [&](int w) {
                return __funnelshift_r(words[Words + w], words[Words + w + 1], 16 * at);
            };
            store_words(rows.to, {word(0), word(1), word(2), word(3)});
        }
    }

    __device__ void copy_out(const Im2colTile &tile, const char *results, int first_row,
                             int end_row) const {
        const int thread = opaque(threadIdx.x), lane = thread % 16,
                  pitch = tiling.row_length() + im2col_row_gap;
        const int row = first_row + thread / 16 % 2 * 8, length = int(conv.original.out_length);
        const int position = tile.position * tiling.phases.value - conv.original.crop;
        const int channel = tile.group * conv.original.group_out + tile.channel + row;
        Rows rows = {reinterpret_cast<const uint16_t *>(results) + row * pitch,
                     output_of<uint16_t>(conv) + (tile.sample * conv.out.batch + position) +
                         int64_t(channel) * length,
                     (end_row - row + 15) >> 4, 16 * pitch, 16 * int64_t(length)};
        // The elements from `begin` to `end` lie inside the output, and vectors start at `aligned`.
        int begin = max(-position, 0), end = min(tiling.row_length(), length - position);
        // Tiles that overlap meet at a 32-byte sector, so that none is written in two halves.
        if (tiling.tile_positions < im2col_positions) {
            const int skip = int(-reinterpret_cast<uintptr_t>(rows.to) % 32 / 2);
            if (tile.position > 0)
                begin = skip;
            if (tile.position + tiling.tile_positions < conv.out_length)
                end = min(end, skip + tiling.tile_positions * tiling.phases.value);
        }
        const int aligned = begin + (-misalignment(rows.to + begin) & 7);
#pragma unroll 1
        for (int at = aligned + 8 * lane; at + 8 <= end; at += 128) {
            const int words = at / 2 % 4;
            if (words == 0)
                copy_vectors<0>(rows, at);
            else if (words == 1)
                copy_vectors<1>(rows, at);
            else if (words == 2)
                copy_vectors<2>(rows, at);
            else
                copy_vectors<3>(rows, at);
        }
        const int at = lane < 8 ? begin + lane : aligned + (max(end - aligned, 0) & ~7) + lane - 8;
        if (at >= (lane < 8 ? min(aligned, end) : end))
            return;
#pragma unroll 4
        for (int i = 0; i < rows.count; i++, rows.from += rows.from_step, rows.to += rows.to_step)
            rows.to[at] = rows.from[at];
    }

    // The channels of a tile that this block of the cluster owns.
    __device__ int2 own_rows(const Im2colTile &tile) const {
        const int first = Im2colShare(tiling).rank * tiling.own_channels;
        return {first, min(min(first + tiling.own_channels, tiling.tile_channels),
                           conv.original.group_out - tile.channel)};
    }

    template <int Warps>
    __device__ void copy_tile(unsigned index, RingCursor at) const {
        const Im2colTile tile(tiling, index);
        const auto [first, end] = own_rows(tile);
        shared.results_ring.full[at.slot].wait(at.parity);
#pragma unroll 1
        for (int row = first + threadIdx.x / 32 % Warps; row < min(first + 8, end); row += Warps)
            copy_out(tile, shared.results(tiling, at.slot), row, end);
    }

    __device__ void store_boxes(unsigned index, RingCursor at, const CUtensorMap &output) const {
        const Im2colTile tile(tiling, index);
        const auto [first, end] = own_rows(tile);
        const int box = threadIdx.x / 64 % 2;
        shared.results_ring.full[at.slot].wait(at.parity);
        if (threadIdx.x % 64 == 0 && first < end)
            store_box(shared.results(tiling, at.slot) + (box * Columns + first) * 128, output,
                      {tile.position + 64 * box, tile.channel + first, tile.group, tile.sample});
        wait_box_stores();
    }

    // A buffer is handed out with the biases of the tile that it will hold.
    __device__ void run(const CUtensorMap &output) const {
        constexpr int count = ceil_div(Columns, im2col_team);
        const Im2colShare share(tiling);
        const int thread = opaque(threadIdx.x) % im2col_team;
        T biases[count];
        const auto load_biases = [&](unsigned index) {
            const Im2colTile tile(tiling, min(index, tiling.tiles - 1));
#pragma unroll
            for (int i = 0; i < count; i++)
                biases[i] = load_bias(tile, opaque(thread) + i * im2col_team);
        };
        const auto hand_out = [&](int slot) {
#pragma unroll
            for (int i = 0; i < count; i++)
                shared.biases[slot][thread + i * im2col_team] = float(biases[i]);
            shared.results_ring.empty[slot].arrive();
        };
        if (tiling.split_bits > 0)
            join_cluster_barrier();
        wait_for_earlier_kernel();
#pragma unroll 1
        for (int slot = 0; slot < tiling.memory.results_stages; slot++) {
            load_biases(share.first_tile + slot * share.tile_step);
            hand_out(slot);
        }
        RingCursor at;
        for (unsigned index = share.first_tile; index < tiling.tiles;
             index += share.tile_step, at.advance(tiling.memory.results_stages)) {
            load_biases(index + tiling.memory.results_stages * share.tile_step);
            // The multipliers, which are more, copy the last tile themselves.
            if (tiling.stores_boxes)
                store_boxes(index, at, output);
            else if (index + share.tile_step < tiling.tiles)
                copy_tile<4>(index, at);
            else
                break;
            hand_out(at.slot);
        }
    }
};

} // namespace conv1d
