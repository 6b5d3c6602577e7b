#include "binary/program.h"

#include "binary/bytes.h"
#include "binary/device_links.h"
#include "binary/elf_file.h"
#include "binary/offload.h"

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

// lld leaves the addresses of fatbins in relocations alone.
static void find_links(const ElfFile *elf, DeviceLinks *links) {
    Elf64_Shdr segment;
    Elf64_Shdr section;
    Str wrappers;
    Str relocations;
    Error ignored;
    if (!elf_file_find(elf, FINISHED_SECTION, &section) ||
        !elf_file_contents(elf, &section, &links->finished, &ignored) ||
        !elf_file_find(elf, WRAPPER_SECTION, &segment) ||
        !elf_file_contents(elf, &segment, &wrappers, &ignored))
        return;
    links->address = section.sh_addr;
    device_links_find(links, wrappers);
    if (!elf_file_find(elf, ".rela.dyn", &section) ||
        !elf_file_contents(elf, &section, &relocations, &ignored))
        return;
    Elf64_Rela relocation;
    for (size_t at = 0; BYTES_READ(relocations, at, relocation); at += sizeof relocation)
        device_links_relocate(links, wrappers, relocation.r_offset - segment.sh_addr,
                              (uint64_t)relocation.r_addend);
}

static void mark_relocatable(const ElfFile *elf, Fatbins *fatbins, size_t first) {
    DeviceLinks links = {.is_program = elf->header.e_type != ET_REL};
    if (links.is_program && first < fatbins->images.count)
        find_links(elf, &links);
    device_links_mark(&links, fatbins, first);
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
