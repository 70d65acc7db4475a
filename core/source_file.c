#include "source_file.h"

#include "errors.h"
#include "support/file.h"

#include <errno.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static krt_status refuse_size(const char *name)
{
    return fail(KRT_ERROR_LIMIT, "%s is larger than the %zu MiB that a source may be; pass tables as arguments", name,
                MAX_SOURCE_BYTES >> 20);
}

krt_status read_source(const char *path, krt_text *contents)
{
    const int error = krt_read_file(path, MAX_SOURCE_BYTES, contents);
    if (error == ENOMEM)
        return fail_no_memory();
    if (error == EFBIG)
        return refuse_size(path);
    if (error == EMFILE || error == ENFILE)
        return fail(KRT_ERROR_OUT_OF_MEMORY, "cannot read %s: %s; close some", path, krt_errno_text(error));
    if (error)
        return fail(KRT_ERROR_NOT_FOUND, "cannot read %s: %s; check the path and its permissions", path,
                    krt_errno_text(error));
    return KRT_OK;
}

krt_status clean_source(const char *name, const char *text, size_t bytes, krt_text *clean)
{
    if (bytes > MAX_SOURCE_BYTES)
        return refuse_size(name);
    if (memchr(text, '\0', bytes))
        return fail(KRT_ERROR_COMPILE, "%s holds NUL bytes, so it is UTF-16 or not text at all; save it as UTF-8",
                    name);
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);

    krt_text_reserve(clean, bytes + 1);
    for (const char *end = strchr(text, '\r'); end; end = strchr(text, '\r')) {
        krt_text_append(clean, text, (size_t)(end - text));
        krt_text_add(clean, end[1] == '\n' ? "" : "\n");
        text = end + 1;
    }
    krt_text_add(clean, text);
    if (clean->length > 0 && clean->data[clean->length - 1] != '\n')
        krt_text_add(clean, "\n");
    return clean->failed ? fail_no_memory() : KRT_OK;
}

bool opens_conditional(token directive)
{
    return token_is(directive, "if") || token_is(directive, "ifdef") || token_is(directive, "ifndef");
}

static void skip_empty_lines(scanner *scan)
{
    for (scanner ahead = *scan; next_token(&ahead).kind == TOKEN_NEWLINE;)
        *scan = ahead;
}

/* The X of "#ifndef X" or "#if !defined(X)", if "#define X" comes next. */
static token opening_guard(scanner scan)
{
    skip_empty_lines(&scan);
    const token directive = directive_name(&scan);
    token macro = next_on_line(&scan);
    if (token_is(directive, "if") && token_is(macro, "!") && token_is(next_on_line(&scan), "defined")) {
        macro = next_on_line(&scan);
        if (token_is(macro, "(")) {
            macro = next_on_line(&scan);
            next_on_line(&scan);
        }
    } else if (!token_is(directive, "ifndef")) {
        return (token){};
    }
    skip_empty_lines(&scan);
    if (!token_is(directive_name(&scan), "define"))
        return (token){};
    const token defined = next_on_line(&scan);
    return defined.length == macro.length && memcmp(defined.start, macro.start, macro.length) == 0 ? macro : (token){};
}

include_guard find_guard(const char *text)
{
    scanner scan = {.at = text};
    include_guard guard = {.macro = opening_guard(scan)};
    for (int depth = 0; *scan.at;) {
        const token directive = directive_name(&scan);
        const bool ends = token_is(directive, "endif");
        const bool turns = token_is(directive, "else") || token_is(directive, "elif");
        if (token_is(directive, "pragma") && token_is(next_on_line(&scan), "once")) {
            guard.has_once = true;
            guard.always_once |= depth == 0;
        }
        skip_line(&scan);
        skip_empty_lines(&scan);
        if (depth == 1 && (turns || (ends && *scan.at)))
            guard.macro = (token){};
        depth += opens_conditional(directive) - ends;
    }
    return guard;
}
