// Sends each line to the stage that understands it.
#include "log/reader.h"

#include "log/phrases.h"
#include "log/scan.h"

// Whether a warning stops where a hard wrap would leave it, inside or before its kernel's name.
static bool is_unfinished(Str message) {
    if (str_starts(message, "Value of") || is_start_of(message, "Value of"))
        return !str_contains(message, "ignored");
    size_t name = str_find(message, "function '");
    return name != STR_NOT_FOUND &&
           find_byte(str_skip(message, name + strlen("function '")), '\'') == STR_NOT_FOUND;
}

static bool has_finding(LogReader *reader, Str message) {
    return failures_find(&reader->failures, SCOPE_ANY, message);
}

static bool is_known_message(LogReader *reader, const ToolPrefix *prefix, Str message) {
    return prefix->severity != SEVERITY_NOTE ||
           (!figure_starts(message) && has_finding(reader, message));
}

// No further line completes the one that is held.
static void release(LogReader *reader, JobOutput *job, bool at_end) {
    Str text = str_head(buf_str(&job->held.text), job->held.length);
    Str message = text;
    ToolPrefix prefix;
    job->held.text.len = 0;
    bool prefixed = tool_prefix_eat(&message, &prefix);
    FigureLine figure;
    if (prefixed && is_known_message(reader, &prefix, message))
        diagnostics_add_prefixed(&reader->diagnostics, job, text, &prefix, message);
    else if (!at_end && !job->held.joins && figure_parse_bare_entry(message, &figure))
        blocks_add(&job->blocks, &figure);
    else if (at_end && !job->held.joins)
        cursor_cut(&reader->cursor, "it ends in the middle of line %zu", job->held.line_number);
    else {
        cursor_unreadable(&reader->cursor, job->held.line_number, "is damaged", text);
        // What comes next may be another function's.
        job->blocks.function = NULL;
        blocks_settle(&job->blocks);
        if (!is_digit(text.ptr[0]) || job->held.joins)
            blocks_give_up(&job->blocks);
    }
}

static void hold(LogReader *reader, Str text) {
    JobOutput *job = jobs_get(&reader->jobs);
    if (job->held.text.len)
        release(reader, job, false);
    buf_add(&job->held.text, text);
    job->held.length = text.len;
    job->held.joins = 0;
    job->held.line_number = reader->cursor.line_number;
}

static void add_figure(LogReader *reader, const ToolPrefix *prefix, const FigureLine *figure) {
    JobOutput *job = jobs_get(&reader->jobs);
    reader->cursor.progress = reader->cursor.serial;
    if (job->held.text.len)
        release(reader, job, false);
    if (figure->kind == FIGURE_LINK_ENTRY || figure->kind == FIGURE_LINK_USED)
        jobs_link(&reader->jobs, figure);
    else if (figure->kind != FIGURE_MODULE || prefix->producer == PRODUCER_PTXAS)
        blocks_add(&job->blocks, figure);
}

// Drops what follows a name that has no end mark: a closing quote, a comment.
static Str trim_name(Str name) {
    size_t plain = span(name, is_symbol_byte);
    size_t close = find_last_byte(name, ')');
    if (close != STR_NOT_FOUND && !str_starts(name, "_Z"))
        return str_head(name, close + 1 + (str_starts(str_skip(name, close), ") const") ? 6 : 0));
    char next = byte_at(name, plain);
    bool ends = str_starts(name, "_Z")
                    ? next != '.'
                    : next == '"' || next == '\'' ||
                          (is_blank(next) &&
                           !is_symbol_byte(byte_at(skip_blanks(str_skip(name, plain)), 0)));
    return plain && ends ? str_head(name, plain) : name;
}

// Takes a line that is one figure and nothing else, as nearly all of them are.
static bool read_whole_figure(LogReader *reader, const JobOutput *job, const ToolPrefix *prefix,
                              Str message) {
    FigureLine figure;
    if (!figure_eat(&message, &figure) || message.len)
        return false;
    if (figure.kind == FIGURE_PROPERTIES &&
        !(job && blocks_is_last_entry(&job->blocks, figure.name)) &&
        span(figure.name, is_symbol_byte) != figure.name.len)
        return false;
    add_figure(reader, prefix, &figure);
    return true;
}

// Tries `text` as the rest of the held line.
static bool join(LogReader *reader, JobOutput *job, Str text) {
    if (job->held.joins++ == LOG_JOINS_MAX || job->held.text.len + text.len > LOG_WRAPPED_MAX) {
        release(reader, job, false);
        return false;
    }
    buf_add(&job->held.text, text);
    Str whole = buf_str(&job->held.text);
    Str message = whole;
    ToolPrefix prefix;
    FigureLine figure;
    if (tool_prefix_eat(&message, &prefix) && is_known_message(reader, &prefix, message)) {
        if (is_unfinished(message))
            return false;
        message_respace(&job->held.text, whole.len - message.len);
        job->held.length = job->held.text.len;
        release(reader, job, false);
        return true;
    }
    if (!figure_eat(&message, &figure) || message.len)
        return false;
    job->held.text.len = 0;
    add_figure(reader, &prefix, &figure);
    return true;
}

