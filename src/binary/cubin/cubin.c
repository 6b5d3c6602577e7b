#include "binary/cubin/cubin.h"

#include "base/map.h"
#include "binary/bytes.h"
#include "binary/cubin/sorted.h"

enum {
    SECTION_INFO = SHT_LOPROC,
    SECTION_CALL_GRAPH = SHT_LOPROC + 1,
    SECTION_GLOBAL = SHT_LOPROC + 7,
    SECTION_LOCAL = SHT_LOPROC + 9,
    SECTION_SHARED = SHT_LOPROC + 10,
    SECTION_RESERVED_SHARED = SHT_LOPROC + 21,
    SYMBOL_IS_KERNEL = 0x10,
    // Until CUDA 13 the version and the target lay in the ELF header.
    OLD_ABI = 0x33,
    FIRST_KNOWN_ABI_VERSION = 7,
    OLD_FLAG_SPECIFIC = 0x800,
    NEW_FLAG_SPECIFIC = 0x8,
    COMPAT_SPECIFIC = 0x09,
};

// As `cuobjdump -elf` names them, without EIATTR_.
enum {
    MAX_THREADS = 0x05,
    REQNTID = 0x10,
    FRAME_SIZE = 0x11,
    MIN_STACK_SIZE = 0x12,
    REGCOUNT = 0x2f,
    CUDA_API_VERSION = 0x37,
    NUM_BARRIERS = 0x4c,
};

bool cubin_next_attribute(Str *rest, Attribute *attribute) {
    enum {
        FORMAT_NONE = 1,
        FORMAT_BYTE,
        FORMAT_HALF,
        FORMAT_DATA
    };
    struct {
        uint8_t format, id;
        uint16_t number;
    } head;
    if (!BYTES_READ(*rest, 0, head) || head.format < FORMAT_NONE || head.format > FORMAT_DATA)
        return false;
    *attribute =
        (Attribute){head.id, head.format == FORMAT_BYTE ? head.number & 0xff : head.number};
    if (head.format == FORMAT_DATA &&
        !bytes_slice(*rest, sizeof head, head.number, &attribute->data))
        return false;
    *rest = str_skip(*rest, sizeof head + (attribute->data.len + 3) / 4 * 4);
    return true;
}

bool cubin_spend(Cubin *cubin, uint64_t amount, Error *error) {
    if (amount > cubin->allowance)
        return FAIL(error, "damaged: its parts overlap, or refer to each other past all reason");
    cubin->allowance -= amount;
    return true;
}

Function *cubin_function(const Cubin *cubin, uint64_t symbol) {
    uint32_t place = symbol < cubin->symbols.count ? cubin->by_symbol[symbol] : 0;
    return place ? &cubin->functions.items[place - 1] : NULL;
}

Function *cubin_section_owner(const Cubin *cubin, size_t section) {
    uint32_t place = section < cubin->elf.section_count ? cubin->by_section[section] : 0;
    return place ? &cubin->functions.items[place - 1] : NULL;
}

size_t cubin_section_size(const Cubin *cubin, size_t owner) {
    size_t section = cubin->functions.items[owner].section;
    return SORTED_COUNT(cubin->functions, it, it->section <= section) - owner;
}

size_t cubin_function_at(const Cubin *cubin, size_t owner, uint64_t offset) {
    size_t section = cubin->functions.items[owner].section;
    size_t found = SORTED_COUNT(
        cubin->functions, it, it->section != section ? it->section < section : it->start <= offset);
    const Function *function = &cubin->functions.items[found - 1];
    return offset - function->start < function->code.len ? found - 1 : owner;
}

bool cubin_has_contents(const Elf64_Shdr *section) {
    uint32_t type = section->sh_type;
    return type != SHT_NULL && type != SHT_NOBITS && type != SECTION_GLOBAL &&
           type != SECTION_LOCAL && type != SECTION_SHARED && type != SECTION_RESERVED_SHARED;
}

uint32_t cubin_reserved_shared(const Cubin *cubin) {
    const ArchLimits *limits = arch_limits(cubin->arch);
    bool counts = limits && limits->cubin_has_reserved && cubin->elf.header.e_type != ET_REL;
    return counts ? (uint32_t)limits->smem_reserved_per_block : 0;
}

