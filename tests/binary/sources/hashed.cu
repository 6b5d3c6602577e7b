// With -DEDITED, each kernel named same_* keeps its code among new neighbours, in another order and
// on other lines. Each named changed_* gets one small change, to itself or to what it uses.
#ifdef EDITED
#define PICK(before, after) after
#else
#define PICK(before, after) before
#endif
#define KERNEL(name) extern "C" __global__ void name(float *data, int n)

#include <stdio.h>

// changed_folded_index reads the second array at an offset that lies in the first.
__constant__ float kept[8] = {1, 2, 3};
__constant__ float indexed[8] = {1, 2, PICK(3, 4)};

#ifdef EDITED
__constant__ float new_constants[6] = {9, 8, 7};
__device__ float new_variable = 5;
#endif

__constant__ float scale = 3;
__constant__ float altered = PICK(1, 2);
__device__ float first, second;
__device__ const float table[4] = {1, 2, 3, 4};
__device__ const float altered_table[4] = {1, 2, 3, PICK(4, 5)};
__device__ float pointed_to = PICK(1, 2);
__device__ float *pointer = &pointed_to;

namespace {
__device__ float hidden;
}

static __device__ __noinline__ float PICK(helper, renamed_helper)(float x) {
    return x * x + hidden;
}

__device__ __noinline__ float inner(float x) {
    return x * PICK(3, 5);
}

__device__ __noinline__ float outer(float x) {
    return inner(x) + 1;
}

__device__ __noinline__ float load(const float *from) {
    return from[threadIdx.x];
}

#ifndef EDITED
KERNEL(same_variables) {
    data[0] = first + hidden + table[n];
}
#endif
KERNEL(same_constant) {
    data[0] *= scale;
}
KERNEL(same_callee) {
    data[0] = PICK(helper, renamed_helper)(data[1]);
}
KERNEL(same_printf) {
    printf("%d\n", n);
}
#ifdef EDITED
KERNEL(same_variables) {
    data[0] = first + hidden + table[n];
}
KERNEL(neighbour) {
    printf("new %f\n", new_constants[n] + new_variable);
}
#endif

KERNEL(changed_operator) {
    data[0] = data[1] PICK(+, -) data[2];
}
KERNEL(changed_number) {
    data[0] *= PICK(3.f, 5.f);
}
KERNEL(changed_double) {
    *(double *)data *= PICK(0.1, 0.100000001);
}
KERNEL(changed_variable) {
    data[0] = PICK(first, second);
}
KERNEL(changed_constant) {
    data[0] *= altered;
}
KERNEL(changed_indexed_constant) {
    data[0] = indexed[threadIdx.x];
}
KERNEL(changed_folded_index) {
    data[0] = kept[n] + indexed[(long)threadIdx.x - 8];
}
KERNEL(changed_generic_constant) {
    data[0] = load(n ? indexed : data);
}
KERNEL(changed_table) {
    data[0] = altered_table[n];
}
KERNEL(changed_through_pointer) {
    data[0] = *pointer;
}
KERNEL(changed_callee) {
    data[0] = outer(data[1]);
}
KERNEL(changed_string) {
    printf(PICK("a%d\n", "b%d\n"), n);
}
