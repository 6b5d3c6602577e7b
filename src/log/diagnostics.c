#include "log/diagnostics.h"

#include "base/words.h"
#include "log/folder.h"
#include "log/phrases.h"
#include "log/scan.h"

enum {
    CHAIN_MAX = 32 * 1024,
    CHAIN_REACH = 5, // lines of quoted source and carets between those of a chain
    CMAKE_MESSAGE_MAX = 500,
};

// An error's finding may yet give way to a better one, in failures_finish.
static FindingId identify(Diagnostics *diagnostics, const Diagnostic *diagnostic) {
    MapEntry *cached = map_put(&diagnostics->ids, MAP_KEY(diagnostic->message));
    if (!cached->number) {
        const KnownMessage *known =
            failures_find(diagnostics->failures, SCOPE_ANY, str(diagnostic->message));
        cached->number = 1 + (size_t)(known ? known->id : FINDING_COUNT);
    }
    if (cached->number - 1 != FINDING_COUNT)
        return (FindingId)(cached->number - 1);
    if (diagnostic->severity == SEVERITY_WARNING)
        return producer_warning(diagnostic->producer);
    return diagnostic->severity == SEVERITY_ERROR ? FINDING_COMPILE_ERROR : FINDING_COMPILER_NOTE;
}

static const char *intern_known(const Diagnostics *diagnostics, Str text) {
    return text.len ? build_intern(diagnostics->cursor->build, text) : NULL;
}

// A C++ file's or a linker's warning can arrive while a CUDA source is the last one announced.
static bool is_of_compile(const JobOutput *job, const Message *message) {
    if (message->producer == PRODUCER_HOST || message->producer == PRODUCER_NVLINK)
        return job->compiles.last.buffered || str_contains(message->file, ".cudafe1.");
    return message->producer != PRODUCER_BUILD;
}

static const char *folder_of(const Diagnostics *diagnostics, const JobOutput *job) {
    const char *folder = compiles_current(&job->compiles)->folder;
    return folder ? folder : diagnostics->cursor->folder;
}

// CMake's own paths start at the project's root, wherever it runs.
static const char *file_of(const Diagnostics *diagnostics, const JobOutput *job,
                           const Message *message) {
    if (!message->file.len)
        return NULL;
    return folder_join(diagnostics->cursor->build,
                       message->producer == PRODUCER_BUILD ? NULL : folder_of(diagnostics, job),
                       message->file);
}

static Diagnostic describe(Diagnostics *diagnostics, const JobOutput *job, const Message *message) {
    Diagnostic diagnostic = {.severity = message->severity,
                             .producer = message->producer,
                             .code = intern_known(diagnostics, message->code),
                             .message = build_intern(diagnostics->cursor->build, message->text),
                             .file = file_of(diagnostics, job, message),
                             .line = message->line,
                             .column = message->column};
    diagnostic.id =
        message->only_says_failed ? FINDING_BUILD_FAILED : identify(diagnostics, &diagnostic);
    if (is_of_compile(job, message))
        diagnostic.source = compiles_current(&job->compiles)->source;
    return diagnostic;
}

// CMake's own error, one that it quotes, or make's for want of its makefile.
static bool is_of_configure(const Diagnostics *diagnostics, const Diagnostic *error) {
    return error == &diagnostics->cmake || diagnostics->quoted.len ||
           (diagnostics->configuring &&
            diagnostics->cursor->line.indent > diagnostics->cmake_indent) ||
           (diagnostics->unconfigured.count && strstr(error->message, "no makefile found"));
}

static size_t add(Diagnostics *diagnostics, const JobOutput *job, const Diagnostic *diagnostic) {
    Build *build = diagnostics->cursor->build;
    size_t before = build->diagnostics.count;
    size_t index = (size_t)(build_add_diagnostic(build, diagnostic) - build->diagnostics.items);
    diagnostics->last_severity = diagnostic->severity;
    diagnostics->last_serial = diagnostics->cursor->serial;
    if (diagnostic->severity != SEVERITY_ERROR)
        return index;
    if (index == before)
        failures_add_error(diagnostics->failures, index, &compiles_current(&job->compiles)->archs);
    if (!is_of_configure(diagnostics, diagnostic))
        diagnostics->cursor->failed = true;
    else if (index == before)
        VEC_PUSH(diagnostics->unconfigured, index);
    return index;
}

