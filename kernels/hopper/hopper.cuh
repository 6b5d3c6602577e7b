// The sm_90a instructions of the warpgroup kernels.
#pragma once

#include "../common/arithmetic.cuh"
#include "../common/instructions.cuh"

#include <algorithm>
#include <cuda.h>

namespace conv1d {

// A place in a ring of stages. The parity flips with each lap.
struct RingCursor {
    int slot = 0, parity = 0;

    __device__ void advance(int stages) {
        if (++slot == stages) {
            slot = 0;
            parity ^= 1;
        }
    }
};

struct Barrier {
    uint64_t state;

    __device__ void init(int arrivals) {
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals)
                     : "memory");
    }

    __device__ void arrive() {
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
    }

    // Arrives once this thread's copy_async calls have landed.
    __device__ void arrive_after_copies() {
        asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared_address(this))
                     : "memory");
    }

    // Arrives once the copies below have brought `bytes`.
    __device__ void arrive_after(int bytes) {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)),
            "r"(bytes)
            : "memory");
    }

    __device__ void copy_bytes(void *target, const void *source, int bytes) {
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%1], [%2], %3, [%0];" ::"r"(shared_address(this)),
                     "r"(shared_address(target)), "l"(source), "r"(bytes)
                     : "memory");
    }

    // What lies outside the tensor comes as zeros.
    __device__ void copy_box(void *target, const CUtensorMap &map, int4 at) {
        asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%1], [%2, {%3, %4, %5, %6}], [%0];" ::"r"(shared_address(this)),
                     "r"(shared_address(target)), "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z),
                     "r"(at.w)
                     : "memory");
    }

    // The same, to the same place in both blocks of a cluster, each with its own barrier.
    __device__ void copy_box_twice(void *target, const CUtensorMap &map, int4 at) {
        asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes."
                     "multicast::cluster "
                     "[%1], [%2, {%3, %4, %5, %6}], [%0], %7;" ::"r"(shared_address(this)),
                     "r"(shared_address(target)), "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z),
                     "r"(at.w), "h"(uint16_t(3))
                     : "memory");
    }

    // Arrives at this barrier in block `rank` of the cluster.
    __device__ void arrive_in(int rank) {
        asm volatile(
            "{\n.reg .b32 barrier;\nmapa.shared::cluster.u32 barrier, %0, %1;\n"
            "mbarrier.arrive.shared::cluster.b64 _, [barrier];\n}" ::"r"(shared_address(this)),
            "r"(rank)
            : "memory");
    }

    // Copies four values to the same place in block `rank` of the cluster, whose barrier counts
    // them.
    __device__ void send(float4 *target, int rank, const float *values) {
        asm volatile("{\n.reg .b32 barrier, target;\nmapa.shared::cluster.u32 barrier, %0, %2;\n"
                     "mapa.shared::cluster.u32 target, %1, %2;\n"
                     "st.async.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 "
                     "[target], {%3, %4, %5, %6}, [barrier];\n}" ::"r"(shared_address(this)),
                     "r"(shared_address(target)), "r"(rank), "f"(values[0]), "f"(values[1]),
                     "f"(values[2]), "f"(values[3])
                     : "memory");
    }

    __device__ void wait(int parity) {
        asm volatile("{\n.reg .pred done;\nagain:\n"
                     "mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
                     "@!done bra again;\n}" ::"r"(shared_address(this)),
                     "r"(parity)
                     : "memory");
    }
};

template <int Stages>
struct Ring {
    Barrier full[Stages], empty[Stages];
};

// Each changes the registers of a whole warpgroup's threads.
template <int Registers>
__device__ void raise_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
__device__ void lower_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

// Each block fills a multiprocessor. Where weights are packed for each call, and the rounds stay
// the same, a few are left free: the next call's packing can get ready there.
inline int64_t count_blocks(int64_t tiles, int64_t most, bool packs) {
    const int64_t rounds = ceil_div(tiles, most);
    return std::min(tiles, packs ? std::max(ceil_div(tiles, rounds), most - 8 * rounds) : most);
}

// Asks the L2 cache for this block's share of a small input. The cache stays right whatever the
// kernel before still writes, so this need not wait for it.
__device__ inline void prefetch_input(const Convolution &conv, unsigned bytes_each) {
    if (bytes_each > 0)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                         reinterpret_cast<uintptr_t>(conv.buffers.input) / 16 * 16 +
                         uint64_t(blockIdx.x) * bytes_each),
                     "r"(bytes_each));
}

