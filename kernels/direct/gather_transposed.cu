// Transposed convolution for depthwise filters and tiny groups. A thread sums a few outputs of one
// channel that lie a multiple of the stride apart, so that they all meet the same taps.
#include "../common/launch.cuh"
#include "direct.cuh"

#include <numeric>

namespace conv1d {

// A run is `lanes` threads that take neighbouring positions, several times over.
struct TransposedTiling {
    int threads;
    int lane_inputs;          // inputs between two outputs of a thread
    int tap_step, tap_inputs; // taps, and inputs, between two terms of an output
    Divisor lanes, runs, channels, group_out, stride;
};

template <class T>
__global__ void CONV1D_BOUNDS(tuning::gather)
    gather_transposed(Convolution conv, TransposedTiling tiling) {
    constexpr int outputs = tuning::gather.positions;
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= unsigned(tiling.threads))
        return;
    int rest = int(thread);
    const auto take = [&](const Divisor &divisor) {
        const Division division = divisor.divide(rest);
        rest = division.quotient;
        return division.remainder;
    };
    int channel = conv.layout == CONV1D_NLC ? take(tiling.channels) : 0;
    int first = take(tiling.lanes);
    first += take(tiling.runs) * tiling.lanes.value * outputs;
    if (conv.layout == CONV1D_NCL)
        channel = take(tiling.channels);
    const int sample = rest;

    const auto [position, phase] = tiling.stride.divide(first + conv.pad_left);
    int first_tap = conv.dilation == 1 ? phase : 0;
    while (first_tap < conv.taps &&
           tiling.stride.divide(first_tap * conv.dilation).remainder != phase)
        first_tap++;
    const int start = position - tiling.stride.divide(first_tap * conv.dilation).quotient;

    const auto [group, in_group] = tiling.group_out.divide(channel);
    const int64_t filter_pitch = int64_t(conv.group_out) * conv.taps;
    const int pitch = int(conv.in.position);
    const T *input =
        input_of<T>(conv) + sample * conv.in.batch + group * conv.group_in * conv.in.channel;
    const T *filter =
        weight_of<T>(conv) + group * conv.group_in * filter_pitch + int64_t(in_group) * conv.taps;
    const T bias = bias_of<T>(conv, channel);

    float sums[outputs] = {};
#pragma unroll 1
    for (int c = 0; c < conv.group_in; c++, input += conv.in.channel, filter += filter_pitch) {
#pragma unroll 1
        for (int tap = first_tap, at = start; tap < conv.taps;
             tap += tiling.tap_step, at -= tiling.tap_inputs) {
            const T weight = filter[tap];
            T values[outputs];
#pragma unroll
            for (int i = 0, from = at; i < outputs; i++, from += tiling.lane_inputs)
                values[i] = within(from, int(conv.in_length)) ? input[int64_t(from) * pitch] : T();
#pragma unroll
            for (int i = 0; i < outputs; i++)
                sums[i] += float(weight) * float(values[i]);
        }
    }
    store_run(conv, sums, bias, sample, channel, first, tiling.lanes.value, int(conv.out.position));
}

cudaError_t launch_gather_transposed(const Convolution &conv, const Queue &queue) {
    constexpr int block = tuning::gather.threads, outputs = tuning::gather.positions;
    const int64_t most_lanes = conv.layout == CONV1D_NCL ? 64 : 1;
    const int64_t wanted =
        round_up(std::min(most_lanes, ceil_div(conv.out_length, outputs)), conv.stride);
    const int64_t lanes = std::min(wanted, conv.out_length);
    const int64_t runs = ceil_div(conv.out_length, outputs * lanes);
    const int64_t threads = conv.batch * conv.out_channels * runs * lanes;
    const int common = std::gcd(conv.stride, conv.dilation);
    const TransposedTiling tiling = {int(threads),
                                     int(lanes / conv.stride),
                                     conv.stride / common,
                                     conv.dilation / common,
                                     Divisor(lanes),
                                     Divisor(runs),
                                     Divisor(conv.out_channels),
                                     Divisor(conv.group_out),
                                     Divisor(conv.stride)};
    return with_type(conv, [&](auto element) {
        return launch(gather_transposed<decltype(element)>,
                      {threads, ceil_div(threads, block), block}, queue, conv, tiling);
    });
}

} // namespace conv1d
