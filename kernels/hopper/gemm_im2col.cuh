// The matrix product on Hopper for 16-bit NCL input that is read only a few times: few taps, large
// strides and transposed convolutions. Transposing such input would cost more than multiplying it.
// So it stays as it lies in memory, and each thread picks its part of the left-hand matrix
// (positions by depth, known as im2col) straight into registers. The depth runs through the taps,
// then the channels, as PyTorch's weights do, so that these seldom need packing.
//
//   warps   phase      reads                  writes
//   8       request    weights, by TMA        a stage of weights
//   10      request    input, by TMA          a stage of windows: a row for each channel
//   9       list                              its table: where each column starts in them
//   11      clear      ragged windows         zeros for their padding
//   0-7     multiply   a slice, 64 deep       sums, in registers
//   0-7     fill       sums                   results: rows in shared memory
//   12-15   store      results                the output, while the next tile is summed
//
//    windows                        depth 16       32 to 256 channels
//   +-------------------+          +--------+      +---------------+      +--------+
//   | channel c     ### |  table   | 64 pos |      |    weights    |      |  sums  |  warpgroup 0
//   | channel c+1   ### |  ----->  +--------+  x   +---------------+  ->  +--------+
//   | ...               |          | 64 pos |                             |  sums  |  warpgroup 1
//   +-------------------+          +--------+                             +--------+
//
// Where tiles are too few to fill the GPU, the blocks of a cluster share one tile's depth.
// Otherwise two blocks may be twins, which load ragged windows once for both.
#pragma once

#include "im2col_load.cuh"
#include "im2col_results.cuh"
#include "im2col_split.cuh"
#include "im2col_store.cuh"

namespace conv1d {

template <class T, int Channels>
struct Im2colMultiplier {
    using Sums = float[Channels / 2];
    using Tables = Im2colShared::Tables;
    const Convolution &conv;
    const Im2colTiling &tiling;
    Im2colShared &shared;
    int warpgroup;
    RingCursor weights = {}, windows = {};

    // Every thread arrives for itself, here and in the loaders, so that racecheck can follow.
    static __device__ void hand_back(Ring<im2col_most_stages> &ring, int slot) {
        if (slot >= 0)
            ring.empty[slot].arrive();
    }

    // ptxas refuses one instruction with as many sums as a thread starts with registers.
    template <class Start>
    __device__ void start_step(Sums &sums, int step, Start start) const {
        constexpr int parts = Channels == 256 ? 2 : 1, weight_bytes = Channels * 2 * im2col_depth;
        const Descriptor rows = describe_rows(shared.weights(tiling, 0), 7);
#pragma unroll
        for (int i = 0; i < parts; i++)
            start(reinterpret_cast<float(*)[Channels / 2 / parts]>(sums)[i],
                  rows.plus((weights.slot * weight_bytes + i * weight_bytes / 2) / 16 + 2 * step));
    }

    // A thread's elements of a slice, on their way from the windows to wgmma.
    struct Picker {
        uint32_t first, further; // its two positions in the first stage of windows
        uint32_t tables;
        uint32_t table[8], elements[32];

        __device__ void read_table(int slot, int offset) {
            load_shared_vector(table, tables + slot * sizeof(Tables) + offset);
            load_shared_vector(table + 4, tables + slot * sizeof(Tables) + offset + 16);
        }

        // A dot product adds one half of a pair in a single instruction.
        __device__ void pick(int step, int stage) {
#pragma unroll
            for (int i = 8 * step; i < 8 * step + 8; i++)
                elements[i] = load_16_bits(__dp2a_lo(table[i / 4], i % 2 ? 0x100u : 0x001u,
                                                     (i / 2 % 2 ? further : first) + stage));
        }

        __device__ void join(int step, uint32_t (&words)[4]) const {
#pragma unroll
            for (int i = 0; i < 4; i++)
                words[i] =
                    __byte_perm(elements[8 * step + 2 * i], elements[8 * step + 2 * i + 1], 0x5410);
            pin(words);
        }
    };

    __device__ void end_windows(Picker &picker) {
        picker.read_table(windows.slot, offsetof(Tables, next));
        shared.windows_ring.empty[windows.slot].arrive();
        windows.advance(tiling.memory.window_stages);
    }

    // Once a step has started, the same step's elements of the next slice are picked.
    template <int Steps, bool PicksNext>
    __device__ void multiply_slice(Sums &sums, Picker &picker, uint32_t (&left)[4][4], int &used) {
        shared.weights_ring.full[weights.slot].wait(weights.parity);
#pragma unroll
        for (int step = 0; step < Steps; step++) {
            // This step of the slice before must be done, and at the third step all of it.
            if (step < 2)
                wgmma_wait<3>();
            if (step == 2) {
                wgmma_wait<2>();
                hand_back(shared.weights_ring, used);
            }
            picker.join(step, left[step]);
            wgmma_begin();
            start_step(sums, step,
                       [&](auto &part, uint64_t b) { wgmma<T>(part, left[step], b, true); });
            wgmma_commit();
            if (PicksNext && step == 0)
                shared.windows_ring.full[windows.slot].wait(windows.parity);
            if (PicksNext)
                picker.pick(step, windows.slot * tiling.memory.window_bytes);
        }
        if (PicksNext)
            end_windows(picker);
        used = weights.slot;
        weights.advance(tiling.memory.weight_stages);
    }

