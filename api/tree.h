/* Building JSON documents with cJSON, with numbers that read back exactly and one check for failure, at the end. */
#pragma once

#include "compute/core/record.h"

#include <cjson/cJSON.h>

typedef struct {
    cJSON *root; /* an object */
    bool failed;
} wm_tree;

wm_tree wm_tree_open(void);

/* Appends the document to `out`, marking that failed if memory ran out at any point, and frees the tree. */
void wm_tree_write(wm_tree *tree, wm_buffer *out);

/* Each adds to `parent`: a member, or with a NULL name an item. Names and texts must outlive the tree. */
cJSON *wm_tree_add(wm_tree *tree, cJSON *parent, const char *name, cJSON *item);
cJSON *wm_tree_object(wm_tree *tree, cJSON *parent, const char *name);
cJSON *wm_tree_list(wm_tree *tree, cJSON *parent, const char *name);
void wm_tree_text(wm_tree *tree, cJSON *parent, const char *name, const char *text);       /* NULL gives null */
void wm_tree_number(wm_tree *tree, cJSON *parent, const char *name, double number);        /* null unless finite */
void wm_tree_value(wm_tree *tree, cJSON *parent, const char *name, const wm_value *value); /* not an array */
