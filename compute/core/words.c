#include "compute/core/words.h"

#include "compute/core/number.h"

#include <math.h>
#include <string.h>

/* As wm_span_is, but inline, so that a literal's length is known and most texts are told apart by theirs. */
static inline bool is_word(wm_span text, const char *word)
{
    return text.size == strlen(word) && (text.data[0] | 0x20) == (word[0] | 0x20) && wm_span_is(text, word);
}

bool wm_word_number(wm_span text, double *number)
{
    if (text.size > 0 && text.data[0] == '+' && !wm_span_starts(text, "+-"))
        text = wm_span_from(text, 1);
    return text.size > 0 && wm_number_read(text.data, text.data + text.size, number) == text.data + text.size;
}

bool wm_word_boolean(wm_span text, bool *boolean)
{
    *boolean = is_word(text, "true") || is_word(text, "1");
    return *boolean || is_word(text, "false") || is_word(text, "0");
}

bool wm_word_missing(wm_span text, double *number)
{
    if (text.size == 0 || is_word(text, "null") || is_word(text, "NA") || is_word(text, "-")) {
        *number = NAN;
        return true;
    }
    return wm_word_number(text, number) && !isfinite(*number);
}

bool wm_word_is_among(wm_span text, const char *const *words)
{
    while (*words && !wm_span_is(text, *words))
        words++;
    return *words;
}

wm_span wm_skip_mark(wm_span text)
{
    return wm_span_from(text, wm_span_starts(text, "\xEF\xBB\xBF") ? 3 : 0);
}

bool wm_is_one_line(wm_span text)
{
    return !memchr(text.data, '\n', text.size) && !memchr(text.data, '\r', text.size);
}

size_t wm_ascii_length(wm_span text)
{
    enum { BLOCK = 256 };
    size_t at = 0;
    for (; at + BLOCK <= text.size; at += BLOCK) {
        unsigned char bits = 0;
        for (size_t i = 0; i < BLOCK; i++)
            bits |= (unsigned char)text.data[at + i];
        if (bits & 0x80)
            break;
    }
    while (at < text.size && (unsigned char)text.data[at] < 0x80)
        at++;
    return at;
}