// Markdown puts a backslash before punctuation. So may a Windows path.
static Str without_backslashes(LogReader *reader, Str text) {
    if (find_byte(text, '\\') == STR_NOT_FOUND || str_contains(text, ":\\"))
        return text;
    reader->unescaped.len = 0;
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] != '\\' || !strchr("_[]*<>'$", byte_at(text, i + 1)))
            buf_char(&reader->unescaped, text.ptr[i]);
    return buf_str(&reader->unescaped);
}

// Whether `text` is how a tool's line starts, and no more.
static bool is_stump(Str text) {
    static const char *const starts[] = {"ptxas info", "ptxas warning", "ptxas error",
                                         "nvlink info", "nvlink warning"};
    return text.len && ANY_OF(is_start_of, text, starts);
}

// A tool's line whose prefix is broken still counts.
static void read_stray(LogReader *reader, Str text) {
    ToolPrefix prefix = {.producer = PRODUCER_PTXAS, .severity = SEVERITY_WARNING};
    if (str_starts(text, "ptxas info") || str_starts(text, "nvlink info") ||
        (is_stump(text) && find_byte(text, ' ') != STR_NOT_FOUND))
        hold(reader, text);
    else if ((str_starts(text, "ptxas ") || str_starts(text, "nvlink ")) &&
             (has_finding(reader, text) || str_contains(str_head(text, 16), " warning ")))
        diagnostics_add_prefixed(&reader->diagnostics, jobs_get(&reader->jobs), text, &prefix,
                                 text);
    else if (str_contains(text, "nctapersm will be ignored"))
        diagnostics_add_prefixed(
            &reader->diagnostics, jobs_get(&reader->jobs), text, &prefix,
            str_contains(text, "Value of ") ? str_skip(text, str_find(text, "Value of ")) : text);
    else if (figure_mentions_spill(text))
        cursor_unreadable(&reader->cursor, reader->cursor.line_number,
                          "tells of a spill in no known form", text);
}

// The line is no message, and no command.
static void pass(LogReader *reader, Str text, unsigned hints) {
    command_pass(&reader->commands);
    diagnostics_pass(&reader->diagnostics, text, hints);
}

// Takes a line that has come before.
static bool replay(LogReader *reader, Str text) {
    const MapEntry *known = map_get(&reader->memo.meanings, text);
    if (!known)
        return false;
    if (known->number >= MEMO_DIAGNOSTIC)
        return diagnostics_repeat(&reader->diagnostics, known->number);
    if (!diagnostics_continue(&reader->diagnostics, text, (ChainPart)known->number))
        pass(reader, text, 0);
    return true;
}

// Text with no prefix and no figures.
static void read_other(LogReader *reader, Str text, unsigned hints) {
    if (dump_read(&reader->dump, &reader->cursor, text, hints) ||
        diagnostics_read(&reader->diagnostics, text, hints))
        return;
    ChainPart part = message_chain_part(text);
    if (diagnostics_continue(&reader->diagnostics, text, part)) {
        if (part != CHAIN_NONE && !(hints & HINT_FIGURE))
            memo_add(&reader->memo, text, part);
        return;
    }
    if (hints & HINT_CUT) {
        cursor_cut_by(&reader->cursor, build_printf(reader->cursor.build, "line %zu says so: %.*s",
                                                    reader->cursor.line_number,
                                                    STR_ARG(whole_characters(text, 100))));
        return;
    }
    if ((hints & HINT_FAILURE && diagnostics_read_failure(&reader->diagnostics, text)) ||
        command_read(&reader->commands, text, hints))
        return;
    pass(reader, text, hints);
    if (hints & HINT_FIGURE) {
        JobOutput *job = jobs_peek(&reader->jobs);
        if (job)
            job->blocks.passed_over = true;
        if (!job || !job->held.text.len ||
            !job->held.joins) // else it may be a part of the held line
            read_stray(reader, text);
    } else if (!reader->cursor.line.step.total &&
               !(hints & ~(HINT_MESSAGE | HINT_COMMAND | HINT_FAILURE))) {
        memo_add(&reader->memo, text, part);
    }
}

// One prefix with its message, a frame line, or what precedes them.
static void read_piece(LogReader *reader, Str text, unsigned hints) {
    Str message = text;
    ToolPrefix prefix;
    FigureLine figure;
    bool prefixed = tool_prefix_eat(&message, &prefix);
    if (prefixed)
        message = without_backslashes(reader, message);
    if (prefixed && prefix.severity != SEVERITY_NOTE) {
        if (replay(reader, text))
            return;
        if (is_unfinished(message))
            hold(reader, text);
        else
            diagnostics_add_prefixed(&reader->diagnostics, jobs_get(&reader->jobs), text, &prefix,
                                     message);
        return;
    }
    Str rest = message;
    if (figure_eat(&rest, &figure)) {
        if (figure.kind == FIGURE_PROPERTIES)
            figure.name = trim_name(figure.name);
        add_figure(reader, &prefix, &figure);
        if (rest.len)
            read_other(reader, rest, hints);
    } else if (!prefixed) {
        if (is_digit(text.ptr[0]) && str_contains(text, "bytes stack frame"))
            hold(reader, text);
        else
            read_other(reader, text, hints);
    } else if (replay(reader, text)) {
        return;
    } else if (!is_known_message(reader, &prefix, message) &&
               (figure_is_damaged(message) || reader->cursor.unterminated)) {
        hold(reader, text);
    } else if (!prefix.anonymous) {
        diagnostics_add_prefixed(&reader->diagnostics, jobs_get(&reader->jobs), text, &prefix,
                                 message);
    }
}

