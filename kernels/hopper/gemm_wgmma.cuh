// The matrix product on Hopper, for 16-bit types. One block stays on each multiprocessor and walks
// the tiles. Some warps load input, one streams packed weights, and two warpgroups multiply 64
// channels each, or half of the positions each where a group has no more than 64 channels.
//
//   warps   phase       reads                       writes
//   14      request     input, by TMA               raw stage   [channel][position]   (NCL only)
//   8-13    transpose   raw stage                   input stage [position][channel], in place
//   15      request     packed weights, by TMA      weight stage, of four steps
//   0-7     load        small weights, once         resident weights, in place of those stages
//   0-7     multiply    input and weight stages     sums, in registers
//   0-7     store       sums                        squares of 64 by 64, then the output, by TMA
//
// Stages go round in rings, each with a barrier for "full" and one for "empty". Where TMA cannot
// bring the input, warps 8 to 14 load it. One step of a tile, for tap k:
//
//                  16 inputs        16 inputs                           64, 128 or 192 positions
//                 +---------+      +---------+ row 0                   +------------------------+
//   warpgroup 0   | weights |      |         | row k * dilation        |          sums          |
//   64 channels   +---------+  x   | ####### |   one row for      ->   +------------------------+
//   warpgroup 1   | weights |      | ####### |   each position         |          sums          |
//                 +---------+      |         |                         +------------------------+
//                                  +---------+ input stage
#pragma once

#include "../gemm/gemm_store.cuh"
#include "wgmma_load.cuh"
#include "wgmma_resident.cuh"

namespace conv1d {

template <class T, int Positions>
struct WgmmaMultiplier : WgmmaBlock {
    using Sums = float[Positions / 2];
    int warp, warpgroup = warp / 4;
    RingCursor input = {}, weight = {}, turn = {};

    // What a warpgroup has under way within a tile.
    struct Progress {
        Descriptor weights, rows;
        const uint4 *table;
        int batches = 0;
        int used_input = -1, used_weights = -1; // stages that wgmma may still be reading
    };

    __device__ void hand_back(Progress &at) const {
        if (threadIdx.x % 32 == 0 && at.used_weights >= 0)
            rings().weights.empty[at.used_weights].arrive();
        if (threadIdx.x % 32 == 0 && at.used_input >= 0)
            rings().inputs.empty[at.used_input].arrive();
        at.used_input = -1;
    }

    // A stage is handed back once the batch after it has been started. With steps in a loop, the
    // compiler would wait for each before it started the next.
    template <bool Resident, int Steps>
    __device__ void start_batch(Sums &sums, Progress &at) {
        const uint4 offsets = *at.table++;
        const uint32_t row_offsets[] = {offsets.x, offsets.y, offsets.z, offsets.w};
        const int step_units = layout.weight_step_bytes >> 4;
        const int first = Resident ? 0 : weight.slot * wgmma_batch_steps * step_units;
        if (!Resident)
            rings().weights.full[weight.slot].wait(weight.parity);
        wgmma_begin();
#pragma unroll
        for (int i = 0; i < Steps; i++)
            wgmma<T, Resident>(sums, at.weights.plus(first + i * step_units),
                               at.rows.plus(row_offsets[i]), at.batches > 0 || i > 0);
        wgmma_commit();
        if (++at.batches == layout.lead_batches && threadIdx.x == 0)
            rings().led[turn.slot].arrive();
        wgmma_wait<1>();
        hand_back(at);
        if (Resident) {
            at.weights.start += Steps * step_units;
        } else {
            at.used_weights = weight.slot;
            weight.advance(layout.weight_stages);
        }
    }

    template <bool Resident>
    __device__ void start_chunk(Sums &sums, Progress &at, int steps) {
#pragma unroll 1
        for (; steps >= 4; steps -= 4)
            start_batch<Resident, 4>(sums, at);
        if (steps == 3)
            start_batch<Resident, 3>(sums, at);
        else if (steps == 2)
            start_batch<Resident, 2>(sums, at);
        else if (steps == 1)
            start_batch<Resident, 1>(sums, at);
    }

    // Sums one tile. The second warpgroup lags, so that one multiplies while the other stores.
    __device__ void multiply(Sums &sums, int channel, int position, bool keep_input) {
        const Descriptor first_rows =
            describe_rows(shared + (position << tiling.row_bits), tiling.row_bits);
        Progress at = {describe_weights(weights() + channel * step_bytes), first_rows};
        if (warpgroup == 1)
            rings().led[turn.slot].wait(turn.parity);
        RingCursor next = input;
        for (int chunk = 0; chunk < tiling.chunks; chunk++, next.advance(layout.input_stages)) {
            at.rows.start = first_rows.start + next.slot * (tiling.stage_bytes >> 4);
            at.table = reinterpret_cast<const uint4 *>(step_table());
            rings().inputs.full[next.slot].wait(next.parity);
            if (tiling.loader == Loader::copy)
                fence_async_proxy();
            if (layout.weight_stages == 0)
                start_chunk<true>(sums, at, tiling.chunk_steps(chunk));
            else
                start_chunk<false>(sums, at, tiling.chunk_steps(chunk));
            at.used_input = keep_input ? -1 : next.slot;
        }
        if (!keep_input)
            input = next;
        turn.advance(most_stages);
        wgmma_wait<0>();
        pin(sums);
        hand_back(at);
    }

