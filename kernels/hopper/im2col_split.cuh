// Adds up the sums of the blocks of a cluster, which share a tile's depth. Each block owns some of
// the tile's octets (eight columns, or four sums of a thread), and the others send it theirs.
#pragma once

#include "im2col_tiling.cuh"

namespace conv1d {

// Only the octets that this block owns are right afterwards. They are always added in one order.
template <int N>
__device__ void add_partial_sums(float (&sums)[N], const Im2colTiling &tiling, Im2colShared &shared,
                                 int rank) {
    constexpr int octets = N / 4, octet_bytes = im2col_multipliers * sizeof(float4);
    const int blocks = 1 << tiling.split_bits, first = rank * tiling.own_octets;
    const int own = max(min(tiling.own_octets, octets - first), 0);
    if (threadIdx.x == 0)
        shared.received.arrive_after((blocks - 1) * own * octet_bytes);
    // After this, no block reads its stages, which can take [sender][octet][thread].
    sync_cluster();
    float4 *inbox = reinterpret_cast<float4 *>(shared.weights(tiling, 0)) + threadIdx.x;
    int owner = 0, index = 0;
#pragma unroll
    for (int i = 0; i < N; i += 4) {
        if (owner != rank)
            shared.received.send(inbox + (first + index) * im2col_multipliers, owner, sums + i);
        if (++index == tiling.own_octets)
            index = 0, owner++;
    }
    shared.received.wait(0);
#pragma unroll 1
    for (int sender = 0; sender < blocks; sender++) {
        const float4 *theirs = inbox + (sender * tiling.own_octets - first) * im2col_multipliers;
#pragma unroll
        for (int i = 0; i < octets; i++) {
            if (sender != rank && within(i - first, own)) {
                const float4 part = theirs[i * im2col_multipliers];
                sums[4 * i] += part.x, sums[4 * i + 1] += part.y, sums[4 * i + 2] += part.z,
                    sums[4 * i + 3] += part.w;
            }
        }
    }
}

} // namespace conv1d
