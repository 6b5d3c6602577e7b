// A raw page has a column for each figure and a row of units. A details page has a row for each
// figure of each launch. nsys has columns, with the units in their headings, and may print several
// reports of the same launches.
#include "profile/csv.h"

#include "analysis/cover_gpus.h"

#include <ctype.h>

typedef enum {
    FIELD_OTHER,
    FIELD_NAME,
    FIELD_ID,
    FIELD_CAPABILITY,
    FIELD_DEVICE,
    FIELD_BLOCK,
    FIELD_BLOCK_SIDE,
    FIELD_REGISTERS,
    FIELD_DYNAMIC_SHARED,
    FIELD_TIME,
    FIELD_LAUNCHES,
    FIELD_CATEGORY,
    FIELD_METRIC_NAME,
    FIELD_METRIC_UNIT,
    FIELD_METRIC_VALUE,
    FIELD_COUNT
} Field;

// As a column's heading, or a metric's name.
static const struct {
    const char *name;
    Field field;
} headings[] = {
    {"Kernel Name", FIELD_NAME},
    {"ID", FIELD_ID},
    {"CC", FIELD_CAPABILITY},
    {"Block Size", FIELD_BLOCK},
    {"launch__block_size", FIELD_BLOCK},
    {"Registers Per Thread", FIELD_REGISTERS},
    {"launch__registers_per_thread", FIELD_REGISTERS},
    {"Dynamic Shared Memory Per Block", FIELD_DYNAMIC_SHARED},
    {"launch__shared_mem_per_block_dynamic", FIELD_DYNAMIC_SHARED},
    {"Duration", FIELD_TIME},
    {"gpu__time_duration.sum", FIELD_TIME},
    {"Metric Name", FIELD_METRIC_NAME},
    {"Metric Unit", FIELD_METRIC_UNIT},
    {"Metric Value", FIELD_METRIC_VALUE},
    // nsys
    {"Name", FIELD_NAME},
    {"Operation", FIELD_NAME},
    {"Category", FIELD_CATEGORY},
    {"Device", FIELD_DEVICE},
    {"BlkX", FIELD_BLOCK_SIDE},
    {"BlkY", FIELD_BLOCK_SIDE},
    {"BlkZ", FIELD_BLOCK_SIDE},
    {"BlockXYZ", FIELD_BLOCK},
    {"Reg/Trd", FIELD_REGISTERS},
    {"DymSMem", FIELD_DYNAMIC_SHARED},
    {"Total Time", FIELD_TIME},
    {"Kernel Dur", FIELD_TIME},
    {"Instances", FIELD_LAUNCHES},
};

// In nanoseconds or bytes.
static const struct {
    const char *name;
    double size;
} units[] = {
    {"", 1},          {"ns", 1},   {"nsecond", 1},   {"us", 1e3},      {"usecond", 1e3},
    {"μs", 1e3},      {"ms", 1e6}, {"msecond", 1e6}, {"s", 1e9},       {"second", 1e9},
    {"sec", 1e9},     {"B", 1},    {"byte", 1},      {"KB", 1e3},      {"Kbyte", 1e3},
    {"KiB", 1024},    {"MB", 1e6}, {"Mbyte", 1e6},   {"MiB", 1 << 20}, {"GB", 1e9},
    {"GiB", 1 << 30},
};

typedef struct {
    Field field;
    const char *unit;
} Column;

typedef struct {
    Error *error;
    Profile taken;   // from the tables that say most
    int detail;      // of those
    uint64_t kind;   // of those: a hash of their report's name and their header
    uint64_t report; // a hash of the name that nsys gave last
    char separator;
    VEC(Str) cells;
    VEC(Column) columns;
    size_t column_of[FIELD_COUNT]; // plus one
    Profiler profiler;
    Launch launch; // whose rows are being read, if `name` is not empty
    Buf name, id;
    Map text;
} Csv;

// Kernels' names have commas but no quotes, so a doubled quote stays as it is. False if a quote is
// left open.
static bool split_cells(Csv *csv, Str line, char separator) {
    csv->cells.count = 0;
    for (;; line = str_skip(line, 1)) {
        bool quoted = str_eat(&line, "\"");
        const char *end = line.len ? memchr(line.ptr, quoted ? '"' : separator, line.len) : NULL;
        while (quoted && end && end + 1 < line.ptr + line.len && end[1] == '"')
            end = memchr(end + 2, '"', (size_t)(line.ptr + line.len - end - 2));
        if (quoted && !end)
            return false;
        Str cell = str_head(line, end ? (size_t)(end - line.ptr) : line.len);
        VEC_PUSH(csv->cells, str_trim(cell));
        line = str_skip(line, cell.len + quoted);
        if (!line.len || line.ptr[0] != separator)
            return true;
    }
}

