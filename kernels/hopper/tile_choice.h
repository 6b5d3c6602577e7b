// Chooses each Hopper kernel's tile, by a model of its time. Both take what conv1d_as_product
// gives.
#ifndef CONV1D_TILE_CHOICE_H
#define CONV1D_TILE_CHOICE_H

#include "im2col_memory.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct conv1d_tile {
    int channels;        // of the product
    int positions;       // from one tile to the next
    int split_bits;      // log2 of the blocks that share a tile's depth
    bool twins;          // two blocks with neighbouring channels share their input
    int resident_bytes;  // of weights that stay in shared memory; 0 where they stream
    double microseconds; // infinite where the kernel cannot run
} conv1d_tile;

// Tiles are cut from `runs` runs of `length` positions.
conv1d_tile conv1d_wgmma_tile(const conv1d_convolution *product, const conv1d_gpu *gpu,
                              int64_t runs, int64_t length);
conv1d_tile conv1d_im2col_tile(const conv1d_convolution *product, const conv1d_gpu *gpu);

// Otherwise TMA reads the caller's weights as they are.
bool conv1d_im2col_packs(const conv1d_convolution *product);

#ifdef __cplusplus
}
#endif

#endif