    // One step is enough only for a tile of one slice.
    template <int Steps>
    __device__ void multiply_windows(Sums &sums, int slices) {
        const int lane = threadIdx.x % 32, position = threadIdx.x / 32 * 16 + lane / 4;
        Picker picker;
        picker.first =
            opaque(shared_address(shared.windows(tiling, 0)) + 2 * position * conv.stride);
        picker.further = opaque(picker.first + 16 * conv.stride);
        picker.tables = opaque(shared_address(shared.tables) + lane % 4 * 32);
        shared.windows_ring.full[windows.slot].wait(windows.parity);
        picker.read_table(windows.slot, offsetof(Tables, own));
#pragma unroll
        for (int step = 0; step < Steps; step++)
            picker.pick(step, windows.slot * tiling.memory.window_bytes);
        end_windows(picker);
        uint32_t left[4][4];
        int used = -1;
#pragma unroll 1
        for (; Steps > 1 && slices > 1; slices--)
            multiply_slice<Steps, true>(sums, picker, left, used);
        multiply_slice<Steps, false>(sums, picker, left, used);
        wgmma_wait<0>();
        pin(sums);
        hand_back(shared.weights_ring, used);
    }

    // With one aligned tap, wgmma reads the input itself.
    template <int Steps>
    __device__ void multiply_matrices(Sums &sums, int slices) {
        int used_weights = -1, used_windows = -1;
        const auto hand_both_back = [&] {
            hand_back(shared.weights_ring, used_weights);
            hand_back(shared.windows_ring, used_windows);
        };
#pragma unroll 1
        for (; slices > 0; slices--) {
            const Descriptor lines =
                describe_lines(shared.windows(tiling, windows.slot) + warpgroup * Steps * 16 * 128);
            shared.weights_ring.full[weights.slot].wait(weights.parity);
            shared.windows_ring.full[windows.slot].wait(windows.parity);
            wgmma_begin();
#pragma unroll
            for (int step = 0; step < Steps; step++)
                start_step(sums, step, [&](auto &part, uint64_t b) {
                    wgmma<T, true>(part, lines.plus(128 * step), b, true);
                });
            wgmma_commit();
            wgmma_wait<1>();
            hand_both_back();
            used_weights = weights.slot, used_windows = windows.slot;
            weights.advance(tiling.memory.weight_stages);
            windows.advance(tiling.memory.window_stages);
        }
        wgmma_wait<0>();
        pin(sums);
        hand_both_back();
    }

    __device__ void run() {
        const Im2colShare share(tiling);
        const int slices = share.end_slice - share.first_slice;
        RingCursor results;
        unsigned index = share.first_tile;
        for (;; index += share.tile_step, results.advance(tiling.memory.results_stages)) {
            Sums sums = {};
            pin(sums);
            if (!tiling.matrices && tiling.depth <= 16)
                multiply_windows<1>(sums, slices);
            else if (!tiling.matrices)
                multiply_windows<4>(sums, slices);
            else if (tiling.slice_depth == 64)
                multiply_matrices<4>(sums, slices);
            else if (tiling.slice_depth == 48)
                multiply_matrices<3>(sums, slices);
            else
                multiply_matrices<2>(sums, slices);
            if (tiling.split_bits > 0)
                add_partial_sums(sums, tiling, shared, opaque(share.rank));
            Im2colResults<T, Channels>{conv, tiling, shared, results}.fill(sums);
            if (index + share.tile_step >= tiling.tiles)
                break;
        }
        if (!tiling.stores_boxes)
            Im2colStorer<T, Channels>{conv, tiling, shared}.template copy_tile<8>(index, results);
    }
};

// Multipliers take the registers that the other warps can spare.
template <class T, int Channels>
__global__ void CONV1D_BOUNDS(tuning::im2col)
    gemm_im2col(Convolution conv, Im2colTiling tiling, const __grid_constant__ Im2colMaps maps) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    constexpr int team_registers = Channels == 256 ? 56 : 80;
    extern __shared__ Im2colShared im2col_shared[];
    const Im2colLoader<T> loader = {conv, tiling, maps, *im2col_shared};
    let_next_kernel_start();
    // The shuffle tells the compiler that a warp agrees on this.
    const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
    loader.prepare(warp);
    if (warp < 8) {
        raise_registers<2 * tuning::im2col.registers - team_registers>();
        Im2colMultiplier<T, Channels>{conv, tiling, *im2col_shared, warp / 4}.run();
    } else {
        lower_registers<team_registers>();
        if (warp < 12)
            loader.run(warp % 4);
        else
            Im2colStorer<T, Channels>{conv, tiling, *im2col_shared}.run(maps.output);
    }
#endif
}

} // namespace conv1d