inline unsigned prefetch_share(const Convolution &conv, int64_t blocks) {
    const int64_t bytes = 2 * conv.batch * conv.in.batch;
    return bytes <= 12 << 20 ? unsigned(bytes / blocks / 16 * 16) : 0;
}

__device__ inline void prefetch_map(const CUtensorMap &map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// Shows new barriers to TMA, and after sync_cluster to the other blocks.
__device__ inline void publish_barriers() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

// Waits for the threads of the cluster that have not ended. It does not order their stores.
__device__ inline void sync_cluster() {
    asm volatile("barrier.cluster.arrive.relaxed.aligned;\nbarrier.cluster.wait.aligned;" ::
                     : "memory");
}

// For warps that run on, and have no need to wait.
__device__ inline void join_cluster_barrier() {
    asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
}

// Starts a copy from shared memory. What lies outside the tensor is dropped.
__device__ inline void store_box(const void *source, const CUtensorMap &map, int4 at) {
    asm volatile(
        "cp.async.bulk.tensor.4d.global.shared::cta.bulk_group [%1, {%2, %3, %4, %5}], [%0];\n"
        "cp.async.bulk.commit_group;" ::"r"(shared_address(source)),
        "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w)
        : "memory");
}

// Waits until this thread's store_box calls have read their sources.
__device__ inline void wait_box_stores() {
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

// Orders ordinary accesses to shared memory before those of wgmma and bulk copies.
__device__ inline void fence_async_proxy() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

template <int Number, int Threads>
__device__ void sync_threads() {
    asm volatile("bar.sync %0, %1;" ::"n"(Number), "n"(Threads) : "memory");
}

__device__ inline void sync_warpgroup(int warpgroup) {
    if (warpgroup == 0)
        sync_threads<1, 128>();
    else
        sync_threads<2, 128>();
}

__device__ inline uint32_t load_16_bits(uint32_t shared) {
    uint32_t bits;
    asm volatile("ld.shared.u16 %0, [%1];" : "=r"(bits) : "r"(shared) : "memory");
    return bits;
}

__device__ inline void load_shared_vector(uint32_t *words, uint32_t shared) {
    asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared)
                 : "memory");
}

__device__ inline void load_matrices_transposed(uint32_t (&words)[4], const void *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(row))
                 : "memory");
}

// The reverse of load_matrices.
template <bool Transposed>
__device__ void store_matrices(void *row, const uint32_t (&words)[4]) {
#define CONV1D_STMATRIX(form)                                                                      \
    asm volatile("stmatrix.sync.aligned.m8n8.x4" form                                              \
                 ".shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(row)),                 \
                 "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])                        \
                 : "memory")
    if constexpr (Transposed)
        CONV1D_STMATRIX(".trans");
    else
        CONV1D_STMATRIX("");
#undef CONV1D_STMATRIX
}

// A matrix in shared memory, as wgmma takes it. `start` is its address in units of 16 bytes.
struct Descriptor {
    uint32_t start, layout;

    __device__ uint64_t plus(uint32_t units) const {
        return uint64_t(layout) << 32 | (start + units);
    }
};

// Packed weights: unswizzled 8 by 16-byte blocks, two to a step.
__device__ inline Descriptor describe_weights(const void *first) {
    return {128 / 16 << 16 | shared_address(first) / 16, 256 / 16};
}

// Swizzled rows. The swizzle follows the address, so any row may be the first.
__device__ inline Descriptor describe_rows(const void *first, int row_bits) {
    return {1 << 16 | shared_address(first) / 16,
            uint32_t(8 - row_bits) << 30 | (8 << row_bits) / 16};
}

// Swizzled lines of 64 positions, one for each channel.
__device__ inline Descriptor describe_lines(const void *first) {
    return {1024 / 16 << 16 | shared_address(first) / 16, 1 << 30 | 1024 / 16};
}

__device__ inline void wgmma_begin() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void wgmma_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Pending>
__device__ void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// Keeps the compiler from moving a use of the sums across a wait.
template <int N>
__device__ void pin(float (&sums)[N]) {
#pragma unroll
    for (float &sum : sums)
        asm volatile("" : "+f"(sum)::"memory");
}

