#include "terminal.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

int terminal_columns(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 100;
}

int print_safely(FILE *to, const char *format, ...)
{
    char *text = NULL;
    int width = 0;
    va_list args;
    va_start(args, format);
    const int size = vasprintf(&text, format, args);
    va_end(args);
    if (size < 0)
        return 0;
    unsigned char *kept = (unsigned char *)text;
    for (const unsigned char *at = kept; *at; at++) {
        const bool high_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0; /* U+0080 to U+009F */
        at += high_control;
        *kept = high_control || *at < ' ' || *at == 0x7F ? '?' : *at;
        width += (*kept++ & 0xC0) != 0x80;
    }
    fwrite(text, 1, (size_t)(kept - (unsigned char *)text), to);
    free(text);
    return width;
}

void print_wrapped(const char *text, int column, int indent)
{
    const int columns = (int)fmin(terminal_columns(stdout), 120) - 1;
    if (column >= indent) {
        putchar('\n');
        column = 0;
    }
    for (int size; (size = (int)strcspn(text += strspn(text, " "), " ")) > 0; text += size) {
        if (column > indent && column + 1 + size > columns) {
            putchar('\n');
            column = 0;
        }
        column += print_safely(stdout, "%*s%.*s", column < indent ? indent - column : 1, "", size, text);
    }
    putchar('\n');
}

phrase phrase_number(double number, int digits)
{
    phrase p;
    if (number == floor(number) && fabs(number) < 0x1p53)
        snprintf(p.text, sizeof p.text, "%.0f", number);
    else
        snprintf(p.text, sizeof p.text, "%.*g", digits < 17 ? digits : 17, number);
    return p;
}

phrase phrase_duration(double seconds)
{
    phrase p;
    if (seconds < 0.9995)
        snprintf(p.text, sizeof p.text, "%.3g ms", seconds * 1e3);
    else if (seconds < 120)
        snprintf(p.text, sizeof p.text, "%.1f s", seconds);
    else if (seconds < 7200)
        snprintf(p.text, sizeof p.text, "%.1f min", seconds / 60);
    else
        snprintf(p.text, sizeof p.text, "%.4g h", round(seconds / 360) / 10);
    return p;
}

phrase phrase_bytes(double bytes)
{
    phrase p;
    const bool large = bytes >= 0x1p30;
    snprintf(p.text, sizeof p.text, "%.*f %s", large, bytes / (large ? 0x1p30 : 0x1p20), large ? "GiB" : "MiB");
    return p;
}
