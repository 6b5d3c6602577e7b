// The structures are those of llvm/Object/OffloadBinary.h.
#include "binary/offload.h"

#include "binary/bytes.h"
#include "binary/elf_file.h"

#define MAGIC "\x10\xff\x10\xad"

typedef struct {
    char magic[4];
    uint32_t version;
    uint64_t size, entry, entry_size;
} Header;

typedef struct {
    uint16_t image_kind, offload_kind;
    uint32_t flags;
    uint64_t pairs, pair_count, image, image_size;
} Entry;

enum {
    TEXT_MAX = 256
};

static Str text_at(Str bytes, uint64_t offset) {
    Str text = str_head(str_skip(bytes, offset), TEXT_MAX);
    return str_head(text, text.len ? strnlen(text.ptr, text.len) : 0);
}

static Str value_of(Str bytes, const Entry *entry, const char *key) {
    uint64_t pair[2];
    for (uint64_t i = 0;
         i < entry->pair_count && BYTES_READ(bytes, entry->pairs + i * sizeof pair, pair); i++)
        if (str_is(text_at(bytes, pair[0]), key))
            return text_at(bytes, pair[1]);
    return (Str){0};
}

static bool take_image(Fatbins *fatbins, Str *rest, Error *error) {
    Header header;
    Entry entry;
    FatbinImage image = {.compression = COMPRESSION_NONE, .fatbin = fatbins->count};
    if (!BYTES_READ(*rest, 0, header) || !str_starts(*rest, MAGIC))
        return FAIL(error, "damaged: no image starts here");
    if (header.version != 1)
        return FAIL(error, "it is of a newer clang than Spillway knows: name the linked result");
    if (!bytes_slice(*rest, 0, header.size, &image.extent) ||
        !BYTES_READ(image.extent, header.entry, entry) ||
        !bytes_slice(image.extent, entry.image, entry.image_size, &image.payload))
        return FAIL(error, "cut short or damaged: an image does not fit in it");
    *rest = str_skip(*rest, image.extent.len);
    if (!str_starts(value_of(image.extent, &entry, "triple"), "nvptx"))
        return true;
    if (image.payload.len > FATBIN_IMAGE_MAX)
        return FAIL(error, "larger than the limit of %d MB for one image", FATBIN_IMAGE_MAX >> 20);
    image.raw_bytes = image.payload.len;
    image.kind = !arch_parse(value_of(image.extent, &entry, "arch"), &image.arch) ? IMAGE_OTHER
                 : elf_file_is(image.payload)                                     ? IMAGE_CUBIN
                                                                                  : IMAGE_LTO;
    image.relocatable = image.kind == IMAGE_LTO;
    VEC_PUSH(fatbins->images, image);
    return true;
}

bool offload_read(Fatbins *fatbins, Str bytes, Error *error) {
    while (bytes.len) {
        if (!*bytes.ptr) // padding
            bytes = str_skip(bytes, 1);
        else if (!take_image(fatbins, &bytes, error))
            return false;
    }
    fatbins->count++;
    return true;
}