static void close_last(Diagnostics *diagnostics) {
    if (diagnostics->index && diagnostics->chain.len)
        diagnostics->cursor->build->diagnostics.items[diagnostics->index - 1].chain =
            build_intern(diagnostics->cursor->build,
                         str_head(buf_str(&diagnostics->chain), diagnostics->chain.len - 1));
    diagnostics->index = diagnostics->lines_wanted = 0;
    if (diagnostics->in_cmake) {
        diagnostics->in_cmake = false;
        diagnostics->cmake.message =
            build_intern(diagnostics->cursor->build, buf_str(&diagnostics->cmake_message));
        diagnostics->cmake.id = identify(diagnostics, &diagnostics->cmake);
        add(diagnostics, diagnostics->job, &diagnostics->cmake);
    }
}

static bool has_moved(const Diagnostics *diagnostics) {
    return folder_of(diagnostics, jobs_get(diagnostics->jobs)) !=
           diagnostics->cursor->context->folder;
}

bool diagnostics_repeat(Diagnostics *diagnostics, size_t meaning) {
    size_t index = (meaning - MEMO_DIAGNOSTIC) / 2;
    if (meaning - 2 * index == MEMO_RELATIVE_DIAGNOSTIC && has_moved(diagnostics))
        return false;
    close_last(diagnostics);
    diagnostics->preamble.len = 0;
    Diagnostic *diagnostic = &diagnostics->cursor->build->diagnostics.items[index];
    diagnostic->count++;
    diagnostics->last_severity = diagnostic->severity;
    diagnostics->last_serial = diagnostics->cursor->serial;
    blocks_place_warning(&jobs_get(diagnostics->jobs)->blocks, index);
    return true;
}

// While CMake fails, an error may yet be forgiven, and its repeat may not.
static void remember(const Diagnostics *diagnostics, Str text, Str file, size_t index) {
    bool relative = file.len && !starts_absolute(file);
    if (!diagnostics->configuring && !(relative && has_moved(diagnostics)))
        memo_add(diagnostics->memo, text,
                 (relative ? MEMO_RELATIVE_DIAGNOSTIC : MEMO_DIAGNOSTIC) + 2 * index);
}

void diagnostics_add_prefixed(Diagnostics *diagnostics, JobOutput *job, Str text,
                              const ToolPrefix *prefix, Str message) {
    close_last(diagnostics);
    Arch target = figure_eat_target(&message);
    Str code = {0};
    if (str_starts(message, "(C") && byte_at(message, 6) == ')') {
        code = (Str){message.ptr + 1, 5};
        message = skip_blanks(str_skip(message, 7));
    }
    Diagnostic diagnostic = describe(diagnostics, job,
                                     &(Message){.producer = prefix->producer,
                                                .severity = prefix->severity,
                                                .file = prefix->file,
                                                .line = prefix->line,
                                                .code = code,
                                                .text = message});
    diagnostic.symbol = intern_known(diagnostics, message_symbol(message));
    arch_set_add(&diagnostic.archs, target);
    if (diagnostic.id == FINDING_UNKNOWN_STACK_SIZE)
        link_note_unknown_stack(diagnostics->jobs->links, diagnostic.symbol);
    size_t index = add(diagnostics, job, &diagnostic);
    // Beyond its message, the text must hold nothing that differs with each repeat.
    remember(diagnostics, text, prefix->file, index);
    blocks_place_warning(&job->blocks, index);
}

static void add_to_chain(Buf *chain, Str line) {
    if (chain->len + line.len < CHAIN_MAX) {
        buf_add(chain, line);
        buf_char(chain, '\n');
    }
}

// Only a diagnostic's first occurrence keeps its chain.
static size_t add_message(Diagnostics *diagnostics, const Message *message) {
    close_last(diagnostics);
    JobOutput *job = jobs_get(diagnostics->jobs);
    Diagnostic diagnostic = describe(diagnostics, job, message);
    size_t before = diagnostics->cursor->build->diagnostics.count;
    size_t index = add(diagnostics, job, &diagnostic);
    if (index == before) {
        diagnostics->job = job;
        diagnostics->index = index + 1;
        diagnostics->serial = diagnostics->cursor->serial;
        diagnostics->chain.len = 0;
        if (diagnostics->cursor->serial - diagnostics->preamble_serial <= CHAIN_REACH)
            buf_add(&diagnostics->chain, buf_str(&diagnostics->preamble));
    }
    if (index == before && message->only_says_failed) {
        diagnostics->chain.len = 0;
        if (str_starts(message->text, "FAILED: "))
            diagnostics->lines_wanted = RECENT_LINES;
        else
            failures_take_recent(diagnostics->failures, &diagnostics->chain);
    }
    diagnostics->preamble.len = 0;
    return index;
}

