// Fills gemm_wgmma's stages.
#pragma once

#include "../gemm/gemm_load.cuh"
#include "wgmma_layout.cuh"

namespace conv1d {

template <class T>
struct WgmmaLoader : WgmmaBlock {
    __device__ void load_boxes(const Tile &tile, int chunk, char *stage, Barrier &full) const {
        full.arrive_after(tiling.phases.value * tiling.phase_rows << tiling.row_bits);
        const ChunkSource source(conv, tiling, tile, chunk);
#pragma unroll 1
        for (int phase = 0; phase < tiling.phases.value; phase++) {
#pragma unroll 1
            for (int row = 0; row < tiling.phase_rows; row += tiling.box_rows) {
                full.copy_box(stage, maps.input,
                              {source.channel, tile.group,
                               source.position + row * conv.stride + phase, tile.sample});
                stage += tiling.box_rows << tiling.row_bits;
            }
        }
    }

    // Calls action(tile, chunk, place in the ring) for each input stage in turn.
    template <class Action>
    __device__ void for_each_stage(Action action) const {
        const TileRange range(tiling, layout);
        RingCursor at;
        for (unsigned index = range.first; index < range.end; index += range.step) {
            const Tile tile = find_tile(tiling, index);
            if (layout.keeps_input && index != range.first && tile.channel > 0)
                continue;
#pragma unroll 1
            for (int chunk = 0; chunk < tiling.chunks; chunk++, at.advance(layout.input_stages))
                action(tile, chunk, at);
        }
    }

    __device__ char *input_stage(RingCursor at) const {
        return shared + at.slot * tiling.stage_bytes;
    }

    __device__ void request_inputs() const {

        for_each_stage([&](const Tile &tile, int chunk, RingCursor at) {
            rings().inputs.empty[at.slot].wait(at.parity ^ 1);
            wait_for_earlier_kernel();
            if (tiling.loader == Loader::tma)
                load_boxes(tile, chunk, input_stage(at), rings().inputs.full[at.slot]);
            else
                load_raw(conv, tiling, layout.raw, maps.input, tile, chunk, input_stage(at),
                         rings().raw[at.slot]);
        });
    }

    __device__ void transpose_inputs(int thread) const {
        Transposer transposer = {conv, tiling, layout.raw, thread};
        for_each_stage([&](const Tile &tile, int chunk, RingCursor at) {
            transposer.prepare(tile, chunk);
            rings().raw[at.slot].wait(at.parity);
            transposer.transpose(input_stage(at));
            fence_async_proxy();
            rings().inputs.full[at.slot].arrive();
        });
    }

    __device__ void load_inputs(int thread) const {
        wait_for_earlier_kernel();
        for_each_stage([&](const Tile &tile, int chunk, RingCursor at) {
            rings().inputs.empty[at.slot].wait(at.parity ^ 1);
            StageLoader<T, loader_threads>(conv, tiling, tile, chunk, input_stage(at))
                .template load<4, 4>(thread);
            if (tiling.loader == Loader::copy) {
                rings().inputs.full[at.slot].arrive_after_copies();
            } else {
                fence_async_proxy();
                rings().inputs.full[at.slot].arrive();
            }
            // A stage's last, partial round falls to other warps each time.
            thread += thread < 64 ? loader_threads - 64 : -64;
        });
        wait_copies();
    }

    __device__ void load_weights() const {
        const int batch_bytes = wgmma_batch_steps * tiling.weight_step_bytes();
        const TileRange range(tiling, layout);
        RingCursor at;
        for (unsigned index = range.first; index < range.end; index += range.step) {
            const char *source = find_tile(tiling, index).packed_weights(conv);
            for (int chunk = 0; chunk < tiling.chunks; chunk++) {
                for (int left = tiling.chunk_steps(chunk) * tiling.weight_step_bytes(); left > 0;
                     left -= batch_bytes, at.advance(layout.weight_stages)) {
                    const int bytes = min(left, batch_bytes);
                    Barrier &full = rings().weights.full[at.slot];
                    rings().weights.empty[at.slot].wait(at.parity ^ 1);
                    full.arrive_after(bytes);
                    wait_for_earlier_kernel();
                    full.copy_bytes(weights() + at.slot * batch_bytes, source, bytes);
                    source += bytes;
                }
            }
        }
    }

    __device__ void run(int thread) const {
        if (thread >= loader_threads) {
            if (thread == loader_threads && layout.weight_stages > 0)
                load_weights();
        } else if (tiling.loader != Loader::tma && tiling.loader != Loader::tma_transpose) {
            load_inputs(thread);
        } else if (thread == 32 * transpose_warps) {
            request_inputs();
        } else if (thread < 32 * transpose_warps && tiling.loader == Loader::tma_transpose) {
            transpose_inputs(thread);
        }
    }
};

} // namespace conv1d
