// What gemm_wgmma keeps in shared memory, and which tiles a block takes.
#pragma once

#include "gemm_transpose.cuh"

namespace conv1d {

constexpr int most_stages = 8;
constexpr int wgmma_batch_steps = 4;
constexpr int multiplier_threads = 256;
constexpr int loader_threads = tuning::gemm_wgmma.threads - multiplier_threads - 32;

// Shared memory holds the input stages, the weights, the squares, the Rings, and then a table of
// where each step starts in an input stage.
struct WgmmaLayout {
    int input_stages;
    int weight_stages;     // 0 for resident weights
    int weight_step_bytes; // from one step's weights to the next
    int weights_offset, squares_offset, rings_offset;
    int lead_batches; // by which the first warpgroup keeps ahead of the second
    bool keeps_input; // a tile's input stays for the other channels' tiles
    bool stores_boxes;
    unsigned tiles_each, tiles_over; // all tiles, divided by the blocks
    unsigned tile_step;              // from one of a block's tiles to the next
    unsigned prefetch_bytes;
    Divisor taps; // the caller's, even where they are folded
    RawBoxes raw;
};

struct TensorMaps {
    CUtensorMap input, output;
};

struct Rings {
    Ring<most_stages> inputs, weights;
    Barrier raw[most_stages];
    Barrier led[most_stages]; // the first warpgroup has taken its lead in a tile
};

// A block's tiles. Blocks that run side by side share their input in the cache, unless each keeps
// its own in shared memory.
struct TileRange {
    unsigned first, end, step;

    __device__ TileRange(const GemmTiling &tiling, const WgmmaLayout &layout) {
        const auto share = [&](unsigned block) {
            return layout.tiles_each * block + min(block, layout.tiles_over);
        };
        first = layout.keeps_input ? share(blockIdx.x) : blockIdx.x;
        end = layout.keeps_input ? share(blockIdx.x + 1) : unsigned(tiling.tiles);
        step = layout.tile_step;
    }
};

// What all of a block's warps see.
struct WgmmaBlock {
    const Convolution &conv;
    const GemmTiling &tiling;
    const WgmmaLayout &layout;
    const TensorMaps &maps;
    char *shared;

    __device__ Rings &rings() const {
        return *reinterpret_cast<Rings *>(shared + layout.rings_offset);
    }

    __device__ uint32_t *step_table() const {
        return reinterpret_cast<uint32_t *>(&rings() + 1);
    }

    __device__ char *weights() const {
        return shared + layout.weights_offset;
    }

    // A warp sets up barriers one at a time, so each takes a few.
    __device__ void prepare(int warp) const {
        const bool transposes = tiling.loader == Loader::tma_transpose;
        const int slot = warp % most_stages;
        if (threadIdx.x % 32 == 0 && warp < most_stages) {
            rings().raw[slot].init(1);
            rings().inputs.full[slot].init(transposes                     ? 32 * transpose_warps
                                           : tiling.loader == Loader::tma ? 1
                                                                          : loader_threads);
            rings().inputs.empty[slot].init(multiplier_threads / 32);
        } else if (threadIdx.x % 32 == 0) {
            rings().led[slot].init(1);
            rings().weights.full[slot].init(1);
            rings().weights.empty[slot].init(multiplier_threads / 32);
        }
        publish_barriers();
        if (threadIdx.x == 32 && (transposes || tiling.loader == Loader::tma))
            prefetch_map(maps.input);
        if (threadIdx.x == 64 && layout.stores_boxes)
            prefetch_map(maps.output);
        if (threadIdx.x == 96)
            prefetch_input(conv, layout.prefetch_bytes);
#pragma unroll 1
        for (int step = threadIdx.x; step < wgmma_batch_steps * tiling.taps.value;
             step += tuning::gemm_wgmma.threads)
            step_table()[step] =
                tiling.step_offset(conv, step, transposes ? transpose_lead : 0) / 16;
        __syncthreads();
    }
};

} // namespace conv1d