// Adds each message of a line, which holds several if its line breaks were lost.
static bool read_messages(Diagnostics *diagnostics, Str text) {
    Message message;
    Message next;
    if (!message_find(text, &message) &&
        !message_parse_placeless(str_skip(text, str_find(text, "Warning #")), &message))
        return false;
    if (message.continues && message.severity == diagnostics->last_severity &&
        diagnostics->cursor->serial - diagnostics->last_serial <= CHAIN_REACH)
        return diagnostics_continue(diagnostics, message.text, CHAIN_FOLLOWS);
    bool alone = !message.file.len || message.file.ptr == text.ptr;
    for (; message_find(message.text, &next) && next.file.len; message = next) {
        message_trim(&message, (size_t)(next.file.ptr - message.text.ptr));
        add_message(diagnostics, &message);
        alone = false;
    }
    message_trim(&message, message.text.len);
    size_t index = add_message(diagnostics, &message);
    // With an unknown prefix, each repeat may differ.
    if (alone && message.file.len)
        remember(diagnostics, text, message.file, index);
    return true;
}

static void open_cmake(Diagnostics *diagnostics, const Message *message) {
    close_last(diagnostics);
    diagnostics->job = jobs_get(diagnostics->jobs);
    diagnostics->cmake = describe(diagnostics, diagnostics->job, message);
    diagnostics->cmake_message.len = 0;
    buf_add(&diagnostics->cmake_message, message->text);
    diagnostics->cmake_indent = diagnostics->cursor->line.indent;
    diagnostics->serial = diagnostics->cursor->serial;
    diagnostics->in_cmake = true;
    diagnostics->configuring |= message->severity == SEVERITY_ERROR;
}

// CMake indents its text. Where the indents are lost, only the first line is surely its.
static bool continue_cmake(Diagnostics *diagnostics, Str text) {
    Buf *message = &diagnostics->cmake_message;
    if (diagnostics->cursor->serial != diagnostics->serial + 1 ||
        (message->len && diagnostics->cursor->line.indent <= diagnostics->cmake_indent))
        return false;
    if (message->len < CMAKE_MESSAGE_MAX) {
        buf_text(message, message->len ? " " : "");
        buf_add(message, str_head(text, CMAKE_MESSAGE_MAX));
    }
    diagnostics->serial++;
    return true;
}

bool diagnostics_continue(Diagnostics *diagnostics, Str text, ChainPart part) {
    bool same_job = jobs_peek(diagnostics->jobs) == diagnostics->job;
    if (diagnostics->in_cmake && same_job && continue_cmake(diagnostics, text))
        return true;
    if (part == CHAIN_FOLLOWS) {
        diagnostics->last_serial = diagnostics->cursor->serial;
        if (diagnostics->index && same_job &&
            diagnostics->cursor->serial - diagnostics->serial <= CHAIN_REACH) {
            add_to_chain(&diagnostics->chain, text);
            diagnostics->serial = diagnostics->cursor->serial;
        }
        return true;
    }
    if (part == CHAIN_NONE)
        return false;
    if (diagnostics->cursor->serial - diagnostics->preamble_serial > CHAIN_REACH)
        diagnostics->preamble.len = 0;
    add_to_chain(&diagnostics->preamble, text);
    diagnostics->preamble_serial = diagnostics->cursor->serial;
    return true;
}

// A log can hold a failed run of CMake, and then one that worked.
static void forgive_configure(Diagnostics *diagnostics) {
    close_last(diagnostics);
    VEC_EACH (index, diagnostics->unconfigured) {
        Diagnostic *diagnostic = &diagnostics->cursor->build->diagnostics.items[*index];
        diagnostic->id = FINDING_CMAKE_WARNING;
        diagnostic->severity = SEVERITY_WARNING;
        diagnostic->explanation =
            build_text(diagnostics->cursor->build,
                       "This stopped an earlier attempt. CMake succeeded later in the log.");
    }
    diagnostics->unconfigured.count = 0;
    diagnostics->configuring = false;
}

static void end_quote(Diagnostics *diagnostics) {
    Str quoted = buf_str(&diagnostics->quoted);
    if (quoted.len && !str_starts(quoted, "#$") && !read_messages(diagnostics, quoted))
        diagnostics_read_failure(diagnostics, quoted);
    diagnostics->quoted.len = 0;
}

// CMake wraps the output that its errors quote, so a compiler's line is a paragraph there.
static bool read_quote(Diagnostics *diagnostics, Str text) {
    const Cursor *cursor = diagnostics->cursor;
    bool is_quote =
        diagnostics->configuring && cursor->line.indent == diagnostics->cmake_indent + 2;
    if (!is_quote || cursor->line_number != diagnostics->quoted_line + 1)
        end_quote(diagnostics);
    if (!is_quote)
        return false;
    if (diagnostics->in_cmake)
        continue_cmake(diagnostics, text);
    buf_text(&diagnostics->quoted, diagnostics->quoted.len ? " " : "");
    if (diagnostics->quoted.len < CHAIN_MAX)
        buf_add(&diagnostics->quoted, text);
    diagnostics->quoted_line = cursor->line_number;
    return true;
}