// Keeps it from working out an operand after wgmma_begin.
__device__ inline void pin(uint32_t (&words)[4]) {
#pragma unroll
    for (uint32_t &word : words)
        asm volatile("" : "+r"(word)::"memory");
}

// clang-format off
// CONV1D_NAMES_N and CONV1D_SUMS_N list the first N sums, as the text and the operands of an asm.
#define CONV1D_NAMES_16 \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define CONV1D_NAMES_32 CONV1D_NAMES_16 ", " \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define CONV1D_NAMES_64 CONV1D_NAMES_32 ", " \
    "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
    "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define CONV1D_NAMES_96 CONV1D_NAMES_64 ", " \
    "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
    "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define CONV1D_4_FROM(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define CONV1D_16_FROM(i) \
    CONV1D_4_FROM(i), CONV1D_4_FROM(i + 4), CONV1D_4_FROM(i + 8), CONV1D_4_FROM(i + 12)
#define CONV1D_SUMS_16 CONV1D_16_FROM(0)
#define CONV1D_SUMS_32 CONV1D_SUMS_16, CONV1D_16_FROM(16)
#define CONV1D_SUMS_64 CONV1D_SUMS_32, CONV1D_16_FROM(32), CONV1D_16_FROM(48)
#define CONV1D_SUMS_96 CONV1D_SUMS_64, CONV1D_16_FROM(64), CONV1D_16_FROM(80)
#define CONV1D_WGMMA_AS(type, count, columns, matrices, flag, ...) \
    asm volatile("{\n.reg .pred keep;\nsetp.ne.b32 keep, " flag ", 0;\n" \
                 "wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32." type "." type \
                 " {" CONV1D_NAMES_##count "}, " matrices ";\n}" \
                 : CONV1D_SUMS_##count : __VA_ARGS__, "l"(b), "r"(int(keep)))
#define CONV1D_WGMMA(count, ...) \
    if constexpr (N == count && std::is_same_v<T, half>) CONV1D_WGMMA_AS("f16", count, __VA_ARGS__); \
    else if constexpr (N == count) CONV1D_WGMMA_AS("bf16", count, __VA_ARGS__)

// Starts one step of a product of 64 rows by 2 N columns. Without `keep`, it starts from 0.
// If `Transposed`, the left-hand matrix lies in memory as a line of 64 for each step of the depth.
template <class T, bool Transposed = false, int N>
__device__ void wgmma(float (&sums)[N], uint64_t a, uint64_t b, bool keep) {
    static_assert(N == 16 || (N % 32 == 0 && N <= 96));
#define CONV1D_LEFT_SHARED "l"(a), "n"(int(Transposed))
    CONV1D_WGMMA(16, 32, "%16, %18, keep, 1, 1, %17, 0", "%19", CONV1D_LEFT_SHARED);
    CONV1D_WGMMA(32, 64, "%32, %34, keep, 1, 1, %33, 0", "%35", CONV1D_LEFT_SHARED);
    CONV1D_WGMMA(64, 128, "%64, %66, keep, 1, 1, %65, 0", "%67", CONV1D_LEFT_SHARED);
    CONV1D_WGMMA(96, 192, "%96, %98, keep, 1, 1, %97, 0", "%99", CONV1D_LEFT_SHARED);
}

// The same, with the left-hand matrix in registers, in mma's layout.
template <class T, int N>
__device__ void wgmma(float (&sums)[N], const uint32_t (&a)[4], uint64_t b, bool keep) {
    static_assert(N == 16 || (N % 32 == 0 && N <= 96));
#define CONV1D_LEFT "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3])
    CONV1D_WGMMA(16, 32, "{%16, %17, %18, %19}, %20, keep, 1, 1, 0", "%21", CONV1D_LEFT);
    CONV1D_WGMMA(32, 64, "{%32, %33, %34, %35}, %36, keep, 1, 1, 0", "%37", CONV1D_LEFT);
    CONV1D_WGMMA(64, 128, "{%64, %65, %66, %67}, %68, keep, 1, 1, 0", "%69", CONV1D_LEFT);
    CONV1D_WGMMA(96, 192, "{%96, %97, %98, %99}, %100, keep, 1, 1, 0", "%101", CONV1D_LEFT);
}
// clang-format on

} // namespace conv1d