static bool is_joiner(char c) {
    return c == ' ' || c == '_' || c == '-' || c == '.';
}

// In any case, and however its words are joined.
static bool spells(Str text, const char *name) {
    for (size_t at = 0;; at++, name++) {
        while (at < text.len && is_joiner(text.ptr[at]))
            at++;
        while (is_joiner(*name))
            name++;
        if (at == text.len || !*name)
            return at == text.len && !*name;
        if (tolower((unsigned char)text.ptr[at]) != tolower((unsigned char)*name))
            return false;
    }
}

static Field field_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (spells(name, headings[i].name))
            return headings[i].field;
    return FIELD_OTHER;
}

static bool has_cell(const Csv *csv, const char *text) {
    VEC_EACH (cell, csv->cells)
        if (spells(*cell, text))
            return true;
    return false;
}

static void read_columns(Csv *csv) {
    csv->columns.count = 0;
    memset(csv->column_of, 0, sizeof csv->column_of);
    VEC_EACH (cell, csv->cells) {
        Str name = {0};
        Str unit = *cell;
        str_next(&unit, "(", &name);
        Column column = {field_named(str_trim(name)),
                         map_intern(&csv->text, str_head(unit, str_find(unit, ")")))};
        VEC_PUSH(csv->columns, column);
        csv->column_of[column.field] = csv->columns.count;
    }
}

// How much a table says of each launch. 0 for nsys's tables of copies, ranges and the host's calls.
static int detail_of(const Csv *csv) {
    const size_t *has = csv->column_of;
    if (!has[FIELD_NAME])
        return 0;
    if (csv->profiler == PROFILER_NCU || has[FIELD_BLOCK_SIDE])
        return 3;
    if (has[FIELD_BLOCK])
        return 2;
    return has[FIELD_LAUNCHES] && (has[FIELD_CATEGORY] || !has_cell(csv, "Operation"));
}

// Each launch counts once, so of nsys's reports only one kind is taken. A table of that same kind
// is another run's.
static void choose_table(Csv *csv, uint64_t kind) {
    int detail = detail_of(csv);
    if (detail > csv->detail) {
        profile_free(&csv->taken);
        csv->taken = (Profile){.stopped = csv->taken.stopped};
        csv->detail = detail;
        csv->kind = kind;
    }
    if (!detail || (csv->profiler == PROFILER_NSYS && kind != csv->kind))
        csv->columns.count = 0;
}

static bool starts_with_digit(Str text) {
    return text.len && isdigit((unsigned char)text.ptr[0]);
}

// A kernel may be called `range`, but its row has numbers.
static bool holds_headings(const Csv *csv) {
    VEC_EACH (cell, csv->cells)
        if (starts_with_digit(*cell))
            return false;
    return csv->cells.count > 2 && (has_cell(csv, "Kernel Name") || has_cell(csv, "Name") ||
                                    has_cell(csv, "Operation") || has_cell(csv, "Range"));
}

// Splits a line at the separator that makes it a header, if one does.
static bool is_header(Csv *csv, Str line) {
    if (starts_with_digit(str_skip(line, str_starts(line, "\""))))
        return false;
    for (const char *separator = ",\t;"; *separator; separator++) {
        if (split_cells(csv, line, *separator) && holds_headings(csv)) {
            csv->separator = *separator;
            return true;
        }
    }
    return false;
}

static Str cell_of(const Csv *csv, Field field) {
    return csv->column_of[field] ? csv->cells.items[csv->column_of[field] - 1] : str("");
}