bool diagnostics_read(Diagnostics *diagnostics, Str text, unsigned hints) {
    if (read_quote(diagnostics, text))
        return true;
    if (str_starts(text, "-- Configuring done")) {
        forgive_configure(diagnostics);
        return true;
    }
    if (diagnostics->configuring && str_starts(text, "-- Configuring incomplete")) {
        close_last(diagnostics);
        diagnostics->configuring = false;
        return true;
    }
    Message message;
    if (message_parse_cmake(text, &message)) {
        open_cmake(diagnostics, &message);
        return true;
    }
    // A warning of CMake may quote a compiler. What an error quotes is its cause.
    if (diagnostics->in_cmake && diagnostics->cmake.severity == SEVERITY_WARNING &&
        diagnostics->cursor->serial == diagnostics->serial + 1 &&
        diagnostics->cursor->line.indent > diagnostics->cmake_indent)
        return false;
    if (hints & HINT_STOP && message_parse_stop(text, &message)) {
        add_message(diagnostics, &message);
        return true;
    }
    if (message_parse_hpc(text, &message) ||
        (hints & HINT_MESSAGE &&
         (message_parse_placeless(text, &message) || message_parse_row(text, &message)))) {
        add_message(diagnostics, &message);
        return true;
    }
    return hints & HINT_MESSAGE && read_messages(diagnostics, text);
}

// Ninja's "FAILED: " names a file of any name, and a test's summary counts.
static bool counts_no_failure(Str text) {
    Str count;
    return str_eat(&text, "FAILED: ") && str_next(&text, " ,/", &count) &&
           word_in(count, "0 none None");
}

bool diagnostics_read_failure(Diagnostics *diagnostics, Str text) {
    const KnownMessage *known = failures_find(diagnostics->failures, SCOPE_LINE, text);
    if (!known || message_is_quoted_source(text) || counts_no_failure(text))
        return false;
    Message message = message_of_line(text);
    message.only_says_failed = known->id == FINDING_BUILD_FAILED;
    Cursor *cursor = diagnostics->cursor;
    bool failed = cursor->failed;
    size_t index = add_message(diagnostics, &message);
    if (known->id == FINDING_TOOLKIT_NOT_FOUND && !diagnostics->jobs->tally.total.entries) {
        VEC_PUSH(diagnostics->probes, index);
        cursor->failed = failed;
    }
    return true;
}

// A build may look for nvcc in several places. That it was not in one is no error if it then ran.
static void forgive_probes(Diagnostics *diagnostics) {
    Cursor *cursor = diagnostics->cursor;
    bool ran = diagnostics->jobs->tally.total.entries && !cursor->failed;
    VEC_EACH (index, diagnostics->probes) {
        Diagnostic *probe = &cursor->build->diagnostics.items[*index];
        probe->id = ran ? FINDING_COMPILER_NOTE : probe->id;
        probe->severity = ran ? SEVERITY_NOTE : probe->severity;
        cursor->failed |= !ran;
    }
    VEC_FREE(diagnostics->probes);
}

void diagnostics_pass(Diagnostics *diagnostics, Str text, unsigned hints) {
    const Cursor *cursor = diagnostics->cursor;
    if (cursor->line.step.total)
        diagnostics->lines_wanted = 0;
    const Diagnostic *open =
        diagnostics->index ? &cursor->build->diagnostics.items[diagnostics->index - 1] : NULL;
    if (open && open->severity == SEVERITY_ERROR && open->producer == PRODUCER_FRONT_END &&
        cursor->serial == diagnostics->serial + 1 && cursor->line.indent) {
        add_to_chain(&diagnostics->chain, whole_characters(text, RECENT_BYTES)); // its source line
    } else if (!diagnostics->lines_wanted) {
        failures_see_line(diagnostics->failures, text, hints);
    } else if (cursor->serial > diagnostics->serial + 1 || !str_contains(text, " -o ")) {
        diagnostics->lines_wanted--; // that was not the command
        add_to_chain(&diagnostics->chain, whole_characters(text, RECENT_BYTES));
    }
}

void diagnostics_end_file(Diagnostics *diagnostics) {
    end_quote(diagnostics);
    close_last(diagnostics);
    diagnostics->cursor->failed |= diagnostics->unconfigured.count > 0;
    diagnostics->configuring = false;
    forgive_probes(diagnostics);
    VEC_FREE(diagnostics->unconfigured);
}

void diagnostics_finish(Diagnostics *diagnostics) {
    buf_free(&diagnostics->chain);
    buf_free(&diagnostics->preamble);
    buf_free(&diagnostics->cmake_message);
    buf_free(&diagnostics->quoted);
    map_free(&diagnostics->ids);
}