static bool starts(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

bool cubin_contents(Cubin *cubin, const Elf64_Shdr *section, Str *bytes, Error *error) {
    return elf_file_contents(&cubin->elf, section, bytes, error) &&
           cubin_spend(cubin, bytes->len, error);
}

static bool read_header(Cubin *cubin, Error *error) {
    const Elf64_Ehdr *header = &cubin->elf.header;
    if (header->e_machine != EM_CUDA)
        return FAIL(error, "damaged: not code for a CUDA GPU");
    if (header->e_ident[EI_OSABI] == OLD_ABI) {
        cubin->arch = (Arch){header->e_flags & 0xff, header->e_flags & OLD_FLAG_SPECIFIC ? 'a' : 0};
        cubin->toolkit =
            header->e_version >= 10 && header->e_version < 1000 ? (int)header->e_version : 0;
    } else {
        cubin->arch =
            (Arch){(header->e_flags >> 8) & 0xff, header->e_flags & NEW_FLAG_SPECIFIC ? 'a' : 0};
    }
    if (cubin->arch.number < 10 || !cubin->elf.section_count)
        return FAIL(error, "damaged: the ELF header names no architecture or no sections");
    return true;
}

// The note holds the tool's banner and command line. Nothing else tells sm_100f from sm_100.
static void read_tool_note(Cubin *cubin, Str note) {
    Str release = str_skip(note, str_find(note, ", release "));
    int64_t major;
    int64_t minor;
    if (str_eat(&release, ", release ") && str_eat_number(&release, &major) &&
        str_eat(&release, ".") && str_eat_number(&release, &minor) && major < 100 && minor < 10)
        cubin->toolkit = (int)(major * 10 + minor);
    Str target = str_skip(note, str_find(note, "-arch sm_"));
    int64_t number;
    if (str_eat(&target, "-arch sm_") && str_eat_number(&target, &number) &&
        number == cubin->arch.number && str_starts(target, "f") && !cubin->arch.suffix)
        cubin->arch.suffix = 'f';
}

static void read_compatibility(Cubin *cubin, Str rest) {
    for (Attribute attribute; cubin_next_attribute(&rest, &attribute);)
        if (attribute.id == COMPAT_SPECIFIC && attribute.number)
            cubin->arch.suffix = 'a';
}

typedef struct {
    size_t section, symbol;
    uint64_t start;
    bool is_copy;
} Place;

static int compare_places(const void *left, const void *right) {
    const Place *a = left;
    const Place *b = right;
    if (a->section != b->section)
        return COMPARE(a->section, b->section);
    if (a->is_copy != b->is_copy)
        return COMPARE(a->is_copy, b->is_copy);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->symbol, b->symbol);
}

static bool add_function(Cubin *cubin, const Place *place, Error *error) {
    size_t number;
    Elf64_Sym symbol = elf_symbol(&cubin->symbols, place->symbol, &number);
    Elf64_Shdr section = elf_file_section(&cubin->elf, number);
    Function function = {
        .name = elf_symbol_name(&cubin->symbols, &symbol),
        .section = number,
        .symbol = (uint32_t)place->symbol,
        .start = place->start,
        .is_kernel = !place->is_copy && symbol.st_other & SYMBOL_IS_KERNEL,
        .is_copy = place->is_copy,
    };
    size_t length = function.name ? strnlen(function.name, CODE_NAME_MAX) : 0;
    if (!length || length == CODE_NAME_MAX)
        return FAIL(error, "damaged: function %zu has no name, or one over 1 MB", place->symbol);
    if (!elf_file_contents(&cubin->elf, &section, &function.code, error))
        return false;
    if (place->is_copy &&
        !(cubin->by_section[number] && !(symbol.st_other & SYMBOL_IS_KERNEL) &&
          bytes_slice(function.code, place->start, symbol.st_size, &function.code)))
        return FAIL(error, "damaged: function '%.200s' lies outside its section", function.name);
    if (!cubin_spend(cubin, length + function.code.len, error))
        return false;

    Metrics *metrics = &function.metrics;
    metric_set(metrics, METRIC_CODE, (int64_t)function.code.len);
    if (!place->is_copy) {
        // Older cubins keep these in spare bits of the section's header.
        metric_set(metrics, METRIC_BARRIERS, (int64_t)(section.sh_flags >> 20 & 0x1f));
        if (section.sh_info >> 24)
            metric_set(metrics, METRIC_REGISTERS, section.sh_info >> 24);
        // A kernel has no section for the memory that it does not use.
        metric_set(metrics, METRIC_SHARED, 0);
        metric_set(metrics, METRIC_LOCAL, 0);
        metric_set(metrics, METRIC_CONSTANT, 0);
    }
    VEC_PUSH(cubin->functions, function);
    cubin->by_symbol[place->symbol] = (uint32_t)cubin->functions.count;
    if (!place->is_copy)
        cubin->by_section[number] = (uint32_t)cubin->functions.count;
    return true;
}

