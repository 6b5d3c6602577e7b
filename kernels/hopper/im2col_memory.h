// The sizes of what gemm_im2col keeps in shared memory. The choice of a tile needs them too.
#ifndef CONV1D_IM2COL_MEMORY_H
#define CONV1D_IM2COL_MEMORY_H

#include "../dispatch.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CONV1D_IM2COL_POSITIONS = 128, // that a tile sums
    CONV1D_IM2COL_DEPTH = 64,      // of a slice, which fills one stage, at most
    CONV1D_IM2COL_BAND = 32,       // columns that hold all phases of a whole number of channels
    CONV1D_IM2COL_ROW_GAP = 8,     // elements between rows of results, to spread them over banks
    CONV1D_IM2COL_MOST_STAGES = 4,
    CONV1D_IM2COL_HEADER_BYTES = 4096 // of shared memory, before the results
};

// The input in one stage of gemm_im2col: a row of `vectors` times 16 bytes for each channel.
typedef struct conv1d_windows {
    int64_t rows, vectors, pitch;
    int64_t slack;  // bytes after the rows, which only positions past the output read
    int lane_bits;  // log2 of the lanes of a warp that can share a row
    int64_t slices; // of a tile
    bool aligned;   // every channel starts at a multiple of 16 bytes
    bool matrices;  // and so does the only tap: the rows are the matrix to multiply
} conv1d_windows;

conv1d_windows conv1d_im2col_windows(const conv1d_convolution *product);

// How gemm_im2col shares out a multiprocessor's shared memory.
typedef struct conv1d_im2col_memory {
    int results_bytes, weight_bytes, window_bytes; // of one stage
    int results_stages, weight_stages, window_stages;
    int bytes; // of all; 0 where two slices do not fit
} conv1d_im2col_memory;

conv1d_im2col_memory conv1d_share_im2col_memory(const conv1d_windows *windows,
                                                const conv1d_gpu *gpu, int columns, int64_t tiles);

#ifdef __cplusplus
}
#endif

#endif
