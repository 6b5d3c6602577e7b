// Fills gemm_im2col's stages. Every instruction takes a lone warp some cycles, so each has one job.
#pragma once

#include "im2col_tiling.cuh"

namespace conv1d {

// The windows of one slice. They are copied in aligned vectors, so each starts a little into its
// row.
//
// TMA's strides must be multiples of 16 bytes, which those of ragged channels are not. So it sees
// the input as one line, with the strides of one and two channels rounded down. Windows then drift
// along their rows, and are back in place after eight.
struct Windows {
    int first_channel; // of the group; it moves back where a box would leave the tensor
    int origin;        // the position at which the windows start
    int64_t start;     // of the first one, in elements past the vector that the tensor starts in
    int length;

    __device__ Windows(const Convolution &conv, const Im2colTiling &tiling, const Im2colTile &tile,
                       int slice)
        : first_channel(tiling.taps.divide(slice * tiling.slice_depth).quotient),
          origin(tile.position * conv.stride - conv.pad_left), length(int(conv.in_length)) {
        const int64_t before = int64_t(tile.sample) * conv.in_channels + tile.group * conv.group_in;
        first_channel = int(min(int64_t(first_channel), tiling.last_box - before));
        start = (before + first_channel) * length + origin + misalignment(input_of<half>(conv));
    }

    __device__ int4 ragged_box() const {
        return {int(start >> 3 << 1), 0, 0, 0};
    }

    __device__ int lead(int row) const {
        return int(start & 7) + (row & 1) * (length & 7) + (row >> 1 & 3) * (2 * length & 7);
    }
};

template <class T>
struct Im2colLoader {
    const Convolution &conv;
    const Im2colTiling &tiling;
    const Im2colMaps &maps;
    Im2colShared &shared;

    // A warp sets up barriers one at a time, so each takes a few.
    __device__ void prepare(int warp) const {
        const int slot = warp % 8;
        if (threadIdx.x % 32 == 0 && slot < im2col_most_stages) {
            const int requests = tiling.matrices ? 2 : tiling.loads_boxes ? 1 : 32;
            if (warp < 8) {
                shared.weights_ring.full[slot].init(1);
                shared.weights_ring.empty[slot].init(im2col_multipliers);
                shared.landed[slot].init(requests);
            } else {
                shared.windows_ring.full[slot].init((tiling.clears_padding ? 32 : requests) +
                                                    (tiling.matrices ? 0 : 32));
                shared.windows_ring.empty[slot].init(im2col_multipliers);
                shared.twin_empty[slot].init(1);
            }
        } else if (threadIdx.x % 32 == 0 && warp / 2 == 3) {
            shared.results_ring.empty[warp % 2].init(im2col_team);
            shared.results_ring.full[warp % 2].init(im2col_multipliers);
        } else if (threadIdx.x == 32 * 15) {
            shared.received.init(1);
        }
        publish_barriers();
        if (threadIdx.x == 32 * 6)
            prefetch_map(maps.weights);
        if (threadIdx.x == 32 * 7 && tiling.loads_boxes)
            prefetch_map(maps.input);
        if (threadIdx.x == 32 * 8 && tiling.stores_boxes)
            prefetch_map(maps.output);
        if (threadIdx.x == 32 * 9)
            prefetch_input(conv, tiling.prefetch_bytes);
        // Columns past the depth read a row of zeros, after each stage's windows.
        if (!tiling.matrices && warp < tiling.memory.window_stages) {
            char *zeros = shared.windows(tiling, warp) + tiling.rows * tiling.pitch;
#pragma unroll 1
            for (int i = 16 * (threadIdx.x % 32); i < tiling.pitch; i += 16 * 32)
                *reinterpret_cast<uint4 *>(zeros + i) = {};
        }
        __syncthreads();
        if (tiling.twins)
            sync_cluster();
    }

