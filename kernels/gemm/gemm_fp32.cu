// The matrix product in true fp32, on every architecture. A stage holds a slice of the depth, as a
// row of weights and a row of gathered inputs for each tap of each input channel. A warp sums one
// or two squares of 32 channels by 32 positions, and a thread 8 by 4 of each, as outer products.
#include "gemm_store.cuh"

namespace conv1d {

constexpr int slice_depth = 16;

template <int Channels, int Positions>
struct Fp32Tile {
    static constexpr bool large =
        Channels * Positions == tuning::fp32.channels * tuning::fp32.positions;
    static constexpr int threads = large ? tuning::fp32.threads : tuning::fp32_small.threads;
    static constexpr int squares = Channels * Positions / (32 * threads);
    // A small tile's slice takes less time than a load.
    static constexpr int stages = large ? 2 : 4;

    struct alignas(16) Stage {
        float weights[slice_depth][Channels];
        float inputs[slice_depth][Positions + 4];
    };

    union Shared {
        Stage ring[stages];
        Square<float, 32> results[threads / 32];
    };

    using Sums = float[squares][32];

    // A large tile has no registers to keep what follows from this between slices.
    static __device__ int thread_index() {
        return (large ? opaque(threadIdx.x) : threadIdx.x) & (threads - 1);
    }

    // A thread's place in the tile. Lanes that read the same inputs lie side by side.
    static __device__ int first_channel(int thread) {
        return thread / 32 % (Channels / 32) * 32 + (thread % 2 + thread / 16 % 2 * 2) * 4;
    }

    static __device__ int first_position(int thread) {
        return thread / Channels * 32 * squares + thread / 2 % 8 * 4;
    }

    static __device__ void load_weights(const Convolution &conv, const GemmTiling &tiling,
                                        const Tile &tile, int slice, Stage &stage) {
        const int thread = thread_index(), pitch = round_up(conv.group_out, 4);
        const int channel = thread % (Channels / 4) * 4;
        constexpr int rows_at_once = 4 * threads / Channels;
        int row = thread / (Channels / 4);
        const float *source =
            weight_of<float>(conv) + tile.channel + channel +
            (int64_t(tile.group) * round_up(tiling.depth, 4) + (slice * slice_depth + row)) * pitch;
#pragma unroll
        for (int i = 0; i < slice_depth;
             i += rows_at_once, row += rows_at_once, source += rows_at_once * int64_t(pitch))
            copy_async(&stage.weights[row][channel], source,
                       tile.channel + channel < pitch && slice * slice_depth + row < tiling.depth);
    }

    // A thread gathers part of one row. Lanes lie along the layout's innermost axis.
    static __device__ void load_inputs(const Convolution &conv, const GemmTiling &tiling,
                                       const Tile &tile, int slice, Stage &stage) {
        constexpr int lanes = threads / slice_depth;
        const int thread = thread_index();
        const bool ncl = conv.layout == CONV1D_NCL;
        const int row = ncl ? thread / lanes : thread % 8 + thread / (8 * lanes) * 8;
        const int first = ncl ? thread % lanes : thread / 8 % lanes;
        const auto [tap, channel] = tiling.group_in.divide(slice * slice_depth + row);
        const int length = tap < conv.taps ? int(conv.in_length) : 0, pitch = int(conv.in.position);
        const int reach = tap * conv.dilation - conv.pad_left;
        const float *input = input_of<float>(conv) + tile.sample * conv.in.batch +
                             (tile.group * conv.group_in + channel) * conv.in.channel;
        float *target = &stage.inputs[row][first];
        if (tiling.runs.joined) {
#pragma unroll 1
            for (int i = 0; i < Positions; i += lanes) {
                const auto [sample, position] = tiling.sample_length.divide(
                    min(tile.position + first + i, tiling.runs.length - 1));
                const int at = position * conv.stride + reach;
                copy_word_async(target + i, input + sample * conv.in.batch + int64_t(at) * pitch,
                                within(at, length));
            }
            return;
        }
        if (tiling.loader == Loader::copy) {
            const int at = tile.position + 4 * first;
#pragma unroll
            for (int i = 0; i < Positions; i += 4 * lanes)
                copy_async(target + 3 * first + i, input + at + i, at + i < length);
            return;
        }
        int at = (tile.position + first) * conv.stride + reach;
#pragma unroll 8
        for (int i = 0; i < Positions; i += lanes, at += lanes * conv.stride)
            copy_word_async(target + i, input + int64_t(at) * pitch, within(at, length));
    }

    static __device__ void add_slice(Sums &sums, const Stage &stage) {
        const int thread = thread_index();
        const float *weights = &stage.weights[0][first_channel(thread)];
        const float *inputs = &stage.inputs[0][first_position(thread)];
#pragma unroll
        for (int k = 0; k < slice_depth; k++) {
            alignas(16) float a[8], b[4 * squares];
#pragma unroll
            for (int i = 0; i < 2; i++)
                reinterpret_cast<float4 *>(a)[i] =
                    *reinterpret_cast<const float4 *>(weights + k * Channels + 16 * i);
#pragma unroll
            for (int i = 0; i < squares; i++)
                reinterpret_cast<float4 *>(b)[i] =
                    *reinterpret_cast<const float4 *>(inputs + k * (Positions + 4) + 32 * i);
                // To and fro, so that each product shares a register with the one before it.
#pragma unroll
            for (int i = 0; i < 32 * squares; i++) {
                const int m = i / (4 * squares),
                          n = (m % 2 ? ~unsigned(i) : unsigned(i)) % (4 * squares);
                sums[n / 4][4 * m + n % 4] += a[m] * b[n];
            }
        }
    }

