/* What every reader of an image is given. docs/reference/files.md has the rules that they share. */
#pragma once

#include "compute/core/field.h"
#include "compute/core/interrupt.h"

typedef struct {
    const wm_field *field;
    size_t *room; /* the bytes that the request's files may still unpack to; passing it gives WM_TOO_LARGE */
    wm_arena *arena;
    wm_reading *reading; /* where the array goes, with the report of what was set aside */
    wm_poller *poller;   /* may be NULL */
} wm_image_reader;

#define wm_image_refuse(reader, err, ...) wm_fail(err, WM_INVALID_INPUT, (reader)->field->name, __VA_ARGS__)
#define wm_image_malformed(reader, err, ...) wm_fail(err, WM_MALFORMED, (reader)->field->name, __VA_ARGS__)
#define wm_image_set_aside(reader, ...) wm_reading_set_aside((reader)->reading, (reader)->arena, __VA_ARGS__)