    // For windows that no box can bring: requests the vectors of one that hold any of its channel,
    // and gives their bytes.
    __device__ int request_window(const Windows &windows, int row, char *target,
                                  Barrier &full) const {
        const int lead = windows.lead(row), position = windows.origin - lead;
        const int begin = max(-position, 0) & ~7,
                  end = min(windows.length - position, tiling.row_elements);
        const T *input = input_of<T>(conv);
        const T *source =
            input - misalignment(input) + windows.start + int64_t(row) * windows.length - lead;
        int vectors_end = (end + 7) & ~7;
        if (end <= begin)
            return 0;
        if (source + vectors_end > input + conv.batch * conv.in.batch) {
            // The tensor ends inside that vector.
            vectors_end -= 8;
#pragma unroll 1
            for (int i = vectors_end; i < end; i++)
                reinterpret_cast<T *>(target)[i] = source[i];
            fence_async_proxy();
        }
        if (vectors_end > begin)
            full.copy_bytes(target + 2 * begin, source + begin, 2 * (vectors_end - begin));
        return 2 * (vectors_end - begin);
    }

    // Lists where each of a slice's 64 columns starts in its windows, in the order in which lanes
    // read them.
    __device__ void list_columns(const Im2colTile &tile, int slice, uint32_t *table) const {
        const Windows windows(conv, tiling, tile, slice);
        const int lane = threadIdx.x % 32;
        uint32_t pair = 0;
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const auto [channel, tap] = tiling.taps.divide(slice * im2col_depth + 2 * lane + i);
            const int row = channel - windows.first_channel;
            const int offset = row * tiling.pitch + 2 * (windows.lead(row) + tap * conv.dilation);
            pair |= uint32_t(channel < conv.group_in ? offset : tiling.rows * tiling.pitch)
                    << 16 * i;
        }
        table[lane % 4 * 8 + lane / 4] = pair;
    }

    // Boxes of aligned input come with zeros for what lies outside it. Other windows have whatever
    // was there.
    __device__ void clear_padding(const Windows &windows, char *rows) const {
        const int after = max(windows.length - windows.origin, 0),
                  last = tiling.padded_length - windows.origin;
        if (windows.origin >= 0 && after >= min(last, tiling.row_elements))
            return;
        const int bits = tiling.lane_bits, lane = threadIdx.x % 32,
                  first = lane & ((1 << bits) - 1);
#pragma unroll 1
        for (int row = lane >> bits; row < tiling.rows; row += 32) {
            const int lead = windows.lead(row), room = tiling.row_elements - lead;
            uint16_t *window = reinterpret_cast<uint16_t *>(rows + row * tiling.pitch) + lead;
#pragma unroll 1
            for (int i = first; i < min(-windows.origin, room); i += 1 << bits)
                window[i] = 0;
#pragma unroll 1
            for (int i = after + first; i < min(last, room); i += 1 << bits)
                window[i] = 0;
        }
        fence_async_proxy();
    }

    __device__ void request_weights(const Im2colTile &tile, int slice, int slot) const {
        Barrier &full = shared.weights_ring.full[slot];
        int row = (tile.group * conv.original.group_out + tile.channel) * conv.original.phases;
        full.arrive_after(tiling.memory.weight_bytes);
        wait_for_earlier_kernel();
#pragma unroll 1
        for (int done = 0; done < tiling.memory.weight_bytes;
             done += tiling.box_bytes, row += tiling.box_step)
            full.copy_box(shared.weights(tiling, slot) + done, maps.weights,
                          {slice * tiling.slice_depth, row, 0, 0});
    }

    // Matrices come in two boxes, and windows in one, which counts in words of four elements.
    __device__ void request_box(const Im2colTile &tile, const Windows &windows, int box, char *rows,
                                Barrier &landed) const {
        const int bytes = tiling.rows * tiling.pitch >> tiling.matrices;
        const int along = tiling.matrices ? windows.origin + 64 * box : windows.origin >> 3 << 1;
        const int4 at = tiling.aligned ? int4{along, windows.first_channel, tile.group, tile.sample}
                                       : windows.ragged_box();
        landed.arrive_after(bytes);
        wait_for_earlier_kernel();
        landed.copy_box(rows + box * bytes, maps.input, at);
    }

