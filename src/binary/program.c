#include "binary/program.h"

#include "base/map.h"
#include "binary/bytes.h"
#include "binary/elf_file.h"
#include "binary/offload.h"

#define FINISHED_SECTION ".nv_fatbin"

static bool is_finished(const char *name) {
    return strcmp(name, FINISHED_SECTION) == 0;
}

static bool is_relocatable(const char *name) {
    return strcmp(name, RELOCATABLE_SECTION) == 0;
}

static bool is_offloaded(const char *name) {
    return strcmp(name, OFFLOAD_SECTION) == 0;
}

static bool is_other(const char *name) {
    return !is_finished(name) && !is_relocatable(name) && !is_offloaded(name) &&
           !str_starts(str(name), ".debug_");
}

static bool read_sections(const ElfFile *elf, bool (*wanted)(const char *name), FatbinFinder *find,
                          Fatbins *fatbins, Error *error) {
    uint64_t total = 0;
    for (size_t i = 0; i < elf->section_count; i++) {
        Elf64_Shdr section = elf_file_section(elf, i);
        const char *name = elf_file_section_name(elf, &section);
        Str bytes;
        if (section.sh_type == SHT_NULL || section.sh_type == SHT_NOBITS || !wanted(name))
            continue;
        if (!elf_file_contents(elf, &section, &bytes, error))
            return false;
        if ((total += bytes.len) > elf->bytes.len)
            return FAIL(error, "damaged: its sections overlap");
        if (!find(fatbins, bytes, error))
            return FAIL_IN(error, "section %.200s", name);
    }
    return true;
}

// What a program registers with the runtime, for each fatbin.
typedef struct {
    uint32_t magic, version;
    uint64_t fatbin, inputs;
} Wrapper;

static void note_wrapper(Map *links, Str wrappers, uint64_t at, const uint64_t *relocated) {
    const uint32_t of_device_link = 2;
    Wrapper wrapper;
    if (at % sizeof wrapper || !BYTES_READ(wrappers, at, wrapper) ||
        wrapper.version != of_device_link)
        return;
    uint64_t address = relocated ? *relocated : wrapper.fatbin;
    map_put(links, MAP_KEY(address));
}

// The addresses of the fatbins that device links made. lld leaves them in relocations alone.
static void find_links(const ElfFile *elf, Map *links) {
    Elf64_Shdr segment;
    Elf64_Shdr section;
    Str wrappers;
    Str relocations;
    Error ignored;
    if (!elf_file_find(elf, ".nvFatBinSegment", &segment) ||
        !elf_file_contents(elf, &segment, &wrappers, &ignored))
        return;
    for (size_t at = 0; at < wrappers.len; at += sizeof(Wrapper))
        note_wrapper(links, wrappers, at, NULL);
    if (!elf_file_find(elf, ".rela.dyn", &section) ||
        !elf_file_contents(elf, &section, &relocations, &ignored))
        return;
    Elf64_Rela relocation;
    for (size_t at = 0; BYTES_READ(relocations, at, relocation); at += sizeof relocation)
        note_wrapper(links, wrappers,
                     relocation.r_offset - segment.sh_addr - offsetof(Wrapper, fatbin),
                     &(uint64_t){(uint64_t)relocation.r_addend});
}

// The architectures of the device links among the first `count` images.
static ArchSet linked_archs(const ElfFile *elf, const FatbinImage *images, size_t count) {
    ArchSet archs = {0};
    Elf64_Shdr section;
    if (!elf_file_find(elf, FINISHED_SECTION, &section))
        return archs;
    Map links = {0};
    find_links(elf, &links);
    for (size_t i = 0; i < count; i++) {
        uint64_t address = section.sh_addr - section.sh_offset +
                           (uint64_t)(images[i].fatbin_start - elf->bytes.ptr);
        if (map_get(&links, MAP_KEY(address)))
            arch_set_add(&archs, images[i].arch);
    }
    map_free(&links);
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

// A linked program keeps the inputs of its device link, for the driver to link on other GPUs.
// A fatbin with nothing for the architectures of the result was left out, with only a warning.
static void mark_relocatable(const ElfFile *elf, Fatbins *fatbins, size_t first) {
    FatbinImage *images = fatbins->images.items;
    bool linked = elf->header.e_type != ET_REL && first < fatbins->images.count;
    ArchSet results = linked ? linked_archs(elf, images, first) : (ArchSet){0};
    for (size_t end = first; first < fatbins->images.count;) {
        bool used = false;
        for (; end < fatbins->images.count && images[end].fatbin == images[first].fatbin; end++)
            used |= can_link(&images[end], &results);
        fatbins->unlinked |= linked && !used;
        for (; first < end; first++) {
            images[first].relocatable = true;
            images[first].superseded = used;
        }
    }
}

bool program_fatbins(Fatbins *fatbins, Str bytes, Error *error) {
    ElfFile elf;
    if (!elf_file_open(&elf, bytes, error))
        return false;
    if (elf.header.e_machine == EM_CUDA) {
        if (bytes.len > FATBIN_IMAGE_MAX)
            return FAIL(error, "larger than the limit of %d MB for one image",
                        FATBIN_IMAGE_MAX >> 20);
        VEC_PUSH(fatbins->images,
                 (FatbinImage){IMAGE_CUBIN, .compression = COMPRESSION_NONE, .payload = bytes,
                               .raw_bytes = bytes.len, .extent = bytes});
        fatbins->count = 1;
        return true;
    }
    if (!read_sections(&elf, is_finished, fatbins_read, fatbins, error))
        return false;
    size_t finished = fatbins->images.count;
    if (!read_sections(&elf, is_relocatable, fatbins_read, fatbins, error))
        return false;
    mark_relocatable(&elf, fatbins, finished);
    return read_sections(&elf, is_offloaded, offload_read, fatbins, error);
}

bool program_data_fatbins(Fatbins *fatbins, Str bytes, Error *error) {
    ElfFile elf;
    if (!elf_file_open(&elf, bytes, error))
        return false;
    if (elf.header.e_machine == EM_CUDA)
        return true;
    return elf.section_count ? read_sections(&elf, is_other, fatbins_find, fatbins, error)
                             : fatbins_find(fatbins, bytes, error);
}

bool program_awaits_host_link(Str bytes) {
    ElfFile elf;
    Error ignored;
    return elf_file_open(&elf, bytes, &ignored) && elf.header.e_type == ET_REL &&
           str_contains(elf.section_names, ".gnu.lto_") &&
           str_contains(bytes, "__cudaRegisterFatBinary");
}

static bool offloads_to_cuda(const ElfFile *elf) {
    Fatbins fatbins = {0};
    bool may = !read_sections(elf, is_offloaded, offload_read, &fatbins, &(Error){0}) ||
               fatbins.images.count;
    VEC_FREE(fatbins.images);
    return may;
}

bool program_is_from_nvcc(Str bytes) {
    ElfFile elf;
    Elf64_Shdr section;
    Error ignored;
    return elf_file_open(&elf, bytes, &ignored) &&
           (elf.header.e_machine == EM_CUDA || elf_file_find(&elf, FINISHED_SECTION, &section) ||
            elf_file_find(&elf, RELOCATABLE_SECTION, &section) || offloads_to_cuda(&elf) ||
            program_awaits_host_link(bytes));
}
