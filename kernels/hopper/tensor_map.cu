#include "tensor_map.cuh"

#include <cudaTypedefs.h>

namespace conv1d {

// The runtime finds the driver's function, so that nothing has to link against the driver.
static PFN_cuTensorMapEncodeTiled_v12000 find_encoder() {
    void *function = nullptr;
#if CUDART_VERSION >= 13000
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
    return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
}

bool describe_tensor(CUtensorMap &map, const void *data, const Axis (&axes)[4], BoxKind kind) {
    static const auto encode = find_encoder();
    cuuint64_t sizes[4], strides[4], bytes = kind == BoxKind::words ? 8 : 2;
    cuuint32_t box[4], steps[4];
    for (int i = 0; i < 4; i++) {
        sizes[i] = axes[i].size;
        strides[i] = bytes = axes[i].stride > 0 ? axes[i].stride : bytes;
        bytes *= axes[i].size;
        box[i] = axes[i].box * axes[i].step;
        steps[i] = axes[i].step;
        // The driver would refuse it too, but compute-sanitizer reports that as an error.
        if (box[i] > 256)
            return false;
    }
    const CUtensorMapSwizzle swizzle = kind != BoxKind::swizzled ? CU_TENSOR_MAP_SWIZZLE_NONE
                                       : box[0] == 64            ? CU_TENSOR_MAP_SWIZZLE_128B
                                       : box[0] == 32            ? CU_TENSOR_MAP_SWIZZLE_64B
                                                                 : CU_TENSOR_MAP_SWIZZLE_32B;
    const auto type =
        kind == BoxKind::words ? CU_TENSOR_MAP_DATA_TYPE_UINT64 : CU_TENSOR_MAP_DATA_TYPE_UINT16;
    return encode &&
           encode(&map, type, 4, const_cast<void *>(data), sizes, strides + 1, box, steps,
                  CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

} // namespace conv1d
