/* Host memory with one owner. Arenas and buffers start zeroed, and belong to one thread at a time. */
#pragma once

#include "compute/core/error.h"
#include "compute/core/text.h"

/* Asked before each allocation of an arena or buffer that has one. It is not told of frees: its owner knows when all
 * that was taken has gone. */
typedef struct {
    bool (*take)(void *owner, size_t bytes);
    void *owner;
} wm_meter;

/* Allocations that are freed together. */
typedef struct {
    struct wm_arena_block *blocks;
    const wm_meter *meter; /* may be NULL */
} wm_arena;

enum { WM_ALIGNMENT = 64 };

/* Aligned to WM_ALIGNMENT and not cleared. Returns NULL, with WM_UNAVAILABLE in `err`, if it cannot be had. */
void *wm_arena_alloc(wm_arena *arena, size_t count, size_t size, wm_error *err);
void *wm_arena_zeros(wm_arena *arena, size_t count, size_t size, wm_error *err);
char *wm_arena_text(wm_arena *arena, wm_span text, wm_error *err);
void wm_arena_free(wm_arena *arena);

/* Calls `release` when the arena is freed, before anything that it allocated earlier is. If this fails, it has called
 * that already. */
wm_status wm_arena_defer(wm_arena *arena, void (*release)(void *context), void *context, wm_error *err);

/* Frees only what was allocated after `earlier`, a copy of the arena, was made. */
void wm_arena_free_since(wm_arena *arena, const wm_arena *earlier);

/* Points `pointer` at `count` new elements of its type, or returns from the calling function. */
#define WM_TRY_ALLOC(arena, pointer, count, err)                                    \
    do {                                                                            \
        (pointer) = wm_arena_alloc(arena, (size_t)(count), sizeof *(pointer), err); \
        if (!(pointer))                                                             \
            return WM_UNAVAILABLE;                                                  \
    } while (0)

/* Bytes that grow. After an allocation fails, `failed` stays set and appends do nothing, so a writer checks once. */
typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
    const wm_meter *meter; /* may be NULL */
} wm_buffer;

/* Room for `size` more bytes, or NULL. The caller adds what it uses to `buffer->size`. */
char *wm_buffer_reserve(wm_buffer *buffer, size_t size);
void wm_buffer_append(wm_buffer *buffer, const void *bytes, size_t size);
void wm_buffer_text(wm_buffer *buffer, const char *text);
void wm_buffer_free(wm_buffer *buffer);

/* Hands the buffer's bytes to the arena and empties the buffer. NULL if the buffer had failed, or this does. */
void *wm_arena_adopt(wm_arena *arena, wm_buffer *buffer, wm_error *err);