static bool find_functions(Cubin *cubin, Error *error) {
    VEC(Place) places = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < cubin->symbols.count; i++) {
        size_t number;
        Elf64_Sym symbol = elf_symbol(&cubin->symbols, i, &number);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !number)
            continue;
        Elf64_Shdr section = elf_file_section(&cubin->elf, number);
        // The oldest cubins name the section's own symbol there, in place of its function's.
        size_t named = section.sh_info & 0xffffff;
        bool owns =
            named == i ||
            (!symbol.st_value &&
             ELF64_ST_TYPE(elf_symbol(&cubin->symbols, named, &named).st_info) == STT_SECTION);
        if (!(section.sh_flags & SHF_EXECINSTR))
            ok = FAIL(error, "damaged: function %zu is in no section of code", i);
        else if (owns || symbol.st_value) // any other is an alias
            VEC_PUSH(places, (Place){number, i, owns ? 0 : symbol.st_value, !owns});
    }
    VEC_SORT(places, compare_places);
    VEC_EACH (place, places)
        ok = ok && add_function(cubin, place, error);
    VEC_FREE(places);
    return ok;
}

static void read_attribute(const Cubin *cubin, Function *owner, const Attribute *attribute) {
    uint32_t words[3];
    if (!bytes_copy(attribute->data, 0, words, attribute->data.len < 12 ? attribute->data.len : 12))
        words[0] = 0;
    size_t count = attribute->data.len / 4;
    Function *named = count == 2 ? cubin_function(cubin, words[0]) : NULL;
    switch (attribute->id) {
    case REGCOUNT:
    case FRAME_SIZE:
    case MIN_STACK_SIZE:
        // All ones stands for a stack that recursion leaves unknown.
        if (named && words[1] != UINT32_MAX)
            metric_set(&named->metrics,
                       attribute->id == REGCOUNT     ? METRIC_REGISTERS
                       : attribute->id == FRAME_SIZE ? METRIC_STACK
                                                     : METRIC_CUMULATIVE_STACK,
                       words[1]);
        break;
    case MAX_THREADS:
    case REQNTID:
        if (owner && count == 3) {
            double threads = (double)words[0] * words[1] * words[2];
            if (threads >= 1 && threads <= (double)METRIC_VALUE_MAX)
                metric_set(&owner->metrics, METRIC_LAUNCH_BOUND, (int64_t)threads);
        }
        break;
    case NUM_BARRIERS:
        if (owner)
            metric_set(&owner->metrics, METRIC_BARRIERS, attribute->number);
        break;
    case CUDA_API_VERSION:
        if (owner && count == 1 && words[0] < 1000)
            owner->toolkit = (int)words[0];
        break;
    default:
        break;
    }
}

static bool read_info(Cubin *cubin, const Elf64_Shdr *section, Error *error) {
    Str rest;
    if (!cubin_contents(cubin, section, &rest, error))
        return false;
    Function *owner = cubin_section_owner(cubin, section->sh_info);
    if (owner)
        owner->attributes = rest;
    for (Attribute attribute; cubin_next_attribute(&rest, &attribute);)
        read_attribute(cubin, owner, &attribute);
    if (rest.len)
        return FAIL(error, "damaged: section '%.200s' has a broken attribute",
                    elf_file_section_name(&cubin->elf, section));
    return true;
}

static bool read_memory(Cubin *cubin, const Elf64_Shdr *section, Metric metric, Error *error) {
    Function *owner = cubin_section_owner(cubin, section->sh_info);
    if (!owner)
        return true;
    uint64_t size = section->sh_size;
    if (size > (uint64_t)(METRIC_VALUE_MAX - owner->metrics.value[metric]))
        return FAIL(error, "damaged: '%.200s' has an impossible amount of memory", owner->name);
    if (metric == METRIC_SHARED) {
        uint64_t reserved = cubin_reserved_shared(cubin);
        size -= size >= reserved ? reserved : 0;
        owner->shared_alignment = section->sh_addralign;
    }
    owner->metrics.value[metric] += (int64_t)size;
    // How much of it a GPU that is not yet known reserves is unknown too.
    if (metric == METRIC_SHARED && size && cubin->arch.number > 100 && !arch_limits(cubin->arch))
        metric_forget(&owner->metrics, metric);
    return true;
}

// Only -G lists the registers of a function: its name, a count, and a byte for each.
// A device link can mix such functions with optimised ones.
static void mark_debug_functions(Cubin *cubin, Str rest) {
    Map listed = {0};
    for (const char *end; rest.len && (end = memchr(rest.ptr, 0, rest.len));) {
        Str name = str_head(rest, (size_t)(end - rest.ptr));
        uint32_t count = 0;
        (void)BYTES_READ(rest, name.len + 1, count);
        map_put(&listed, name);
        rest = str_skip(rest, name.len + 1 + sizeof count + count);
    }
    VEC_EACH (function, cubin->functions)
        function->debug = map_get(&listed, str(function->name));
    map_free(&listed);
}

