/*
 * includes.c: puts each included file in the place of its #include.
 *
 * No condition is evaluated, since each device defines its own macros. Every branch is expanded and the compiler picks.
 * So a missing file becomes an #error, which only counts if it is reached, and a guarded file is left out only where an
 * earlier copy is sure to have been compiled.
 */
#include "includes.h"

#include "errors.h"
#include "source_file.h"
#include "support/hash.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_INCLUDE_DEPTH = 64,
    MAX_BRANCH_DEPTH = 256,
    NAME_SET_BITS = 1 << 16,
};

/* May claim a name that it does not hold, which only costs a redundant copy of a file. */
typedef struct name_set {
    unsigned char bits[NAME_SET_BITS / 8];
} name_set;

typedef struct source_file {
    struct source_file *next;
    dev_t disk;
    ino_t inode;
    unsigned number;
    krt_text text;
    include_guard guard;
    bool is_open;
    bool was_copied;
    size_t copied_depth; /* The branch that holds its latest copy. */
    unsigned copied_branch;
} source_file;

typedef struct expander {
    const build_options *options;
    expansion *result;
    source_file *files;
    name_set defined;
    name_set undefined;
    unsigned branches[MAX_BRANCH_DEPTH + 1]; /* A serial number for each branch that is open; 0 for the top level. */
    size_t depth;
    unsigned branch_count;
    unsigned include_depth;
} expander;

/* One pass over one file. */
typedef struct reading {
    const source_file *file;
    const char *name;
    const char *folder_end; /* Where the folder ends in `name`. */
    scanner scan;
    const char *uncopied;
    size_t depth;    /* Of its own conditionals. */
    bool is_guarded; /* Its outermost conditional is a guard that is sure to let this copy through. */
    bool has_lost_lines;
} reading;

static size_t bit_of(token name)
{
    return krt_hash((krt_key){}, name.start, name.length).low % NAME_SET_BITS;
}

static void add_name(name_set *set, token name)
{
    const size_t bit = bit_of(name);
    set->bits[bit / 8] |= (unsigned char)(1U << bit % 8);
}

static bool may_hold(const name_set *set, token name)
{
    const size_t bit = bit_of(name);
    return set->bits[bit / 8] >> bit % 8 & 1;
}

static void add_quoted(krt_text *text, const char *string)
{
    krt_text_add(text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\' || *c == '?')
            krt_text_printf(text, "\\%03o", *c);
        else
            krt_text_append(text, c, 1);
    }
    krt_text_add(text, "\"\n");
}

static void add_line_marker(krt_text *text, unsigned line, const char *name)
{
    krt_text_printf(text, "#line %u ", line);
    add_quoted(text, name);
}

static bool is_double(token word)
{
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    const size_t stem = strlen("double");
    if (word.length < stem || memcmp(word.start, "double", stem) != 0)
        return false;
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        if (token_is((token){TOKEN_WORD, word.start + stem, word.length - stem}, widths[i]))
            return true;
    return false;
}

static bool is_image_or_sampler(token word)
{
    static const char *const types[] = {"image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t",
                                        "image3d_t", "image2d_array_t",  "sampler_t"};
    if (word.length < strlen("image1d_t") || word.start[word.length - 1] != 't')
        return false;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (token_is(word, types[i]))
            return true;
    return false;
}

/* Reads to the end of the line. */
static void note_features(feature_use *uses, reading *pass, mention sureness)
{
    for (token word = next_token(&pass->scan); word.kind > TOKEN_NEWLINE; word = next_token(&pass->scan)) {
        if (uses->fp64 < sureness && is_double(word))
            uses->fp64 = sureness;
        if (uses->fp64 == MENTION_NONE && token_is(word, "cl_khr_fp64"))
            uses->fp64 = MENTION_POSSIBLE;
        if (uses->image < sureness && is_image_or_sampler(word)) {
            scanner ahead = pass->scan;
            const token named = next_on_line(&ahead);
            char *place = krt_format("%s:%u: %.*s%s%.*s", pass->folder_end, pass->scan.line, (int)word.length,
                                     word.start, named.kind == TOKEN_WORD ? " " : "",
                                     named.kind == TOKEN_WORD ? (int)named.length : 0, named.start);
            strncpy(uses->image_place, place ? place : "the source", sizeof uses->image_place - 1);
            uses->image = sureness;
            free(place);
        }
    }
}

static krt_status expand_file(expander *state, source_file *file, const char *name, bool is_on_disk);

static source_file *add_file(expander *state, const struct stat *status)
{
    source_file *file = calloc(1, sizeof *file);
    if (!file)
        return NULL;
    file->disk = status->st_dev;
    file->inode = status->st_ino;
    file->number = state->files ? state->files->number + 1 : 0;
    file->next = state->files;
    state->files = file;
    return file;
}