    // A warp has 16 channels of each square. Tensor cores wait while this runs, so it has no
    // branches, and its addresses differ only by constants.
    template <bool ChannelsLast>
    __device__ void fill_squares(Square<T, 64> *squares, const Sums &sums) const {
        const int lane = threadIdx.x % 32, row = lane % 8;
        const int channel = threadIdx.x / 32 % 4 * 16 + lane / 8 % 2 * 8, position = lane / 16 * 8;
        const int first = ChannelsLast ? squares->offset(position + row, channel)
                                       : squares->offset(channel + row, position);
#pragma unroll
        for (int i = 0; i < Positions / 16; i++) {
            const float *values = sums + 8 * i;
            store_matrices<ChannelsLast>(
                squares[i / 4].bytes + (ChannelsLast ? first + i % 4 * 2048 : first ^ i % 4 * 32),
                {pack<T>(values), pack<T>(values + 2), pack<T>(values + 4), pack<T>(values + 6)});
        }
    }

    __device__ void store(const Sums &sums, const Tile &tile, int channel, int position) const {
        constexpr int count = Positions / 64;
        const int thread = threadIdx.x % 128;
        auto *squares =
            reinterpret_cast<Square<T, 64> *>(shared + layout.squares_offset) + warpgroup * count;
        wait_box_stores();
        sync_warpgroup(warpgroup);
        if (tile.channel + channel + warp % 4 * 16 < conv.group_out) {
            if (conv.layout == CONV1D_NLC)
                fill_squares<true>(squares, sums);
            else
                fill_squares<false>(squares, sums);
        }
        fence_async_proxy();
        sync_warpgroup(warpgroup);

        if (!layout.stores_boxes) {
#pragma unroll 1
            for (int i = 0; i < count; i++)
                squares[i].template store<128>(conv, tiling, tile, channel, position + 64 * i,
                                               thread);
        } else if (thread % 32 == 0 && warp % 4 < count) {
            const int c = tile.channel + channel, p = tile.position + position + warp % 4 * 64;
            store_box(squares + warp % 4, maps.output,
                      conv.layout == CONV1D_NCL ? int4{p, c, tile.group, tile.sample}
                                                : int4{c, tile.group, p, tile.sample});
        }
    }

    __device__ void run() {
        const int channel = tiling.tile_channels > 64 ? 64 * warpgroup : 0;
        const int position = tiling.tile_channels > 64 ? 0 : Positions * warpgroup;
        const int row = channel + threadIdx.x / 32 % 4 * 16 + threadIdx.x % 32 / 4;
        const TileRange range(tiling, layout);
        Tile tile = find_tile(tiling, range.first);
        wait_for_earlier_kernel();
        if (layout.weight_stages == 0)
            load_resident_weights(*this, tile, warp);

        Sums sums = {};
        for (unsigned index = range.first;;) {
            T biases[2];
#pragma unroll
            for (int i = 0; i < 2; i++)
                biases[i] = tile.bias<T>(conv, tiling, row + 8 * i);
            multiply(sums, channel, position,
                     layout.keeps_input && tile.channel + tiling.tile_channels < conv.group_out);
#pragma unroll
            for (int i = 0; i < Positions / 2; i++)
                sums[i] += float(biases[i / 2 % 2]);
            activate(conv.activation, sums);
            store(sums, tile, channel, position);
            index += range.step;
            if (index >= range.end)
                break;
            tile = find_tile(tiling, index);
        }
        wait_box_stores();
    }
};

template <class T, int Positions>
__global__ void CONV1D_BOUNDS(tuning::gemm_wgmma)
    gemm_wgmma(Convolution conv, GemmTiling tiling, WgmmaLayout layout,
               const __grid_constant__ TensorMaps maps) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    extern __shared__ __align__(1024) char stages[];
    const WgmmaBlock block = {conv, tiling, layout, maps, stages};
    let_next_kernel_start();
    // The shuffle tells the compiler that a warp agrees on this.
    const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
    block.prepare(warp);
    if (warp < multiplier_threads / 32) {
        if constexpr (Positions == 192)
            raise_registers<152>();
        WgmmaMultiplier<T, Positions>{block, warp}.run();
    } else {
        if constexpr (Positions == 192)
            lower_registers<104>();
        WgmmaLoader<T>{block}.run(threadIdx.x - multiplier_threads);
    }
#endif
}

} // namespace conv1d