// Splits a line where an unknown prefix ends or a line break was lost.
static void read_pieces(LogReader *reader, Str text, unsigned hints) {
    if (str_starts(text, "+ CategoryInfo")) // PowerShell quotes a shortened copy of a line
        return;
    while (text.len) {
        Str rest = text;
        ToolPrefix prefix;
        tool_prefix_eat(&rest, &prefix);
        rest = skip_blanks(rest);
        rest = str_skip(rest, span(rest, is_digit));
        size_t end = text.len - rest.len + tool_prefix_find_next(rest);
        Str piece = trim_end(str_head(text, end));
        if (piece.len)
            read_piece(reader, piece, hints);
        text = str_skip(text, end);
    }
}

static void read_text(LogReader *reader, Str text, size_t depth);

// NOLINTNEXTLINE(misc-no-recursion): LOG_QUOTING_MAX bounds it
static void read_line(LogReader *reader, Str raw, size_t depth) {
    Str tag = depth ? reader->cursor.line.tag : (Str){0};
    NinjaStep step = depth ? reader->cursor.line.step : (NinjaStep){0};
    int percent = depth ? reader->cursor.line.percent : 0;
    unwrap_line(&reader->cursor.line, raw);
    Str text = reader->cursor.line.text;
    if (!text.len)
        return;
    reader->cursor.serial++;
    if (step.total)
        reader->cursor.line.step = step;
    if (percent)
        reader->cursor.line.percent = percent;
    if (tag.len) // one from inside an unquoted line would not outlive it
        reader->cursor.line.tag = tag;

    if (reader->commands.continued.len && command_continue(&reader->commands, raw))
        return;
    JobOutput *job = jobs_peek(&reader->jobs);
    Str message = text;
    ToolPrefix prefix;
    bool prefixed = tool_prefix_eat(&message, &prefix);
    if (!prefixed && job && job->held.text.len) {
        size_t end = tool_prefix_find_next(text);
        if (end && join(reader, job, trim_end(str_head(text, end)))) {
            read_pieces(reader, str_skip(text, end), HINT_FIGURE);
            return;
        }
    }
    if ((prefixed ? prefix.severity == SEVERITY_NOTE : is_digit(text.ptr[0])) &&
        read_whole_figure(reader, job, &prefix, message))
        return;
    if (!prefixed && job && !job->held.text.len) {
        if (blocks_continue(&job->blocks, text))
            return;
        if (job->blocks.function && is_digit(text.ptr[0]) &&
            !str_contains(text, "bytes stack frame") && str_contains(text, " b")) {
            hold(reader, text);
            return;
        }
    }
    if (replay(reader, text))
        return;

    if (!reader->phrases)
        reader->phrases = phrases_index();
    unsigned hints = phrases_hints(reader->phrases, text);
    if (hints && depth < LOG_QUOTING_MAX && unquote(&reader->unquoted[depth], text)) {
        reader->cursor.serial--;
        if (reader->cursor.line.tag.len)
            reader->cursor.line.tag = jobs_get(&reader->jobs)->tag;
        read_text(reader, buf_str(&reader->unquoted[depth]), depth + 1);
    } else if (prefixed || hints & HINT_FIGURE ||
               (hints & HINT_COMMAND && str_contains(text, "nvcc")) ||
               (is_digit(text.ptr[0]) && str_contains(text, "bytes stack frame"))) {
        read_pieces(reader, text, hints);
    } else {
        read_other(reader, text, hints);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void read_text(LogReader *reader, Str text, size_t depth) {
    Line outer = reader->cursor.line;
    bool unterminated = reader->cursor.unterminated;
    while (text.len) {
        Str line = str_head(text, find_byte(text, '\n'));
        reader->cursor.unterminated = unterminated && line.len == text.len;
        text = str_skip(text, line.len + 1);
        reader->cursor.line = outer;
        read_line(reader, line, depth);
    }
}

void lines_read(LogReader *reader, Str raw) {
    read_line(reader, raw, 0);
    if (reader->cursor.unterminated && is_stump(reader->cursor.line.text))
        cursor_cut(&reader->cursor, "it ends in the middle of line %zu",
                   reader->cursor.line_number);
}

void lines_end_file(LogReader *reader) {
    reader->cursor.line = (Line){0};
    VEC_EACH (job, reader->jobs.all)
        if ((*job)->held.text.len)
            release(reader, *job, true);
}
