#include "analysis/cover_gpus.h"

#include "analysis/driver.h"

#include <ctype.h>

bool gpu_same(Gpu a, Gpu b) {
    return arch_chip((Arch){a.number}).number == arch_chip((Arch){b.number}).number;
}

void gpu_write(Buf *out, Gpu gpu) {
    if (gpu.name)
        buf_printf(out, "%s (", gpu.name);
    buf_printf(out, "%d.%d%s", gpu.number / 10, gpu.number % 10, gpu.name ? ")" : "");
}

// Where the name of a card stands in what was typed.
typedef struct {
    Str name;
    int number;
    size_t start, end;
} Mention;

typedef VEC(Mention) Mentions;

static bool is_alnum_at(Str text, size_t at) {
    return at < text.len && isalnum((unsigned char)text.ptr[at]);
}

// The length of `name` at the start of `text`, or 0. Case, spaces and punctuation do not matter.
static size_t name_length(Str text, Str name) {
    size_t at = 0;
    for (size_t i = 0; i < name.len; i++) {
        if (!is_alnum_at(name, i))
            while (at < text.len && !is_alnum_at(text, at))
                at++;
        else if (at == text.len ||
                 tolower((unsigned char)text.ptr[at++]) != tolower((unsigned char)name.ptr[i]))
            return 0;
    }
    Str rest = str_skip(text, at);
    (void)(str_eat(&rest, "Ti") || str_eat(&rest, "ti"));
    return is_alnum_at(rest, 0) ? 0 : at;
}

// "Quadro FX 770M" and "Radeon 780M" are not the GTX cards of those numbers.
static bool names_other_series(Str before) {
    before = str_trim(before);
    size_t start = before.len;
    while (start && isalpha((unsigned char)before.ptr[start - 1]))
        start--;
    Str word = str_skip(before, start);
    return word.len > 1 && !name_length(word, str("NVIDIA")) &&
           !name_length(word, str("GeForce")) && !name_length(word, str("Quadro"));
}

static void add_mentions(Mentions *mentions, Str text, Str name, int number) {
    // Some also go by their number alone, as "4090" or "A6000".
    Str alone = name;
    if (!(str_eat(&alone, "RTX ") || str_eat(&alone, "GTX ")) || alone.len < 4 ||
        str_contains(alone, " ") || !isdigit((unsigned char)alone.ptr[1]))
        alone = name;
    for (size_t start = 0; start < text.len; start++) {
        if (start && is_alnum_at(text, start - 1))
            continue;
        size_t length = name_length(str_skip(text, start), name);
        if (!length && !names_other_series(str_head(text, start)))
            length = name_length(str_skip(text, start), alone);
        if (length) {
            VEC_PUSH(*mentions, (Mention){name, number, start, start + length});
            return;
        }
    }
}

// "GTX Titan" is not meant by "GTX Titan X".
static bool is_part_of_another(const Mentions *mentions, const Mention *mention) {
    VEC_EACH (other, *mentions)
        if (other->start <= mention->start && other->end >= mention->end &&
            other->end - other->start > mention->end - mention->start)
            return true;
    return false;
}

// No near name is offered for an unknown one: a digit apart is often a generation apart.
static bool choose_card(const Mentions *mentions, Str text, Mention *card, Error *error) {
    *card = (Mention){0};
    VEC_EACH (mention, *mentions) {
        if (is_part_of_another(mentions, mention))
            continue;
        if (card->number && str_equal(card->name, mention->name))
            return FAIL(error,
                        "cards named %.*s have capability %d.%d or %d.%d. Give the one that "
                        "`nvidia-smi --query-gpu=compute_cap --format=csv` prints",
                        STR_ARG(card->name), card->number / 10, card->number % 10,
                        mention->number / 10, mention->number % 10);
        if (card->number)
            return FAIL(error, "'%.*s' names both %.*s and %.*s. Separate GPUs with commas",
                        STR_ARG(text), STR_ARG(card->name), STR_ARG(mention->name));
        *card = *mention;
    }
    return card->number ||
           FAIL(error, "unknown GPU '%.*s'. Give a name such as H100, or a capability such as 9.0",
                STR_ARG(text));
}

// Only the whole name that the driver gives can be a vGPU's: not "3060", nor one with "Ti" after
// it.
static const char *namesakes_of(Str text) {
    return str_ends(text, "GeForce GTX 1060") ? "7.5"
           : str_ends(text, "GeForce RTX 3050") || str_ends(text, "GeForce RTX 3060")
               ? "8.9 or 12.0"
               : NULL;
}

