// Describes tensors to TMA.
#pragma once

#include <cstdint>
#include <cuda.h>

namespace conv1d {

struct Axis {
    int64_t size;
    int box = 1, step = 1;
    int64_t stride = 0; // in bytes; 0 where the axes before it are contiguous
};

enum class BoxKind {
    swizzled,
    words // unswizzled, with the innermost axis counted in words of four elements, for wider boxes
};

// Describes a contiguous 16-bit tensor, innermost axis first. Returns false for one that TMA
// cannot move: its rows are not aligned to 16 bytes, a step is over 8, or a box is over 256.
bool describe_tensor(CUtensorMap &map, const void *data, const Axis (&axes)[4],
                     BoxKind kind = BoxKind::swizzled);

} // namespace conv1d
