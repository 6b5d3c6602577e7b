// Turns gemm_im2col's sums into results in shared memory: a row for each channel, with its phases
// side by side.
//
// A thread has columns 8 j + 2 (lane % 4) + {0, 1}, at positions lane / 4 + {0, 8} of its warp.
#pragma once

#include "im2col_tiling.cuh"

namespace conv1d {

template <class T, int Columns>
struct Im2colResults {
    using Sums = float[Columns / 2];
    const Convolution &conv;
    const Im2colTiling &tiling;
    Im2colShared &shared;
    RingCursor at;

    __device__ void finish(Sums &sums) const {
        const float2 *biases =
            reinterpret_cast<const float2 *>(shared.biases[at.slot]) + threadIdx.x % 4;
#pragma unroll
        for (int i = 0; i < Columns / 2; i += 2) {
            sums[i] += biases[i / 4 * 4].x;
            sums[i + 1] += biases[i / 4 * 4].y;
        }
        activate(conv.activation, sums);
    }

    // For TMA, each warpgroup's half of the rows is a swizzled box of its own.
    __device__ void fill_rows(const Sums &sums) const {
        const int thread = opaque(threadIdx.x), row = thread / 16 % 2 * 8 + thread % 8;
        const int byte = 2 * (thread / 32 * 16 + thread / 8 % 2 * 8);
        const int pitch = tiling.stores_boxes ? 128 : 2 * (im2col_positions + im2col_row_gap);
        char *target =
            shared.results(tiling, at.slot) + row * pitch +
            (tiling.stores_boxes ? byte / 128 * 128 * Columns + (byte % 128 ^ row % 8 * 16) : byte);
#pragma unroll
        for (int i = 0; i < Columns / 2; i += 8)
            store_matrices<true>(target + 2 * i * pitch,
                                 {pack<T>(sums + i), pack<T>(sums + i + 2), pack<T>(sums + i + 4),
                                  pack<T>(sums + i + 6)});
    }

    // With an even number of phases, a pair of columns is an aligned word of one row.
    template <class Piece>
    __device__ void fill_phases(const Sums &sums) const {
        constexpr int width = sizeof(Piece) / 2;
        const int thread = opaque(threadIdx.x), pitch = tiling.row_length() + im2col_row_gap;
        uint16_t *first = reinterpret_cast<uint16_t *>(shared.results(tiling, at.slot)) +
                          (thread / 32 * 16 + thread % 32 / 4) * tiling.phases.value;
#pragma unroll
        for (int column = 0; column < 8; column += width) {
            const auto [row, phase] =
                tiling.phases.divide(column / 2 * 8 + thread % 4 * 2 + column % 2);
            if (row >= tiling.band_channels)
                continue;
            uint16_t *target = first + row * pitch + phase;
#pragma unroll
            for (int band = 0; band < Columns / im2col_band;
                 band++, target += tiling.band_channels * pitch) {
#pragma unroll
                for (int i = 0; i < 2; i++) {
                    const uint32_t pair = pack<T>(sums + 16 * band + column / 2 * 4 + 2 * i);
                    *reinterpret_cast<Piece *>(target + 8 * i * tiling.phases.value) =
                        Piece(pair >> column % 2 * 16);
                }
            }
        }
    }

    __device__ void fill(Sums &sums) const {
        shared.results_ring.empty[at.slot].wait(at.parity);
        finish(sums);
        if (tiling.phases.value == 1)
            fill_rows(sums);
        else if (tiling.phases.value % 2 == 0)
            fill_phases<uint32_t>(sums);
        else
            fill_phases<uint16_t>(sums);
        if (tiling.stores_boxes)
            fence_async_proxy();
        shared.results_ring.full[at.slot].arrive();
    }
};

} // namespace conv1d