    // Twins take turns to request windows for both.
    __device__ void request_twin_boxes(const Windows &windows, int slice, RingCursor at,
                                       Barrier &landed) const {
        landed.arrive_after(tiling.rows * tiling.pitch);
        shared.twin_empty[at.slot].arrive_in(~blockIdx.x & 1);
        shared.twin_empty[at.slot].wait(at.parity);
        wait_for_earlier_kernel();
        if ((slice ^ blockIdx.x) & 1)
            landed.copy_box_twice(shared.windows(tiling, at.slot), maps.input,
                                  windows.ragged_box());
    }

    __device__ void request_rows(const Windows &windows, char *rows, Barrier &landed) const {
        int bytes = 0;
        wait_for_earlier_kernel();
#pragma unroll 1
        for (int row = threadIdx.x % 32;
             row < min(tiling.rows, conv.group_in - windows.first_channel); row += 32)
            bytes += request_window(windows, row, rows + row * tiling.pitch, landed);
        landed.arrive_after(bytes);
    }

    // Calls action(tile, slice, place in the ring) for each of the block's slices in turn.
    template <class Action>
    __device__ void for_each_slice(int stages, Action action) const {
        const Im2colShare share(tiling);
        RingCursor at;
        for (unsigned index = share.first_tile; index < tiling.tiles; index += share.tile_step) {
            const Im2colTile tile(tiling, index);
#pragma unroll 1
            for (int slice = share.first_slice; slice < share.end_slice;
                 slice++, at.advance(stages))
                action(tile, slice, at);
        }
    }

    __device__ void load_weights() const {
        const int stages = tiling.memory.weight_stages;
        bool kept = false;
        for_each_slice(stages, [&](const Im2colTile &tile, int slice, RingCursor at) {
            shared.weights_ring.empty[at.slot].wait(at.parity ^ 1);
            if (kept)
                shared.weights_ring.full[at.slot].arrive();
            else
                request_weights(tile, slice, at.slot);
            kept |= tiling.keeps_weights && slice == tiling.slices - 1;
        });
    }

    __device__ void load_windows(int box) const {
        const int stages = tiling.memory.window_stages;
        Barrier *landed = tiling.clears_padding ? shared.landed : shared.windows_ring.full;
        for_each_slice(stages, [&](const Im2colTile &tile, int slice, RingCursor at) {
            const Windows windows(conv, tiling, tile, slice);
            shared.windows_ring.empty[at.slot].wait(at.parity ^ 1);
            if (tiling.twins)
                request_twin_boxes(windows, slice, at, landed[at.slot]);
            else if (tiling.loads_boxes)
                request_box(tile, windows, box, shared.windows(tiling, at.slot), landed[at.slot]);
            else
                request_rows(windows, shared.windows(tiling, at.slot), landed[at.slot]);
        });
    }

    __device__ void list_tables() const {
        const int stages = tiling.memory.window_stages, first = Im2colShare(tiling).first_slice;
        for_each_slice(stages, [&](const Im2colTile &tile, int slice, RingCursor at) {
            shared.windows_ring.empty[at.slot].wait(at.parity ^ 1);
            if (slice == first)
                list_columns(tile, slice, shared.tables[at.slot].own);
            list_columns(tile, slice + 1, shared.tables[at.slot].next);
            shared.windows_ring.full[at.slot].arrive();
        });
    }

    __device__ void clear_windows() const {
        const int stages = tiling.memory.window_stages;
        for_each_slice(stages, [&](const Im2colTile &tile, int slice, RingCursor at) {
            const Windows windows(conv, tiling, tile, slice);
            shared.landed[at.slot].wait(at.parity);
            clear_padding(windows, shared.windows(tiling, at.slot));
            shared.windows_ring.full[at.slot].arrive();
        });
    }

    __device__ void run(int warp) const {
        const bool leads = threadIdx.x % 32 == 0;
        if (warp == 0 && leads)
            load_weights();
        else if (warp == 1 && !tiling.matrices)
            list_tables();
        else if ((warp == 1 || warp == 2) && (leads || !tiling.loads_boxes))
            load_windows(2 - warp);
        else if (warp == 3 && tiling.clears_padding)
            clear_windows();
    }
};

} // namespace conv1d
