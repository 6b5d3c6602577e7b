// Packs weights in the order that a matrix product reads them. A thread packs a unit of 16 bytes.
#include "gemm.cuh"

namespace conv1d {

struct PackTiling {
    Packing packing;
    int rows; // channels of all groups, with those that fill up the tiles
    int depth;
    int lane_bits; // log2 of the neighbouring channels that neighbouring threads take
    Divisor units, group_rows, taps, group_in, dilation;
    Phases output_phases;
};

// The filter of one channel of the product, in the caller's weights.
template <class T, bool Transposed>
struct Filter {
    const T *first;
    int phase;

    __device__ Filter(const Convolution &conv, const PackTiling &tiling, int group, int channel) {
        const Division original = tiling.output_phases.split(conv, channel);
        const int64_t before = int64_t(group) * conv.original.group_out * conv.group_in +
                               int64_t(original.quotient) * (Transposed ? 1 : conv.group_in);
        first = weight_of<T>(conv) + before * conv.original.taps;
        phase = original.remainder;
    }

    // Negative for a zero that fills up a phase.
    __device__ int offset(const Convolution &conv, const PackTiling &tiling, int input,
                          int tap) const {
        if (!Transposed)
            return input * conv.taps + tap;
        const auto [source, off_tap] = tiling.dilation.divide(
            phase + (conv.taps - 1 - tap) * conv.dilation * conv.original.phases);
        return off_tap == 0 && source < conv.original.taps
                   ? input * conv.original.group_out * conv.original.taps + source
                   : -1;
    }
};

template <class T, bool Transposed>
__global__ void CONV1D_BOUNDS(tuning::pack)
    pack_filters(Convolution conv, PackTiling tiling, uint4 *packed) {
    let_next_kernel_start();
    const Packing &packing = tiling.packing;
    const bool in_rows = packing.order == Packing::rows;
    const int thread = blockIdx.x * tuning::pack.threads + threadIdx.x;
    const auto [rows, index] = tiling.units.divide(thread >> tiling.lane_bits);
    const int row = (rows << tiling.lane_bits) + (thread & ((1 << tiling.lane_bits) - 1));
    if (row >= tiling.rows)
        return;
    const auto [group, channel] = tiling.group_rows.divide(row);
    const Filter<T, Transposed> filter(conv, tiling, group, channel);

    // In rows, the depth runs through the taps first; in steps, through the inputs.
    const auto [unit, tap] = in_rows ? Division{index, 0} : tiling.taps.divide(index);
    const int residue = unit & ((1 << packing.interleave_bits) - 1);
    const int first_column = (unit - residue) * per_vector<T> + residue;
    const Divisor inner = in_rows ? tiling.taps : tiling.group_in;
    const int depth = channel < conv.group_out ? tiling.depth : 0;
    int offsets[per_vector<T>];
#pragma unroll
    for (int i = 0; i < per_vector<T>; i++) {
        const int column = first_column + (i << packing.interleave_bits);
        const auto [slow, fast] = inner.divide(column);
        offsets[i] = column < depth ? filter.offset(conv, tiling, in_rows ? slow : fast,
                                                    in_rows ? fast : slow + tap)
                                    : -1;
    }
    wait_for_earlier_kernel();
    Bits<T> values[per_vector<T>];
#pragma unroll
    for (int i = 0; i < per_vector<T>; i++)
        values[i] = offsets[i] >= 0 ? load_bits(filter.first + offsets[i]) : 0;
    if (in_rows) {
        packed[row * tiling.units.value + unit] = join_vector<T>(values);
        return;
    }
    if (sizeof(T) == 4 && packing.order == Packing::columns) {
        const int pitch = tiling.group_rows.value;
        packed += (group * tiling.units.value + unit) * pitch;
#pragma unroll
        for (int i = 0; i < 4; i++)
            reinterpret_cast<Bits<T> *>(packed)[int64_t(i) * pitch + channel] = values[i];
        return;
    }
    const int tile_row = row & (packing.tile_channels - 1),
              step = unit / 2 * tiling.taps.value + tap;
    packed[(row - tile_row) * tiling.units.value + step * 2 * packing.tile_channels +
           tile_row / 8 * 16 + unit % 2 * 8 + tile_row % 8] = join_vector<T>(values);
}

cudaError_t launch_packing(const Convolution &conv, Packing packing, void *target,
                           const Queue &queue) {
    const int vector = 16 / int(conv1d_element_bytes(conv.type));
    const bool in_rows = packing.order == Packing::rows;
    const int group_rows =
        in_rows ? conv.group_out : round_up(conv.group_out, packing.tile_channels);
    PackTiling tiling = {packing, conv.groups * group_rows};
    tiling.depth = conv.group_in * (in_rows || packing.folded ? conv.taps : 1);
    tiling.taps = Divisor(packing.folded ? 1 : conv.taps);
    tiling.units = Divisor(packing.order != Packing::steps
                               ? ceil_div(tiling.depth, vector)
                               : 2 * ceil_div(tiling.depth, 2 * vector) * tiling.taps.value);
    // Pairs fill whole sectors of the target. Transposed weights are read along the channels.
    tiling.lane_bits = conv.transposed || packing.order == Packing::columns ? 4 : 1;
    tiling.group_rows = Divisor(group_rows);
    tiling.group_in = Divisor(conv.group_in);
    tiling.dilation = Divisor(conv.original.dilation);
    tiling.output_phases = Phases(conv);
    const int64_t threads =
        int64_t(round_up(tiling.rows, 1 << tiling.lane_bits)) * tiling.units.value;
    Grid grid = {threads, ceil_div(threads, tuning::pack.threads), tuning::pack.threads};
    grid.starts_early = true;
    const auto kernel =
        conv.type == CONV1D_FP32
            ? (conv.transposed ? pack_filters<float, true> : pack_filters<float, false>)
            : (conv.transposed ? pack_filters<half, true> : pack_filters<half, false>);
    return launch(kernel, grid, queue, conv, tiling, static_cast<uint4 *>(target));
}

} // namespace conv1d
