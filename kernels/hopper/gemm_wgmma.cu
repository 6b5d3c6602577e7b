// Shares out gemm_wgmma's shared memory, and describes its tensors.
#include "gemm_wgmma.cuh"
#include "tensor_map.cuh"
#include "tile_choice.h"

namespace conv1d {

static void try_boxes(CUtensorMap &map, const Convolution &conv, GemmTiling &tiling) {
    if (tiling.loader == Loader::copy && conv.stride <= 8 &&
        describe_tensor(map, conv.buffers.input,
                        {{conv.group_in, 1 << (tiling.row_bits - 1)},
                         {conv.groups},
                         {conv.in_length, tiling.box_rows, conv.stride},
                         {conv.batch}}))
        tiling.loader = Loader::tma;
}

static void try_transposing(CUtensorMap &map, const Convolution &conv, GemmTiling &tiling,
                            RawBoxes &raw, int most_bytes) {
    int bits = 0;
    while ((conv.in_length << bits) % 8 != 0)
        bits++;
    const int block = 8 << bits; // the channels that are interleaved with each other
    if (tiling.row_step != 1 || conv.in_length >= 1 << 27 ||
        conv.group_in % (tiling.folded ? block : 1 << bits) != 0 ||
        round_up(conv.group_in, block) > round_up(conv.group_in, 16) ||
        misalignment(input_of<half>(conv)) != 0)
        return;

    // A warp takes four matrices at once, so those of a stage come in fours.
    const int units = 2 * tiling.row_steps();
    raw.matrices = round_up(ceil_div(tiling.rows + transpose_lead, 8), units == 2 ? 2 : 1);
    raw.pitch = 16 * (raw.matrices | 1);
    raw.count_bits = std::min(bits, tiling.row_bits - 4);
    // Four rows more than a multiple of eight put two phases in different banks.
    const int phase_rows =
        round_up(ceil_div(8 * raw.matrices + transpose_lead, tiling.phases.value), 4) | 4;
    const int bytes = round_up(
        std::max(tiling.phases.value * phase_rows << tiling.row_bits, 8 * units * raw.pitch), 1024);
    if (units * raw.matrices > transpose_matrices || bytes > most_bytes ||
        !describe_tensor(map, conv.buffers.input,
                         {{(conv.in_length << bits) / 4, raw.pitch / 8},
                          {conv.group_in >> bits, 8 * units >> raw.count_bits},
                          {conv.groups},
                          {conv.batch}},
                         BoxKind::words))
        return;
    tiling.loader = Loader::tma_transpose;
    tiling.interleave_bits = bits;
    tiling.phase_rows = phase_rows;
    tiling.stage_bytes = bytes;
}

static bool describe_output(CUtensorMap &map, const Convolution &conv, const GemmTiling &tiling) {
    if (tiling.store_bytes != 16 || conv.original.phases > 1 ||
        (tiling.runs.joined && conv.layout == CONV1D_NCL))
        return false;
    const Axis channels = {conv.group_out,
                           conv.layout == CONV1D_NCL ? std::min(conv.group_out, 64) : 64},
               positions = {tiling.runs.length, 64};
    if (conv.layout == CONV1D_NCL)
        return describe_tensor(map, conv.buffers.output,
                               {positions, channels, {conv.groups}, {conv.batch}});
    return describe_tensor(map, conv.buffers.output,
                           {channels, {conv.groups}, positions, {tiling.runs.count}});
}

constexpr int least_weight_stages = 4;

// Each further stage goes to the ring that holds fewer steps ahead of the one in use. Shallow tiles
// wait for memory, which more of their input in flight only slows down.
static void share_room(WgmmaLayout &layout, const GemmTiling &tiling, int room, bool resident) {
    const int batch_bytes = wgmma_batch_steps * layout.weight_step_bytes;
    const int chunk_steps = tiling.chunk_steps(0);
    int inputs = 2, weights = resident ? 0 : least_weight_stages;
    for (;;) {
        const int left = room - inputs * tiling.stage_bytes - weights * batch_bytes;
        const bool input_fits =
            inputs < most_stages && tiling.stage_bytes <= left &&
            (tiling.chunks > 1 || inputs < 3 || inputs * tiling.stage_bytes < 64 << 10);
        const bool weights_fit = !resident && weights < most_stages && batch_bytes <= left;
        if (input_fits && (!weights_fit || inputs < 3 ||
                           (inputs - 1) * chunk_steps <= (weights - 1) * wgmma_batch_steps))
            inputs++;
        else if (weights_fit)
            weights++;
        else
            break;
    }
    layout.input_stages = inputs;
    layout.weight_stages = weights;
}

// Rows of NCL output that start inside a 32-byte sector share it with the tile before them. A
// sector that leaves the cache half written has to be read back.
static bool tiles_share_sectors(const Convolution &conv) {
    const auto address = reinterpret_cast<uintptr_t>(conv.buffers.output);
    return conv.layout == CONV1D_NCL && (address | 2 * conv.out_length) % 32 != 0;
}

struct WgmmaLaunch {
    TensorMaps maps;
    GemmTiling tiling;
    int shared_bytes;
    WgmmaLayout layout;
};

static WgmmaLaunch prepare_launch(const Convolution &conv, const Gpu &gpu) {
    const Runs runs = choose_runs(conv, conv.group_out > 64 ? 64 : 128);
    const conv1d_tile tile = conv1d_wgmma_tile(&conv, &gpu, runs.count, runs.length);
    const TileSize size = {tile.channels, tile.positions};
    const int squares_bytes = size.channels * size.positions * int(sizeof(half));
    const int tail_bytes = int(sizeof(Rings)) + 16 * std::min(conv.taps, most_unfolded_taps);
    const int budget = gpu.shared_bytes - 1024;
    const int room = budget - squares_bytes - tail_bytes;
    const int batch_bytes = wgmma_batch_steps * size.channels * step_bytes;
    const int resident_bytes = round_up(tile.resident_bytes, 1024);
    const bool resident = resident_bytes > 0;
    const int input_room = room - (resident ? resident_bytes : least_weight_stages * batch_bytes);
    const bool ncl = conv.layout == CONV1D_NCL;
    // Transposing rounds a stage up, by about an eighth.
    const int preferred_bytes = std::min(input_room / 3, ncl ? transpose_matrices * 112 : INT_MAX);
    GemmTiling tiling = choose_tiling(conv, runs, size, preferred_bytes, input_room / 2);

    WgmmaLayout layout = {};
    TensorMaps maps = {};
    if (!runs.joined && (!tiling.folded || conv.group_in % 16 == 0)) {
        if (ncl)
            try_transposing(maps.input, conv, tiling, layout.raw, input_room / 2);
        else
            try_boxes(maps.input, conv, tiling);
    }
    layout.stores_boxes = describe_output(maps.output, conv, tiling);

    layout.weight_step_bytes =
        resident ? tile.resident_bytes / tiling.steps : tiling.weight_step_bytes();
    layout.taps = Divisor(conv.taps);
    share_room(layout, tiling, room - resident_bytes, resident);
    layout.weights_offset = layout.input_stages * tiling.stage_bytes;
    layout.squares_offset =
        layout.weights_offset + resident_bytes + layout.weight_stages * batch_bytes;
    layout.rings_offset = layout.squares_offset + squares_bytes;
    layout.lead_batches = tiling.chunk_steps(0) > wgmma_batch_steps ? 2 : 1;
    // That saves transposing it again, but stores neighbouring positions far apart in time.
    layout.keeps_input = ncl && !resident && tiling.channel_tiles.value > 1 &&
                         tiling.chunks < layout.input_stages && !tiles_share_sectors(conv);

    return {maps, tiling, layout.rings_offset + tail_bytes, layout};
}

Packing packing_for_gemm_wgmma(const Convolution &conv, const Gpu &gpu) {
    const WgmmaLaunch ready = prepare_launch(conv, gpu);
    return ready.layout.weight_stages > 0 ? ready.tiling.packing() : Packing{};
}

cudaError_t launch_gemm_wgmma(const Convolution &conv, const Queue &queue) {
    WgmmaLaunch ready = prepare_launch(conv, queue.gpu);
    const GemmTiling &tiling = ready.tiling;
    const int positions = tiling.tile_positions * tiling.tile_channels / 128;
    // A block with resident weights must meet the same channels in all of its tiles.
    const int kinds =
        ready.layout.weight_stages == 0 ? conv.groups * tiling.channel_tiles.value : 1;
    const int64_t blocks = count_blocks(tiling.tiles, queue.gpu.multiprocessors / kinds * kinds,
                                        queue.follows_packing);
    ready.layout.tiles_each = unsigned(tiling.tiles / blocks);
    ready.layout.tiles_over = unsigned(tiling.tiles % blocks);
    ready.layout.tile_step = ready.layout.keeps_input ? 1 : unsigned(blocks);
    ready.layout.prefetch_bytes = prefetch_share(conv, blocks);
    Grid grid = {tiling.tiles, blocks, tuning::gemm_wgmma.threads, ready.shared_bytes,
                 queue.gpu.shared_bytes - 1024};
    grid.starts_early = true;
    return with_16_bit_type(conv, [&](auto element) {
        using T = decltype(element);
        const auto kernel = positions == 64    ? gemm_wgmma<T, 64>
                            : positions == 128 ? gemm_wgmma<T, 128>
                                               : gemm_wgmma<T, 192>;
        return launch(kernel, grid, queue, conv, tiling, ready.layout, ready.maps);
    });
}

// Compiled for anything but sm_90a the kernel is empty, and has no registers for its sums.
bool wgmma_runs() {
    cudaFuncAttributes attributes = {};
    if (cudaFuncGetAttributes(&attributes, gemm_wgmma<half, 192>) != cudaSuccess)
        cudaGetLastError();
    return attributes.numRegs > 192 / 2;
}

} // namespace conv1d
