// It spills under the lower of its two counts of setmaxnreg.
__device__ __forceinline__ void work(float *data, int n) {
    float live[32];
    for (int i = 0; i < 32; i++)
        live[i] = data[i * n + threadIdx.x];
#pragma unroll 1
    for (int round = 0; round < n; round++)
        for (int i = 0; i < 32; i++)
            live[i] = live[i] * live[(i + 7) % 32] + data[round];
    for (int i = 0; i < 32; i++)
        data[i * n + threadIdx.x] = live[i];
}

extern "C" __global__ void __launch_bounds__(512, 1) teams(float *data, int n) {
    if (__shfl_sync(~0U, threadIdx.x / 256, 0)) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
        work(data, n);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        work(data + 1, n + 1);
    }
}
