// Weights that fit in shared memory are resident: a block reads them once, as the caller has them,
// while its first input is on the way. That saves packing them, and streaming them for each tile.
//
// The caller's filters run through the taps first, and a step needs 16 inputs of one tap. So eight
// channels are transposed at a time, which gives a row of 16 bytes for each input and tap, and
// each row can go to an address of its own: [step][channel / 8][input % 16][channel % 8].
#pragma once

#include "wgmma_layout.cuh"

namespace conv1d {

// Where the row goes that lies `index` into a filter.
__device__ inline int resident_offset(const WgmmaBlock &block, int index) {
    const GemmTiling &tiling = block.tiling;
    const auto [input, tap] = block.layout.taps.divide(index);
    const int bits = tiling.interleave_bits, in_block = input & ((8 << bits) - 1);
    const int column = input - in_block + (in_block << 3 & ((8 << bits) - 1)) + (in_block >> bits) +
                       (tiling.folded ? tap * block.conv.group_in : 0);
    const int step = (column >> 4) * tiling.taps.value + (tiling.folded ? 0 : tap);
    return step * block.layout.weight_step_bytes + (column & 15) * 16;
}

// A warp takes parts of 32 channels by 64 weights, which are whole lines of the cache.
__device__ inline void load_resident_weights(const WgmmaBlock &block, const Tile &tile, int warp) {
    const Convolution &conv = block.conv;
    const int lane = threadIdx.x % 32, depth = conv.group_in * conv.taps;
    const int channels = min(block.tiling.tile_channels, conv.group_out - tile.channel);
    const int bits = (channels > 32) + (channels > 64), channel = (warp & ((1 << bits) - 1)) * 32;
    const uint16_t *filters =
        weight_of<uint16_t>(conv) + int64_t(tile.group * conv.group_out + tile.channel) * depth;
    // What lies past the last channel or the filter's end goes to the gap after the first step.
    const int gap = block.layout.weight_step_bytes - 16;
#pragma unroll 1
    for (int first = warp >> bits << 6; first < depth; first += 2 * multiplier_threads >> bits) {
        uint32_t words[4][2][4];
#pragma unroll
        for (int i = 0; i < 8; i++)
            load_words<4>(words[i / 2][i % 2],
                          filters + (min(channel + i / 2 * 8 + lane / 4, channels - 1) * depth +
                                     min(first + i % 2 * 32 + lane % 4 * 8, depth - 8)));
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int index = first + 32 * half + lane % 8 / 2 * 8 + lane / 8 * 2 + lane % 2;
            const int offset = resident_offset(block, index) + 32 * channel;
#pragma unroll
            for (int i = 0; i < 4; i++) {
                const bool exists = index < depth && channel + 8 * i < channels;
                store_matrices<true>(block.weights() + (exists ? offset + 256 * i : gap),
                                     words[i][half]);
            }
        }
    }
    fence_async_proxy();
    sync_threads<4, multiplier_threads>();
}

} // namespace conv1d