static krt_status load_file(expander *state, const char *path, const struct stat *status, source_file **loaded)
{
    for (*loaded = state->files; *loaded; *loaded = (*loaded)->next)
        if ((*loaded)->disk == status->st_dev && (*loaded)->inode == status->st_ino)
            return KRT_OK;
    krt_text saved = {};
    krt_text clean = {};
    krt_status result = read_source(path, &saved);
    if (result == KRT_OK)
        result = clean_source(path, saved.data, saved.length, &clean);
    krt_text_free(&saved);
    *loaded = result == KRT_OK ? add_file(state, status) : NULL;
    if (!*loaded) {
        krt_text_free(&clean);
        return result == KRT_OK ? fail_no_memory() : result;
    }
    krt_text_append(&state->result->files, path, strlen(path) + 1);
    (*loaded)->text = clean;
    (*loaded)->guard = find_guard(clean.data);
    return KRT_OK;
}

static bool is_file(const krt_text *path, struct stat *status)
{
    return !path->failed && stat(krt_text_string(path), status) == 0 && S_ISREG(status->st_mode);
}

static krt_status find_file(const expander *state, const reading *pass, token wanted, krt_text *path,
                            struct stat *status)
{
    const int beside = *wanted.start == '/' ? 0 : (int)(pass->folder_end - pass->name);
    krt_text_printf(path, "%.*s%.*s", beside, pass->name, (int)wanted.length, wanted.start);
    if (is_file(path, status))
        return KRT_OK;
    for (const char *dir = next_include_dir(state->options, NULL); dir; dir = next_include_dir(state->options, dir)) {
        krt_text_set_length(path, 0);
        krt_text_printf(path, "%s/%.*s", dir, (int)wanted.length, wanted.start);
        if (is_file(path, status))
            return KRT_OK;
    }
    if (path->failed)
        return fail_no_memory();
    return fail(KRT_ERROR_NOT_FOUND, "'%.*s' file not found in %.*s%s or any -I folder; add its folder with -I",
                (int)wanted.length, wanted.start, beside, pass->name, beside ? "" : "the current folder");
}

static bool is_compiled_already(const expander *state, const source_file *file)
{
    const token macro = file->guard.macro;
    const bool is_guarded = file->guard.always_once || (macro.length && !may_hold(&state->undefined, macro));
    return is_guarded && (file->is_open || (file->was_copied && file->copied_depth <= state->depth &&
                                            state->branches[file->copied_depth] == file->copied_branch));
}

/* The name between the quotes or angle brackets, or TOKEN_END if a macro gives it. */
static token included_name(scanner scan)
{
    const token first = next_on_line(&scan);
    if (first.kind != TOKEN_OTHER || (*first.start != '"' && *first.start != '<'))
        return (token){};
    const char *start = first.start + 1;
    const size_t length = strcspn(start, *first.start == '<' ? ">\n" : "\"\n");
    return (token){start[length] == '\n' || length == 0 ? TOKEN_END : TOKEN_OTHER, start, length};
}

static krt_status include(expander *state, const reading *pass, token wanted)
{
    krt_text *text = &state->result->text;
    krt_text path = {};
    struct stat identity;
    source_file *file = NULL;
    krt_status status = find_file(state, pass, wanted, &path, &identity);
    if (status == KRT_OK)
        status = load_file(state, path.data, &identity, &file);

    if (status == KRT_OK && !is_compiled_already(state, file)) {
        if (file->is_open || state->include_depth == MAX_INCLUDE_DEPTH || text->length > MAX_SOURCE_BYTES)
            state->result->is_complete = false;
        if (state->result->is_complete)
            status = expand_file(state, file, path.data, true);
    } else if (status != KRT_OK && status != KRT_ERROR_OUT_OF_MEMORY) {
        krt_text_add(text, "#error ");
        add_quoted(text, krt_last_error());
        status = KRT_OK;
    }
    krt_text_free(&path);
    return status;
}

static void copy_up_to(expander *state, reading *pass, const char *end)
{
    krt_text_append(&state->result->text, pass->uncopied, (size_t)(end - pass->uncopied));
    pass->uncopied = end;
}

static void drop_line(expander *state, reading *pass, const char *line_start)
{
    copy_up_to(state, pass, line_start);
    skip_line(&pass->scan);
    pass->uncopied = pass->scan.at;
    pass->has_lost_lines = true;
}

static void track_branches(expander *state, reading *pass, token directive)
{
    const bool opens = opens_conditional(directive);
    const bool closes = token_is(directive, "endif");
    if (!opens && pass->depth == 0)
        return;
    const bool is_guard = pass->is_guarded && pass->depth == (opens ? 0 : 1);
    pass->depth = pass->depth + opens - closes;
    if (is_guard || !state->result->is_complete)
        return;
    state->depth = state->depth + opens - closes;
    if (state->depth == MAX_BRANCH_DEPTH)
        state->result->is_complete = false;
    if (!closes)
        state->branches[state->depth] = ++state->branch_count;
}

static bool is_branch(token directive)
{
    return opens_conditional(directive) || token_is(directive, "elif") || token_is(directive, "else") ||
           token_is(directive, "endif");
}

