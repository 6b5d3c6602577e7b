// Outputs one by one: straight from the definition, and their stores.
#pragma once

#include "../common/arithmetic.cuh"
#include "../common/element.cuh"

namespace conv1d {

template <class T>
__device__ T direct_output(const Convolution &conv, int64_t sample, int channel, int64_t position) {
    const T *input = input_of<T>(conv) + sample * conv.in.batch +
                     channel / conv.group_out * conv.group_in * conv.in.channel;
    const T *filter = weight_of<T>(conv) + int64_t(channel) * conv.group_in * conv.taps;
    float sum[] = {float(bias_of<T>(conv, channel))};
    int64_t at = position * conv.stride - conv.pad_left;
    int tap = at < 0 ? ceil_div(unsigned(-at), unsigned(conv.dilation)) : 0;
    at += int64_t(tap) * conv.dilation;
#pragma unroll 1
    for (; tap < conv.taps && at < conv.in_length; tap++, at += conv.dilation) {
#pragma unroll 1
        for (int c = 0; c < conv.group_in; c++)
            sum[0] += float(filter[c * conv.taps + tap]) *
                      float(input[c * conv.in.channel + at * conv.in.position]);
    }
    activate(conv.activation, sum);
    return T(sum[0]);
}

template <class T>
__device__ T direct_transposed_output(const Convolution &conv, int64_t sample, int channel,
                                      int64_t position) {
    const int first_input = channel / conv.group_out * conv.group_in;
    const int64_t filter_pitch = int64_t(conv.group_out) * conv.taps;
    const T *input = input_of<T>(conv) + sample * conv.in.batch + first_input * conv.in.channel;
    const T *filter = weight_of<T>(conv) + first_input * filter_pitch +
                      int64_t(channel % conv.group_out) * conv.taps;
    float sum[] = {float(bias_of<T>(conv, channel))};
    position += conv.pad_left;
#pragma unroll 1
    for (int tap = 0; tap < conv.taps && position >= 0; tap++, position -= conv.dilation) {
        const int64_t at = position / conv.stride;
        if (at * conv.stride != position || at >= conv.in_length)
            continue;
#pragma unroll 1
        for (int c = 0; c < conv.group_in; c++)
            sum[0] += float(filter[c * filter_pitch + tap]) *
                      float(input[c * conv.in.channel + at * conv.in.position]);
    }
    activate(conv.activation, sum);
    return T(sum[0]);
}

// Finishes and stores a thread's outputs of one channel: every `step`th position from `first`.
template <class T, int N>
__device__ void store_run(const Convolution &conv, float (&sums)[N], T bias, int sample,
                          int channel, int first, int step, int pitch) {
#pragma unroll
    for (float &sum : sums)
        sum += float(bias);
    activate(conv.activation, sums);
    T *output = output_of<T>(conv) + sample * conv.out.batch + channel * conv.out.channel;
#pragma unroll
    for (int i = 0, at = first; i < N; i++, at += step)
        if (at < int(conv.out_length))
            output[int64_t(at) * pitch] = T(sums[i]);
}

} // namespace conv1d