static bool read_sections(Cubin *cubin, Error *error) {
    Str tool_note = {0};
    Str compatibility = {0};
    Str debug_registers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < cubin->elf.section_count; i++) {
        Elf64_Shdr section = elf_file_section(&cubin->elf, i);
        const char *name = elf_file_section_name(&cubin->elf, &section);
        if (section.sh_type == SECTION_INFO)
            ok = read_info(cubin, &section, error);
        else if (section.sh_type == SECTION_CALL_GRAPH)
            ok = cubin_contents(cubin, &section, &cubin->call_graph, error);
        else if (cubin->by_section[i])
            continue;
        else if (starts(name, ".nv.constant"))
            ok = read_memory(cubin, &section, METRIC_CONSTANT, error);
        else if (starts(name, ".nv.shared."))
            ok = read_memory(cubin, &section, METRIC_SHARED, error);
        else if (starts(name, ".nv.local."))
            ok = read_memory(cubin, &section, METRIC_LOCAL, error);
        else if (strcmp(name, ".note.nv.tkinfo") == 0)
            ok = cubin_contents(cubin, &section, &tool_note, error);
        else if (strcmp(name, ".nv.compat") == 0)
            ok = cubin_contents(cubin, &section, &compatibility, error);
        else if (strcmp(name, ".nv_debug_info_reg_type") == 0)
            ok = cubin_contents(cubin, &section, &debug_registers, error);
        else if (strcmp(name, ".debug_line") == 0)
            cubin->line_table = i;
        else if (starts(name, ".text."))
            ok = FAIL(error, "damaged: section '%.200s' has no function", name);
    }
    read_compatibility(cubin, compatibility);
    if (tool_note.len)
        read_tool_note(cubin, tool_note);
    if (debug_registers.len)
        mark_debug_functions(cubin, debug_registers);
    return ok;
}

// ptxas gives every kernel an aligned and padded section if any uses dynamic shared memory. nvlink
// gives one only to those that do, and adds a section of its own.
static bool may_have_dynamic_shared(const Cubin *cubin) {
    Elf64_Shdr section;
    VEC_EACH (function, cubin->functions)
        if (function->is_kernel &&
            (function->shared_alignment < DYNAMIC_SHARED_ALIGNMENT ||
             function->metrics.value[METRIC_SHARED] % DYNAMIC_SHARED_ALIGNMENT))
            return elf_file_find(&cubin->elf, ".nv_debug.shared", &section);
    return true;
}

// ptxas adds functions for a division and the like. A device link for dynamic parallelism adds
// those of libcudadevrt, whose names a user could also choose elsewhere.
static void mark_toolkit_functions(Cubin *cubin) {
    bool has_runtime = false;
    VEC_EACH (function, cubin->functions)
        has_runtime |=
            symbol_is_device_runtime(function->name) || starts(function->name, "__cudaCDP");
    has_runtime &= cubin->elf.header.e_type != ET_REL;
    VEC_EACH (function, cubin->functions) {
        const char *name = function->name;
        function->is_toolkits = (has_runtime && symbol_is_device_runtime(name)) ||
                                (!function->is_kernel &&
                                 (starts(name, "$__internal_") || starts(name, "__cuda") ||
                                  (has_runtime && (starts(name, "cuda") || starts(name, "cnp") ||
                                                   strstr(name, "cnprt")))));
    }
}

// Most of these can be read, and what cannot be need not be damage.
static bool is_ancient(const Elf64_Ehdr *header) {
    return header->e_ident[EI_OSABI] == OLD_ABI &&
           header->e_ident[EI_ABIVERSION] < FIRST_KNOWN_ABI_VERSION;
}

bool cubin_open(Cubin *cubin, Str bytes, Arena *arena, Error *error) {
    *cubin = (Cubin){.arena = arena, .allowance = 64 * (uint64_t)bytes.len};
    if (!elf_file_open(&cubin->elf, bytes, error) || !read_header(cubin, error) ||
        !elf_file_symbols(&cubin->elf, &cubin->symbols, error))
        return false;
    cubin->by_symbol = mem_zeroed(cubin->symbols.count + 1, sizeof *cubin->by_symbol);
    cubin->by_section = mem_zeroed(cubin->elf.section_count, sizeof *cubin->by_section);
    if (!find_functions(cubin, error) || !read_sections(cubin, error))
        return is_ancient(&cubin->elf.header) &&
               FAIL(error, "too old: this %s cubin has a layout that Spillway does not know",
                    arch_name(cubin->arch).text);
    // A device link can join the work of several toolkits.
    VEC_EACH (function, cubin->functions)
        function->toolkit = function->toolkit ? function->toolkit : cubin->toolkit;
    mark_toolkit_functions(cubin);
    cubin->has_dynamic_shared = may_have_dynamic_shared(cubin);
    return true;
}

void cubin_close(Cubin *cubin) {
    free(cubin->by_symbol);
    free(cubin->by_section);
    VEC_FREE(cubin->functions);
    VEC_FREE(cubin->relocations);
}
