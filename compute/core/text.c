#include "compute/core/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

wm_span wm_span_of(const char *text)
{
    return (wm_span){text, strlen(text)};
}

wm_span wm_span_from(wm_span span, size_t offset)
{
    return (wm_span){span.data + offset, span.size - offset};
}

wm_span wm_span_trim(wm_span span)
{
    while (span.size && isspace((unsigned char)span.data[0]))
        span = wm_span_from(span, 1);
    while (span.size && isspace((unsigned char)span.data[span.size - 1]))
        span.size--;
    return span;
}

bool wm_span_starts(wm_span span, const char *prefix)
{
    size_t same = 0;
    while (prefix[same] && same < span.size && span.data[same] == prefix[same])
        same++;
    return !prefix[same];
}

bool wm_span_is(wm_span span, const char *word)
{
    return span.size == strlen(word) && strncasecmp(span.data, word, span.size) == 0;
}

wm_span wm_span_split(wm_span *rest, char separator)
{
    const char *found = memchr(rest->data, separator, rest->size);
    const wm_span head = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = wm_span_from(*rest, head.size + (found != NULL));
    return head;
}

size_t wm_utf8_length(wm_span span)
{
    const unsigned char *bytes = (const unsigned char *)span.data;
    if (span.size == 0)
        return 0;
    if (bytes[0] < 0x80)
        return 1;
    const size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4 || length > span.size)
        return 0;
    unsigned point = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3FU);
    }
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point >= least[length] && point <= 0x10FFFF && !surrogate ? length : 0;
}

void wm_text_clean(char *text)
{
    const size_t size = strlen(text);
    for (size_t at = 0; at < size;) {
        const size_t length = (unsigned char)text[at] < 0x80 ? 1 : wm_utf8_length((wm_span){text + at, size - at});
        if (length == 0 || (unsigned char)text[at] < ' ' || text[at] == 0x7F)
            text[at] = '?';
        at += length ? length : 1;
    }
}

void wm_text_copy(char *to, size_t capacity, const char *from)
{
    const size_t size = strnlen(from, capacity - 1);
    memcpy(to, from, size);
    to[size] = '\0';
}

size_t wm_text_distance(const char *a, const char *b)
{
    enum { LONGEST = 63 };
    const size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    size_t row[LONGEST + 1] = {0};
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 0; i < rows; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < columns; j++) {
            const size_t swap = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            const size_t skip = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = swap < skip ? swap : skip;
        }
    }
    return row[columns];
}