    // Stores a square at a time; the second then takes the place of the first.
    static __device__ void store(const Convolution &conv, const GemmTiling &tiling,
                                 const Tile &tile, Sums &sums, Square<float, 32> &square) {
#pragma unroll 1
        for (int done = 0; done < squares; done++) {
            const int thread = opaque(threadIdx.x) & (threads - 1);
            const int channel = first_channel(thread), position = first_position(thread);
            float values[32];
#pragma unroll
            for (int i = 0; i < 32; i++) {
                values[i] =
                    sums[0][i] + tile.bias<float>(conv, tiling, channel + i / 16 * 16 + i / 4 % 4);
                sums[0][i] = sums[squares - 1][i];
            }
            activate(conv.activation, values);
#pragma unroll
            for (int i = 0; i < 8; i++) {
                const float *row = values + 4 * i, *column = values + i / 4 * 16 + i % 4;
                const int c = channel % 16 + i / 4 * 16, p = position % 32;
                if (conv.layout == CONV1D_NCL)
                    reinterpret_cast<float4 &>(square.at(c + i % 4, p)) = {row[0], row[1], row[2],
                                                                           row[3]};
                else
                    reinterpret_cast<float4 &>(square.at(p + i % 4, c)) = {column[0], column[4],
                                                                           column[8], column[12]};
            }
            __syncwarp();
            square.store<32>(conv, tiling, tile, channel & ~31, (position & ~31) + 32 * done,
                             thread % 32);
            __syncwarp();
        }
    }
};

template <int Channels, int Positions>
__global__ void CONV1D_BOUNDS((Fp32Tile<Channels, Positions>::large ? tuning::fp32
                                                                    : tuning::fp32_small))
    gemm_fp32(Convolution conv, GemmTiling tiling) {
    using Block = Fp32Tile<Channels, Positions>;
#if __CUDA_ARCH__ < 900
    if (Block::large)
        return; // it would spill, and is not chosen
#endif
    __shared__ typename Block::Shared shared;
    let_next_kernel_start();
    const Tile tile = find_tile(tiling, blockIdx.x);
    const int slices = ceil_div(tiling.depth, slice_depth);
    typename Block::Sums sums = {};

    // Each round starts the loads of a later one. The first rounds have nothing to add.
#pragma unroll 1
    for (int slice = 1 - Block::stages; slice < slices; slice++) {
        wait_copy_groups<Block::stages - 2>();
        __syncthreads();
        const int later = slice + Block::stages - 1;
        if (later < slices) {
            Block::load_inputs(conv, tiling, tile, later,
                               shared.ring[unsigned(later) % Block::stages]);
            Block::load_weights(conv, tiling, tile, later,
                                shared.ring[unsigned(later) % Block::stages]);
        }
        if (slice >= 0)
            Block::add_slice(sums, shared.ring[unsigned(slice) % Block::stages]);
    }
    __syncthreads();
    Block::store(conv, tiling, tile, sums, shared.results[threadIdx.x / 32]);
}

Packing packing_for_gemm_fp32(const Convolution &, const Gpu &) {
    return {Packing::columns, 4, 0, true};
}

cudaError_t launch_gemm_fp32(const Convolution &conv, const Queue &queue) {
    struct Choice {
        void (*kernel)(Convolution, GemmTiling);
        TileSize size;
        int threads;
        int rate, overhead; // a tile takes rate * (depth + overhead), as measured
    };
    const Choice choices[] = {{gemm_fp32<128, 128>, {128, 128}, tuning::fp32.threads, 100, 130},
                              {gemm_fp32<64, 64>, {64, 64}, tuning::fp32_small.threads, 28, 50},
                              {gemm_fp32<32, 128>, {32, 128}, tuning::fp32_small.threads, 34, 50}};
    const int depth = conv.group_in * conv.taps;
    // Joining samples costs a division for each input, which pays only for short ones.
    const Runs runs = conv.out_length < 256 && conv.out_length % 64 != 0 ? joined_runs(conv)
                                                                         : separate_runs(conv);
    const auto cost = [&](const Choice &choice) {
        return ceil_div(count_tiles(conv, runs, choice.size), queue.gpu.multiprocessors) *
               choice.rate * double(depth + choice.overhead);
    };
    const Choice best =
        *std::min_element(choices + (queue.gpu.code_arch < 90), choices + 3,
                          [&](const Choice &a, const Choice &b) { return cost(a) < cost(b); });
    GemmTiling tiling = cut_tiles(conv, runs, best.size);
    tiling.depth = depth;
    const bool vectors = conv.layout == CONV1D_NCL && conv.taps == 1 && conv.stride == 1 &&
                         conv.pad_left == 0 &&
                         (conv.in_length | misalignment(input_of<float>(conv))) % 4 == 0;
    tiling.loader = vectors ? Loader::copy : Loader::gather;
    return launch(best.kernel, {tiling.tiles, tiling.tiles, best.threads}, queue, conv, tiling);
}

} // namespace conv1d
