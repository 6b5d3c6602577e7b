#include "binary/device_links.h"

#include "binary/bytes.h"

typedef struct {
    uint32_t magic, version;
    uint64_t fatbin, inputs;
} Wrapper;

enum {
    WRAPPER_MAGIC = 0x466243b1,
    VERSION_OF_DEVICE_LINK = 2,
};

static bool read_link(Str wrappers, uint64_t at, Wrapper *wrapper) {
    return BYTES_READ(wrappers, at, *wrapper) && wrapper->magic == WRAPPER_MAGIC &&
           wrapper->version == VERSION_OF_DEVICE_LINK;
}

// Microsoft's linker leaves room between them.
void device_links_find(DeviceLinks *links, Str wrappers) {
    Wrapper wrapper;
    for (size_t at = 0; at < wrappers.len; at += sizeof wrapper.fatbin)
        if (read_link(wrappers, at, &wrapper))
            map_put(&links->results, MAP_KEY(wrapper.fatbin));
}

void device_links_relocate(DeviceLinks *links, Str wrappers, uint64_t offset, uint64_t address) {
    if (read_link(wrappers, offset - offsetof(Wrapper, fatbin), &(Wrapper){0}))
        map_put(&links->results, MAP_KEY(address));
}

static ArchSet linked_archs(const DeviceLinks *links, const FatbinImage *images, size_t count) {
    ArchSet archs = {0};
    for (size_t i = 0; links->results.count && i < count; i++) {
        uint64_t address =
            links->address + (uint64_t)(images[i].fatbin_start - links->finished.ptr);
        if (map_get(&links->results, MAP_KEY(address)))
            arch_set_add(&archs, images[i].arch);
    }
    return archs;
}

// nvlink compiles older PTX and LTO IR itself, and takes an older cubin of the same generation.
static bool can_link(const FatbinImage *image, const ArchSet *results) {
    for (size_t i = 0; i < results->count; i++) {
        unsigned result = results->items[i].number;
        if (image->arch.number <= result && image->kind != IMAGE_OTHER &&
            (image->kind != IMAGE_CUBIN || image->arch.number / 10 == result / 10))
            return true;
    }
    return false;
}

// A fatbin with nothing for the architectures of the result was left out, with only a warning.
void device_links_mark(DeviceLinks *links, Fatbins *fatbins, size_t first) {
    FatbinImage *images = fatbins->images.items;
    ArchSet results = linked_archs(links, images, first);
    map_free(&links->results);
    for (size_t end = first; first < fatbins->images.count;) {
        bool used = false;
        for (; end < fatbins->images.count && images[end].fatbin == images[first].fatbin; end++)
            used |= can_link(&images[end], &results);
        fatbins->unlinked |= links->is_program && !used;
        for (; first < end; first++) {
            images[first].relocatable = true;
            images[first].superseded = used;
        }
    }
}
