// The structures are those of Microsoft's "PE Format".
#include "binary/windows.h"

#include "binary/bytes.h"
#include "binary/device_links.h"

typedef struct {
    uint16_t machine, section_count;
    uint32_t time, symbols, symbol_count;
    uint16_t optional_size, flags;
} FileHeader;

// Of an object made by /bigobj, or by /GL.
typedef struct {
    uint16_t zero, ones, version, machine;
    uint32_t time;
    char kind[16];
    uint32_t unused[4], section_count, symbols, symbol_count;
} ExtendedHeader;

typedef struct {
    char name[8];
    uint32_t memory_size, address, size, offset, unused[4];
} SectionHeader;

enum {
    SIGNATURE_AT = 0x3c,
    IMAGE_BASE_AT = 24, // in a 64-bit program's optional header
    SYMBOL_SIZE = 18,
    BIG_SYMBOL_SIZE = 20,
};

// x64, Arm64 or x86.
static bool is_known(uint16_t machine) {
    return machine == 0x8664 || machine == 0xaa64 || machine == 0x14c;
}

static bool is_program(Str head) {
    return str_starts(head, "MZ") && memchr(head.ptr, 0, head.len < 64 ? head.len : 64);
}

// Version 0 only names a function to import.
static bool is_extended(Str head, ExtendedHeader *header) {
    return BYTES_READ(head, 0, *header) && !header->zero && header->ones == UINT16_MAX &&
           header->version && is_known(header->machine);
}

bool windows_awaits_link(Str head) {
    ExtendedHeader header;
    return is_extended(head, &header) && memcmp(header.kind, "\xc7\xa1\xba\xd1", 4) != 0;
}

bool windows_file_is(Str head) {
    FileHeader header;
    return is_program(head) || is_extended(head, &(ExtendedHeader){0}) ||
           (BYTES_READ(head, 0, header) && is_known(header.machine) && !header.optional_size);
}

typedef struct {
    Str bytes;
    uint64_t sections, section_count;
    uint64_t names; // of an object's symbols and sections, which come last; or 0
    uint64_t base;  // a program's address
} Layout;

static bool read_layout(Layout *layout, Str bytes) {
    ExtendedHeader big;
    FileHeader header;
    uint32_t signature;
    if (is_program(bytes)) {
        if (!BYTES_READ(bytes, SIGNATURE_AT, signature) ||
            !BYTES_READ(bytes, signature + 4ULL, header))
            return false;
        uint64_t optional = signature + 4ULL + sizeof header;
        *layout = (Layout){bytes, optional + header.optional_size, header.section_count};
        return BYTES_READ(bytes, optional + IMAGE_BASE_AT, layout->base);
    }
    if (is_extended(bytes, &big)) {
        *layout =
            (Layout){bytes, sizeof big, big.section_count,
                     big.symbols ? big.symbols + (uint64_t)big.symbol_count * BIG_SYMBOL_SIZE : 0};
        return true;
    }
    if (!BYTES_READ(bytes, 0, header))
        return false;
    *layout =
        (Layout){bytes, sizeof header, header.section_count,
                 header.symbols ? header.symbols + (uint64_t)header.symbol_count * SYMBOL_SIZE : 0};
    return true;
}

static bool read_section(const Layout *layout, uint64_t index, SectionHeader *section,
                         Str *contents) {
    *contents = (Str){0};
    return BYTES_READ(layout->bytes, layout->sections + index * sizeof *section, *section) &&
           (!section->offset ||
            bytes_slice(layout->bytes, section->offset, section->size, contents));
}

static bool is_whole(const Layout *layout) {
    uint32_t size;
    for (uint64_t i = 0; i < layout->section_count; i++)
        if (!read_section(layout, i, &(SectionHeader){0}, &(Str){0}))
            return false;
    return !layout->names || (BYTES_READ(layout->bytes, layout->names, size) &&
                              layout->names + size <= layout->bytes.len);
}

// A program cuts a long name short, and an object has "/OFFSET" among its names. Empty if there is
// none.
static Str find_section(const Layout *layout, const char *name, SectionHeader *section) {
    Str contents;
    for (uint64_t i = 0; i < layout->section_count && read_section(layout, i, section, &contents);
         i++) {
        Str own = {section->name, strnlen(section->name, sizeof section->name)};
        int64_t offset;
        if (str_eat(&own, "/") && str_to_number(own, &offset)
                ? str_starts(str_skip(layout->bytes, layout->names + (uint64_t)offset), name)
                : str_equal(own, str_head(str(name), sizeof section->name)))
            return contents;
    }
    return (Str){0};
}

static void mark_relocatable(const Layout *layout, Fatbins *fatbins, size_t first) {
    SectionHeader section = {0};
    DeviceLinks links = {is_program(layout->bytes),
                         find_section(layout, FINISHED_SECTION, &section)};
    links.address = layout->base + section.address;
    if (links.is_program && links.finished.len)
        device_links_find(&links, find_section(layout, WRAPPER_SECTION, &section));
    device_links_mark(&links, fatbins, first);
}

bool windows_fatbins(Fatbins *fatbins, Str bytes, Error *error) {
    Layout layout;
    if (!read_layout(&layout, bytes) || !is_whole(&layout))
        return FAIL(error, "cut short or damaged: the end comes before its last section");
    Str relocatable = find_section(&layout, RELOCATABLE_SECTION, &(SectionHeader){0});
    if (!relocatable.len)
        return fatbins_find(fatbins, bytes, error);
    size_t start = (size_t)(relocatable.ptr - bytes.ptr);
    if (!fatbins_find(fatbins, str_head(bytes, start), error) ||
        !fatbins_find(fatbins, str_skip(bytes, start + relocatable.len), error))
        return false;
    size_t finished = fatbins->images.count;
    if (!fatbins_find(fatbins, relocatable, error))
        return false;
    mark_relocatable(&layout, fatbins, finished);
    return true;
}