static bool find_card(Str text, const Build *build, Gpu *gpu, Error *error) {
    // `nvidia-smi -L` ends a line with digits that may spell a card.
    text = str_head(text, str_find(text, " (UUID"));
    Mentions mentions = {0};
    // These are from before the table's first row, and would pass for cards in it.
    add_mentions(&mentions, text, str("T10 Processor"), 13);
    add_mentions(&mentions, text, str("GT 640M LE"), 21);
    size_t count;
    const ArchLimits *table = arch_table(&count);
    for (size_t i = 0; i < count; i++) {
        Str names = str(table[i].gpus ? table[i].gpus : "");
        for (Str name; str_next(&names, ",", &name);)
            add_mentions(&mentions, text, name, table[i].number);
    }
    Mention card;
    bool found = choose_card(&mentions, text, &card, error);
    if (found)
        *gpu = (Gpu){build_intern(build, card.name), (uint16_t)card.number, namesakes_of(text)};
    VEC_FREE(mentions);
    return found;
}

static bool add_gpu(Gpus *gpus, Gpu gpu, Error *error) {
    for (Gpu *held = gpus->items; held < gpus->items + gpus->count; held++) {
        if (held->number == gpu.number && held->name == gpu.name) {
            held->namesakes = gpu.namesakes ? gpu.namesakes : held->namesakes;
            return true;
        }
    }
    if (gpus->count == GPUS_MAX)
        return FAIL(error, "more than %d GPUs", GPUS_MAX);
    gpus->items[gpus->count++] = gpu;
    return true;
}

// Under any of its numbers.
static int first_toolkit(const ArchLimits *chip) {
    size_t count;
    const ArchLimits *table = arch_table(&count);
    for (size_t i = 0; i < count; i++)
        if (table[i].renamed_to == chip->number)
            return table[i].first_cuda;
    return chip->first_cuda;
}

static bool add_all(Gpus *gpus, const Build *build, Error *error) {
    int toolkit = 0;
    VEC_EACH (image, build->images)
        if (toolkit_number(image->toolkit) > toolkit)
            toolkit = toolkit_number(image->toolkit);
    size_t count;
    const ArchLimits *table = arch_table(&count);
    int newest = 0;
    for (size_t i = 0; i < count; i++)
        if (table[i].first_cuda > 0 && table[i].first_cuda <= toolkit)
            newest = table[i].number;
    for (const ArchLimits *row = table; row < table + count; row++) {
        bool too_old = row->last_cuda && row->last_cuda < toolkit;
        // A Tegra part that came after a later generation, as 8.8 did, cannot use its PTX.
        bool too_late = row->cubin_isolated && first_toolkit(row) > toolkit && row->number < newest;
        if (!too_old && !too_late && !row->renamed_to &&
            !add_gpu(gpus, (Gpu){NULL, (uint16_t)row->number}, error))
            return false;
    }
    return true;
}

static bool add_one(Gpus *gpus, Str text, const Build *build, Error *error) {
    Arch arch;
    Gpu gpu = {0};
    if (arch_parse(text, &arch))
        gpu.number = arch.number;
    else if (!find_card(text, build, &gpu, error))
        return false;
    // A later generation can only use PTX. Within a known one, nothing says what a new part takes.
    size_t count;
    const ArchLimits *table = arch_table(&count);
    if (!arch_limits((Arch){gpu.number}) && gpu.number / 10 <= table[count - 1].number / 10)
        return FAIL(error, "no GPU of capability %d.%d is known", gpu.number / 10, gpu.number % 10);
    return add_gpu(gpus, gpu, error);
}

// Spaces separate capabilities, as in "8.0 8.6", but are part of names.
static bool is_capabilities(Str text) {
    Arch arch;
    for (Str word; str_next(&text, " ", &word);)
        if (word.len && !arch_parse(word, &arch))
            return false;
    return true;
}

bool gpus_parse(Gpus *gpus, Str list, const Build *build, Error *error) {
    bool any = false;
    for (Str item; str_next(&list, ",;\n", &item);) {
        item = str_trim(item);
        const char *separators = is_capabilities(item) ? " " : ",";
        for (Str word; str_next(&item, separators, &word); any = true) {
            bool all = str_is(word, "all") || str_is(word, "ALL");
            if (word.len &&
                !(all ? add_all(gpus, build, error) : add_one(gpus, word, build, error)))
                return false;
        }
    }
    return any || FAIL(error, "the list of GPUs is empty");
}

unsigned gpu_preference(Gpu gpu, const Image *image) {
    Arch arch = image->arch;
    if (!(image->kind == IMAGE_CUBIN && arch_runs_cubin(gpu.number, arch)) &&
        !(image->kind == IMAGE_PTX && arch_runs_ptx(gpu.number, arch)))
        return 0;
    unsigned suffix = arch.suffix == 'a' ? 2 : arch.suffix == 'f';
    return (unsigned)(image->kind == IMAGE_CUBIN) << 20 | (unsigned)arch.number << 2 | suffix;
}
