// Cuts gemm_im2col's tiles, and describes its tensors.
#include "gemm_im2col.cuh"
#include "tensor_map.cuh"

namespace conv1d {

static Im2colTiling cut_tiles(const Convolution &conv, const conv1d_tile &tile,
                              const conv1d_windows &windows) {
    const int phases = conv.original.phases;
    Im2colTiling tiling = {};
    tiling.phases = Divisor(phases);
    tiling.band_channels = im2col_band / phases;
    tiling.tile_channels = tile.channels / im2col_band * tiling.band_channels;
    tiling.tile_positions = tile.positions;
    tiling.channel_tiles = Divisor(ceil_div(conv.original.group_out, tiling.tile_channels));
    tiling.groups = Divisor(conv.groups);
    tiling.position_tiles = Divisor(ceil_div(conv.out_length, tile.positions));

    tiling.taps = Divisor(conv.taps);
    tiling.depth = conv.group_in * conv.taps;
    tiling.slices = int(windows.slices);
    tiling.slice_depth = windows.matrices ? int(windows.rows) : im2col_depth;
    tiling.split_bits = tile.split_bits;
    // No channel's phases may be split between two blocks.
    const int unit = 8 % phases == 0 ? 1 : im2col_band / 8;
    tiling.own_octets = round_up(ceil_div(tile.channels / 8, 1 << tile.split_bits), unit);
    tiling.own_channels = tiling.own_octets * 8 * tiling.band_channels / im2col_band;

    tiling.rows = int(windows.rows);
    tiling.row_elements = 8 * int(windows.vectors);
    tiling.pitch = int(windows.pitch);
    tiling.lane_bits = windows.lane_bits;
    tiling.aligned = windows.aligned;
    tiling.matrices = windows.matrices;
    tiling.padded_length = int(conv.out_length - 1) * conv.stride +
                           (conv.taps - 1) * conv.dilation - conv.pad_left + 1;
    tiling.last_box = INT64_MAX;
    return tiling;
}

// The line ends where the box's last row reaches the word that the tensor ends in. See Windows.
static bool describe_ragged_input(CUtensorMap &map, const Convolution &conv, Im2colTiling &tiling) {
    const int64_t last_box = conv.batch * conv.in_channels - tiling.rows;
    const int counts[] = {std::min(tiling.rows, 2), std::min(ceil_div(tiling.rows, 2), 4),
                          ceil_div(tiling.rows, 8)};
    const int64_t strides[] = {conv.in_length / 8 * 8, 2 * conv.in_length / 8 * 8,
                               8 * conv.in_length};
    const int before = misalignment(input_of<half>(conv));
    int64_t line = before + conv.batch * conv.in.batch;
    Axis axes[4];
    for (int i = 0; i < 3; i++) {
        axes[i + 1] = {counts[i], counts[i], 1, 2 * strides[i]};
        line -= (counts[i] - 1) * strides[i];
    }
    axes[0] = {ceil_div(line, 4), tiling.pitch / 8};
    if (last_box < 0 || conv.in_length < 8 || line > INT_MAX ||
        !describe_tensor(map, input_of<half>(conv) - before, axes, BoxKind::words))
        return false;
    tiling.last_box = last_box;
    return true;
}

static bool describe_input(CUtensorMap &map, const Convolution &conv, Im2colTiling &tiling) {
    if (!tiling.aligned)
        return describe_ragged_input(map, conv, tiling);
    const Axis channels = {conv.group_in, tiling.rows};
    if (tiling.matrices)
        return describe_tensor(map, conv.buffers.input,
                               {{conv.in_length, 64}, channels, {conv.groups}, {conv.batch}});
    const Axis words = {conv.in_length / 4, tiling.pitch / 8};
    return describe_tensor(map, conv.buffers.input, {words, channels, {conv.groups}, {conv.batch}},
                           BoxKind::words);
}

static bool describe_output(CUtensorMap &map, const Convolution &conv, const Im2colTiling &tiling) {
    return conv.original.phases == 1 && conv.out_length % 8 == 0 &&
           misalignment(output_of<half>(conv)) == 0 &&
           describe_tensor(map, conv.buffers.output,
                           {{conv.out_length, 64},
                            {conv.group_out, tiling.own_channels},
                            {conv.groups},
                            {conv.batch}});
}

// Where bands leave columns unused, each has a box of weights to itself.
static bool describe_weights(CUtensorMap &map, const Convolution &conv, Im2colTiling &tiling,
                             int columns) {
    tiling.box_step = tiling.band_channels * conv.original.phases;
    const int box_rows = tiling.box_step == im2col_band ? columns : im2col_band;
    tiling.box_bytes = box_rows * 2 * im2col_depth;
    return describe_tensor(map, conv.buffers.weight,
                           {{round_up(tiling.depth, 8), im2col_depth},
                            {int64_t(conv.groups) * conv.group_out, box_rows},
                            {1},
                            {1}});
}

Packing packing_for_gemm_im2col(const Convolution &conv, const Gpu &) {
    return {conv1d_im2col_packs(&conv) ? Packing::rows : Packing::none};
}

// Gives the bytes of shared memory.
static int place_rings(Im2colTiling &tiling, int64_t blocks) {
    conv1d_im2col_memory &memory = tiling.memory;
    tiling.weights_offset = memory.results_stages * memory.results_bytes;
    tiling.windows_offset = tiling.weights_offset + memory.weight_stages * memory.weight_bytes;
    if (tiling.split_bits > 0) {
        // The blocks of a cluster receive each other's sums where their weights and windows were.
        const int sums = (tiling.own_octets * 8 * im2col_positions) << tiling.split_bits;
        return std::max(memory.bytes,
                        int(sizeof(Im2colShared) + sums * sizeof(float)) + tiling.weights_offset);
    }
    tiling.keeps_weights =
        tiling.slices <= memory.weight_stages &&
        blocks % (int64_t(tiling.groups.value) * tiling.channel_tiles.value) == 0;
    if (tiling.keeps_weights)
        memory.weight_stages = tiling.slices;
    return memory.bytes;
}

template <class T>
static auto kernel_for(int columns) {
    return columns == 32    ? gemm_im2col<T, 32>
           : columns == 64  ? gemm_im2col<T, 64>
           : columns == 128 ? gemm_im2col<T, 128>
           : columns == 192 ? gemm_im2col<T, 192>
                            : gemm_im2col<T, 256>;
}

cudaError_t launch_gemm_im2col(const Convolution &conv, const Queue &queue) {
    const Gpu &gpu = queue.gpu;
    const conv1d_tile tile = conv1d_im2col_tile(&conv, &gpu);
    const conv1d_windows windows = conv1d_im2col_windows(&conv);
    Im2colTiling tiling = cut_tiles(conv, tile, windows);
    const int64_t tiles =
        conv.batch * conv.groups * tiling.position_tiles.value * tiling.channel_tiles.value;
    tiling.tiles = unsigned(tiles);

    Im2colMaps maps = {};
    tiling.loads_boxes = describe_input(maps.input, conv, tiling);
    tiling.clears_padding = !(tiling.aligned && tiling.loads_boxes) &&
                            (conv.pad_left > 0 || tiling.padded_length > conv.in_length);
    tiling.stores_boxes = describe_output(maps.output, conv, tiling);
    // TMA refuses only tensors that are too large for it.
    if (!describe_weights(maps.weights, conv, tiling, tile.channels) ||
        (tiling.matrices && !tiling.loads_boxes))
        return too_many_items;

    tiling.twins = tile.twins && tiling.loads_boxes;
    // Shallow tiles need every multiprocessor to keep memory busy.
    const int64_t blocks = round_up(count_blocks(tiles, gpu.multiprocessors,
                                                 queue.follows_packing && tiling.slices > 2),
                                    tiling.twins ? 2 : 1)
                           << tile.split_bits;
    tiling.memory = conv1d_share_im2col_memory(&windows, &gpu, tile.channels, tiles);
    Grid grid = {tiles, blocks, tuning::im2col.threads, place_rings(tiling, blocks),
                 gpu.shared_bytes - 1024};
    grid.cluster = tiling.twins ? 2 : 1 << tile.split_bits;
    grid.starts_early = true;
    tiling.prefetch_bytes = prefetch_share(conv, grid.blocks);
    return with_16_bit_type(conv, [&](auto element) {
        return launch(kernel_for<decltype(element)>(tile.channels), grid, queue, conv, tiling,
                      maps);
    });
}

} // namespace conv1d
