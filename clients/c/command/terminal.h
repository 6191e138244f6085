/* Printing text for people: safely, wrapped to the terminal, and with numbers rounded. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* 100 if the stream is not a terminal. */
int terminal_columns(FILE *stream);

/* As fprintf, but with control characters shown as '?', since texts come from files and servers. Returns the width. */
int print_safely(FILE *to, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints a paragraph indented by `indent` on standard output, where the cursor is at `column`, and ends the line. */
void print_wrapped(const char *text, int column, int indent);

/* A short text that is returned by value. */
typedef struct {
    char text[40];
} phrase;

phrase phrase_number(double number, int digits);
phrase phrase_duration(double seconds);
phrase phrase_bytes(double bytes);