// ncu writes numbers as the locale has them: "223,616", "223.616" or "1.234,56". Only a scaled unit
// has decimals, and then the last mark is the decimal one unless it is a comma before three digits.
// A spreadsheet that separates with semicolons has decimal commas.
static bool read_amount(Csv *csv, Str text, Str unit, int64_t *amount, bool *rounded) {
    unit = str_head(unit, str_find(unit, "/")); // "byte/block"
    size_t at = 0;
    while (at < COUNT_OF(units) && !spells(unit, units[at].name))
        at++;
    if (!starts_with_digit(text))
        return true; // "n/a"
    if (at == COUNT_OF(units))
        return FAIL(csv->error, "unknown unit '%.*s'", STR_ARG(unit));
    double value = 0;
    double fraction = 1;
    char mark = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (isdigit((unsigned char)text.ptr[i])) {
            value = value * 10 + (text.ptr[i] - '0');
            fraction *= mark ? 10 : 1;
        } else if (isalpha((unsigned char)text.ptr[i])) {
            return FAIL(csv->error, "'%.*s' is no number", STR_ARG(text));
        } else {
            mark = text.ptr[i];
            fraction = 1;
        }
    }
    bool is_decimal = units[at].size > 1 && (mark == '.' || csv->separator == ';');
    bool groups = fraction == 1000 && text.ptr[0] != '0' && !is_decimal;
    value = value * units[at].size / (groups ? 1 : fraction);
    *amount = value < (double)METRIC_VALUE_MAX * 16 ? (int64_t)(value + 0.5) : -1;
    *rounded |= (mark || *amount > 0) && units[at].size > (groups ? 1 : fraction);
    return true;
}

// "(128, 2, 1)", "128 2 1" or "1,024".
static int64_t product_of(Str text) {
    bool is_list = memchr(text.ptr, '(', text.len) || memchr(text.ptr, ' ', text.len);
    int64_t product = 1;
    while (text.len && product <= INT32_MAX) {
        int64_t side = 0;
        int64_t ones = 0;
        if (!str_eat_number(&text, &side)) {
            text = str_skip(text, 1);
            continue;
        }
        if (!is_list && text.len == 4 && side < 1000 && str_to_number(str_skip(text, 1), &ones))
            return side * 1000 + ones;
        if (side > INT16_MAX || !is_list)
            return side > INT16_MAX ? -1 : side;
        product *= side;
    }
    return is_list && product <= INT32_MAX ? product : -1;
}

// nsys names the card: "NVIDIA H100 80GB HBM3 (0)".
static int64_t gpu_named(Csv *csv, Str device) {
    MapEntry *known = map_put(&csv->text, device);
    if (!known->number) {
        Gpus gpus = {0};
        Build none;
        build_init(&none);
        bool found =
            gpus_parse(&gpus, str_head(device, str_find(device, " (")), &none, &(Error){0});
        known->number = 2 + (size_t)(found && gpus.count == 1 ? gpus.items[0].number : -1);
        build_free(&none);
    }
    return (int64_t)known->number - 2;
}

static bool read_field(Csv *csv, Field field, Str value, Str unit) {
    Launch *launch = &csv->launch;
    Arch arch;
    if (field == FIELD_CAPABILITY && arch_parse(value, &arch))
        launch->gpu = arch.number;
    if (field == FIELD_DEVICE && csv->profiler == PROFILER_NSYS)
        launch->gpu = gpu_named(csv, value);
    if (field == FIELD_CATEGORY && !str_is(value, "CUDA_KERNEL"))
        launch->count = 0;
    if (field == FIELD_BLOCK && launch->threads <= 0)
        launch->threads = product_of(value);
    int64_t side = 0;
    if (field == FIELD_BLOCK_SIDE && launch->threads && launch->threads < INT32_MAX) {
        if (!read_amount(csv, value, str(""), &side, &(bool){0}))
            return false;
        launch->threads = side > 0 && side <= INT16_MAX ? llabs(launch->threads) * side : 0;
    }
    if (field == FIELD_REGISTERS)
        launch->registers = product_of(value);
    if (field == FIELD_DYNAMIC_SHARED)
        return read_amount(csv, value, unit, &launch->dynamic_shared, &csv->taken.rounded);
    if (field == FIELD_TIME || field == FIELD_LAUNCHES)
        return read_amount(csv, value, unit,
                           field == FIELD_TIME ? &launch->time_ns : &launch->count, &(bool){0});
    return true;
}

// On request, both tools put an NVTX range's name first: "step 1/void k<int>(T1)".
static Str without_range(Str name) {
    for (size_t at = name.len; at; at--)
        if (name.ptr[at - 1] == '/' && !str_ends(str_head(name, at), "operator/"))
            return str_skip(name, at);
    return name;
}

static void finish_launch(Csv *csv) {
    // nsys lists copies among the kernels, as "[CUDA memset]".
    if (csv->name.len && csv->name.data[0] != '[' && csv->launch.count > 0) {
        csv->launch.threads = csv->launch.threads > 0 ? csv->launch.threads : -1;
        profile_add(&csv->taken, without_range(buf_str(&csv->name)), csv->launch);
    }
    csv->name.len = csv->id.len = 0;
}