static krt_status expand_line(expander *state, reading *pass)
{
    expansion *result = state->result;
    const char *start = pass->scan.at;
    const token directive = directive_name(&pass->scan);
    scanner operand = pass->scan;
    krt_status status = KRT_OK;

    if (token_is(directive, "include")) {
        const token wanted = included_name(operand);
        drop_line(state, pass, start);
        result->has_includes = true;
        result->is_complete &= wanted.kind != TOKEN_END;
        if (wanted.kind != TOKEN_END)
            status = include(state, pass, wanted);
    } else if (token_is(directive, "pragma") && token_is(next_on_line(&operand), "once")) {
        drop_line(state, pass, start);
        krt_text_printf(&result->text, "#define KRT_ONCE_%u\n", pass->file->number);
    } else if (is_branch(directive)) {
        track_branches(state, pass, directive);
        skip_line(&pass->scan);
    } else {
        if (token_is(directive, "define") || token_is(directive, "undef"))
            add_name(token_is(directive, "define") ? &state->defined : &state->undefined, next_on_line(&operand));
        result->is_complete &= !token_is(directive, "include_next") && !token_is(directive, "import");
        const bool is_certain = directive.kind == TOKEN_END && state->depth == 0 && result->is_complete;
        note_features(&result->uses, pass, is_certain ? MENTION_CERTAIN : MENTION_POSSIBLE);
        return KRT_OK;
    }
    /* A marker inside a skipped branch is skipped too, so each later branch gets its own. */
    if (pass->has_lost_lines) {
        copy_up_to(state, pass, pass->scan.at);
        add_line_marker(&result->text, pass->scan.line, pass->name);
    }
    return status;
}

/* Counts the whole of a copy as a branch, where it is not certain that the compiler will go in. */
static void enter_copy(expander *state, source_file *file)
{
    const bool may_be_skipped = file->guard.has_once && file->was_copied;
    file->is_open = true;
    file->was_copied = true;
    file->copied_depth = state->depth;
    file->copied_branch = state->branches[state->depth];
    state->include_depth++;
    if (may_be_skipped && state->depth + 1 < MAX_BRANCH_DEPTH)
        state->branches[++state->depth] = ++state->branch_count;
    else if (may_be_skipped)
        state->result->is_complete = false;
}

static krt_status expand_file(expander *state, source_file *file, const char *name, bool is_on_disk)
{
    krt_text *text = &state->result->text;
    const char *slash = is_on_disk ? strrchr(name, '/') : NULL;
    reading pass = {
        .file = file,
        .name = name,
        .folder_end = slash ? slash + 1 : name,
        .scan = {file->text.data, 1},
        .uncopied = file->text.data,
        .is_guarded = file->guard.macro.length && !may_hold(&state->defined, file->guard.macro),
    };
    const size_t depth = state->depth;
    enter_copy(state, file);
    state->result->is_complete &= !strstr(file->text.data, "__has_include");
    if (file->guard.has_once)
        krt_text_printf(text, "#ifndef KRT_ONCE_%u\n", file->number);
    add_line_marker(text, 1, name);

    krt_status status = KRT_OK;
    while (status == KRT_OK && *pass.scan.at)
        status = expand_line(state, &pass);
    copy_up_to(state, &pass, pass.scan.at);

    /* The empty line ends a last line that has a backslash. */
    krt_text_add(text, file->guard.has_once ? "\n#endif\n" : "\n");
    file->is_open = false;
    state->depth = depth;
    state->include_depth--;
    return status;
}

static krt_status expand_all(expander *state, const char *path, const char *name, const krt_text *source)
{
    struct stat identity;
    if (!path || stat(path, &identity) != 0)
        identity = (struct stat){};
    source_file *file = add_file(state, &identity);
    if (!file)
        return fail_no_memory();
    file->text = *source;
    file->guard = find_guard(source->data);

    source_file macros = {.text = state->options->macros};
    krt_status status = macros.text.data ? expand_file(state, &macros, "<options>", false) : KRT_OK;
    if (status == KRT_OK)
        status = expand_file(state, file, name, path != NULL);
    file->text = (krt_text){};
    return status;
}

krt_status expand_includes(const char *path, const char *name, const krt_text *source, const build_options *options,
                           expansion *result)
{
    *result = (expansion){.is_complete = true};
    expander *state = calloc(1, sizeof *state);
    if (!state)
        return fail_no_memory();
    state->options = options;
    state->result = result;
    const krt_status status = expand_all(state, path, name, source);
    while (state->files) {
        source_file *next = state->files->next;
        krt_text_free(&state->files->text);
        free(state->files);
        state->files = next;
    }
    free(state);

    if (!result->is_complete) {
        krt_text_set_length(&result->text, 0);
        krt_text_add(&result->text, krt_text_string(&options->macros));
        add_line_marker(&result->text, 1, name);
        krt_text_add(&result->text, source->data);
    }
    return status == KRT_OK && (result->text.failed || result->files.failed) ? fail_no_memory() : status;
}
