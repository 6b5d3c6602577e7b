#include "log/phrases.h"

#include "log/message.h"
#include "model/known.h"

// Those that only call for a closer look are plain words, and the others are phrases.
static const struct {
    Hint hint;
    const char *phrase;
} phrases[] = {
    {HINT_FIGURE, "ptxa"},
    {HINT_FIGURE, "nvli"},
    {HINT_FIGURE, "spill"},
    {HINT_FIGURE, "nctapersm"},
    {HINT_FIGURE, "REG:"},
    {HINT_COMMAND, "nvcc"},
    {HINT_COMMAND, "NVCC"},
    {HINT_COMMAND, ".cu "},
    {HINT_COMMAND, ".cu\""},
    {HINT_COMMAND, "-x cu"},
    {HINT_COMMAND, ".cuf"},
    {HINT_COMMAND, "--cuda-"},
    {HINT_COMMAND, "--offload-arch"},
    {HINT_STOP, ": *** "},
    {HINT_STOP, "ninja: "},
    {HINT_FOLDER, "make["},
    {HINT_FOLDER, "make:"},
    {HINT_FOLDER, "make :"},
    {HINT_FOLDER, "make\u00A0:"},
    {HINT_FOLDER, "make.exe"},
    {HINT_VERSION, "compiler identification is "},
    {HINT_VERSION, "Cuda compilation tools, release "},
    {HINT_ALARM, "^Traceback (most recent call last)"},
    {HINT_ALARM, "^error: "},
    {HINT_ALARM, "^{E|xmake: e|just: e}rror: "},
    {HINT_ALARM, "^ERROR: "},
    {HINT_ALARM, "exit {code|status} {1|2|3|4|5|6|7|8|9}"},
    {HINT_ALARM, "xited with {code|status} {1|2|3|4|5|6|7|8|9}"},
    {HINT_ALARM, "^Build failed"},
    {HINT_ALARM, ": Permission denied$"},
    {HINT_ALARM, ": not found$"},
    {HINT_ALARM, ": command not found"},
    {HINT_SUCCESS, "^Successfully {installed|built}"},
    {HINT_CUT, "^^C"},
    {HINT_CUT, "^KeyboardInterrupt"},
    {HINT_CUT, "^ERROR: Operation cancelled by user"},
    {HINT_CUT, "^The job running on * has exceeded the maximum"},
    {HINT_CUT, "The job has exceeded the maximum execution time"},
    {HINT_CUT, "^The action * has timed out"},
    {HINT_CUT, "^No output has been received in the last "},
    {HINT_CUT, "^Too long with no output"},
    {HINT_CUT, "^Finished: ABORTED"},
    {HINT_CUT, "^Build timed out (after "},
    {HINT_CUT, "^Build has been canceled"},
    {HINT_CUT, "^{ERROR|INFO}: build interrupted"},
    {HINT_CUT, "Bazel caught {interrupt|terminate} signal"},
    {HINT_CUT, "Attempting to cancel the build"},
    {HINT_CUT, "error: * CANCELLED AT "},
    {HINT_CUT, "^client_loop: send disconnect"},
    {HINT_CUT, "has been truncated"},
    {HINT_CUT, "{o|O}utput truncated"},
    {HINT_CUT, "Output is truncated"},
    {HINT_CUT, "{l|L}og truncated"},
    {HINT_CUT, "{lines|bytes} truncated"},
    {HINT_CUT, "{lines|bytes} omitted"},
    {HINT_CUT, "^Skipping * KB.."},
    {HINT_CUT, "{[|<|... }truncated"},
    {HINT_CUT, "log exceeded limit"},
    {HINT_CUT, "output clipped, log limit"},
    {HINT_CUT, "^The job exceeded the maximum log length"},
    {HINT_CUT, "The operation was canceled."},
    {HINT_CUT, "^The runner has received a shutdown signal"},
    {HINT_CUT, "^ERROR: Job failed: {execution took longer|canceled}"},
    {HINT_CUT, "ninja: build stopped: interrupted"},
};

// The index holds this table, then the words for a severity, then the lines that are failures.
PhraseIndex *phrases_index(void) {
    PhraseIndex *index = mem_zeroed(1, sizeof *index);
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (phrases[i].hint < HINT_CUT)
            phrase_index_add_word(index, str(phrases[i].phrase));
        else
            phrase_index_add(index, phrases[i].phrase);
    }
    for (size_t i = 0; i < SEVERITY_WORDS; i++)
        phrase_index_add(index, severity_words[i].word);
    size_t count;
    const KnownMessage *known = known_messages(&count);
    for (size_t i = 0; i < count; i++)
        if (known[i].scope == SCOPE_LINE)
            phrase_index_add(index, known[i].phrase);
    return index;
}

unsigned phrases_hints(const PhraseIndex *index, Str text) {
    PhraseSet found = phrase_index_search(index, text);
    unsigned hints = 0;
    for (size_t i; phrase_set_take(&found, &i);) {
        if (i >= COUNT_OF(phrases))
            hints |= i < COUNT_OF(phrases) + SEVERITY_WORDS ? HINT_MESSAGE : HINT_FAILURE;
        else if (phrases[i].hint < HINT_CUT ||
                 phrase_match(phrases[i].phrase, text, &(Captures){0}))
            hints |= phrases[i].hint;
    }
    return hints;
}