static bool read_row(Csv *csv) {
    Str name = cell_of(csv, FIELD_NAME);
    Str id = cell_of(csv, FIELD_ID);
    if (!name.len && csv->profiler == PROFILER_NCU) {
        for (size_t i = 0; i < csv->columns.count; i++)
            csv->columns.items[i].unit = map_intern(&csv->text, csv->cells.items[i]);
        return true;
    }
    if (!csv->column_of[FIELD_METRIC_NAME] || !str_equal(id, buf_str(&csv->id))) {
        finish_launch(csv);
        csv->launch = launch_by(csv->profiler);
        buf_add(&csv->name, name);
        buf_add(&csv->id, id);
        for (size_t i = 0; i < csv->columns.count; i++)
            if (csv->columns.items[i].field &&
                !read_field(csv, csv->columns.items[i].field, csv->cells.items[i],
                            str(csv->columns.items[i].unit)))
                return false;
    }
    return !csv->column_of[FIELD_METRIC_NAME] ||
           read_field(csv, field_named(cell_of(csv, FIELD_METRIC_NAME)),
                      cell_of(csv, FIELD_METRIC_VALUE), cell_of(csv, FIELD_METRIC_UNIT));
}

// Other lines are the program's output, or the profiler's messages.
static bool read_line(Csv *csv, Str line, bool is_last) {
    csv->taken.stopped |= str_starts(line, "==ERROR==");
    // "Processing [run.sqlite] with [reports/cuda_gpu_sum.py]...": two reports can share a header.
    if (str_starts(line, "Processing ["))
        for (Str rest = str_trim(line), name; str_next(&rest, "/\\[", &name);)
            csv->report = str_hash(name);
    if (is_header(csv, line)) {
        finish_launch(csv);
        csv->profiler =
            has_cell(csv, "ID") && has_cell(csv, "Kernel Name") ? PROFILER_NCU : PROFILER_NSYS;
        read_columns(csv);
        choose_table(csv, csv->report ^ str_hash(str_trim(line)));
        return true;
    }
    if (!csv->columns.count)
        return true;
    bool whole = split_cells(csv, line, csv->separator);
    bool starts_row = str_starts(line, "\"") || starts_with_digit(line);
    // A details page leaves out the columns of its rules where it has none.
    size_t needed = csv->column_of[FIELD_METRIC_VALUE] ? csv->column_of[FIELD_METRIC_VALUE]
                                                       : csv->columns.count;
    if (!whole || csv->cells.count < needed)
        return !(starts_row && is_last) || FAIL(csv->error, "it is cut short");
    while (csv->cells.count < csv->columns.count)
        VEC_PUSH(csv->cells, str(""));
    return read_row(csv);
}

static bool read_lines(Csv *csv, Window *window) {
    for (size_t number = 1; window->text.len || !window->ended; number++) {
        // The byte after a CR says whether it is half of a CRLF.
        size_t length;
        while ((length = strcspn(window->text.ptr, "\r\n")) + 1 >= window->text.len &&
               !window->ended)
            if (!window_extend(window, csv->error))
                return false;
        Str line = str_head(window->text, length);
        Str rest = str_skip(window->text, length);
        window->text = str_skip(rest, str_starts(rest, "\r\n") ? 2 : 1);
        if (!read_line(csv, line, !rest.len))
            return FAIL_IN(csv->error, "line %zu", number);
    }
    finish_launch(csv);
    return csv->taken.launches.count ||
           FAIL(csv->error,
                "it holds no kernel launch. Give a PyTorch profiler's trace, `ncu --csv`, or "
                "`nsys stats --report cuda_gpu_trace --format csv:mem=B`");
}

bool csv_read(Profile *profile, Window *window, Error *error) {
    Csv csv = {error};
    bool ok = read_lines(&csv, window);
    VEC_EACH (launch, csv.taken.launches)
        profile_add(profile, str(launch->name), *launch);
    profile->rounded |= csv.taken.rounded;
    profile->stopped |= csv.taken.stopped;
    profile_free(&csv.taken);
    VEC_FREE(csv.cells);
    VEC_FREE(csv.columns);
    buf_free(&csv.name);
    buf_free(&csv.id);
    map_free(&csv.text);
    return ok;
}
