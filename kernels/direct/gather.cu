// Short filters with any stride, dilation and layout. A thread sums a few outputs of one channel
// and reads their inputs one by one, and the L1 cache serves what its neighbours have read.
#include "../common/lookahead.cuh"
#include "direct.cuh"

namespace conv1d {

// A run is `lanes` threads that take neighbouring positions, several times over.
struct GatherTiling {
    int threads;
    int first_tap, end_tap; // the others meet nothing but padding
    Divisor lanes, runs, channels, group_out;
    Lookahead lookahead;
};

template <class T, bool Ncl>
__global__ void CONV1D_BOUNDS(tuning::gather) gather(Convolution conv, GatherTiling tiling) {
    constexpr int outputs = tuning::gather.positions;
    constexpr int batch = Ncl ? 2 : 1; // taps in flight
    tiling.lookahead.start();
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= unsigned(tiling.threads))
        return;
    const auto [rest, inner] = (Ncl ? tiling.lanes : tiling.channels).divide(int(thread));
    const auto [row, run] = tiling.runs.divide(rest);
    const auto [sample, channel] = Ncl ? tiling.channels.divide(row) : Division{row, inner};
    const int lanes = Ncl ? tiling.lanes.value : 1;
    const int first = run * lanes * outputs + (Ncl ? inner : 0);
    const int64_t pitch = Ncl ? 1 : conv.in_channels;
    const T *input = input_of<T>(conv) + sample * conv.in.batch +
                     tiling.group_out.divide(channel).quotient * conv.group_in * conv.in.channel;
    const T *filter = weight_of<T>(conv) + int64_t(channel) * (conv.group_in * conv.taps);
    const T bias = bias_of<T>(conv, channel);

    float sums[outputs] = {};
#pragma unroll 1
    for (int c = 0; c < conv.group_in; c++, input += conv.in.channel, filter += conv.taps) {
#pragma unroll 1
        for (int tap = tiling.first_tap; tap < tiling.end_tap; tap += batch) {
            T weights[batch], values[batch][outputs];
#pragma unroll
            for (int k = 0; k < batch; k++) {
                if (k > 0 && tap + k >= tiling.end_tap)
                    break;
                weights[k] = filter[tap + k];
                int at = first * conv.stride + (tap + k) * conv.dilation - conv.pad_left;
#pragma unroll
                for (int i = 0; i < outputs; i++, at += lanes * conv.stride)
                    values[k][i] = within(at, int(conv.in_length)) ? input[at * pitch] : T();
            }
#pragma unroll
            for (int k = 0; k < batch; k++) {
                if (k > 0 && tap + k >= tiling.end_tap)
                    break;
#pragma unroll
                for (int i = 0; i < outputs; i++)
                    sums[i] += float(weights[k]) * float(values[k][i]);
            }
        }
    }
    store_run(conv, sums, bias, sample, channel, first, lanes, Ncl ? 1 : int(conv.out.position));
}

cudaError_t launch_gather(const Convolution &conv, const Queue &queue) {
    constexpr int block = tuning::gather.threads, outputs = tuning::gather.positions;
    const bool ncl = conv.layout == CONV1D_NCL;
    const int most_lanes = ncl ? 64 : 1;
    const int64_t runs = ceil_div(conv.out_length, outputs * most_lanes);
    const int64_t lanes = ceil_div(conv.out_length, outputs * runs);
    const int64_t threads = conv.batch * conv.out_channels * runs * lanes;
    const int64_t blocks = ceil_div(threads, block);
    const int64_t lead = std::max<int64_t>(conv.pad_left - (conv.out_length - 1) * conv.stride, 0);
    const int64_t end_tap = ceil_div(conv.in_length + conv.pad_left, conv.dilation);
    const GatherTiling tiling = {int(threads),
                                 int(ceil_div(lead, conv.dilation)),
                                 int(std::min<int64_t>(end_tap, conv.taps)),
                                 Divisor(lanes),
                                 Divisor(runs),
                                 Divisor(conv.out_channels),
                                 Divisor(conv.group_out),
                                 Lookahead(conv, blocks)};
    return with_type(conv, [&](auto element) {
        using T = decltype(element);
        return launch(ncl ? gather<T, true> : gather<T, false>, {threads, blocks, block}, queue,
                      conv, tiling);
    });
}

} // namespace conv1d
