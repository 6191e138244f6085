#include "api/tree.h"

#include "compute/core/number.h"

#include <math.h>

wm_tree wm_tree_open(void)
{
    cJSON *root = cJSON_CreateObject();
    return (wm_tree){root, !root};
}

void wm_tree_write(wm_tree *tree, wm_buffer *out)
{
    char *text = tree->failed ? NULL : cJSON_PrintBuffered(tree->root, 1024, false);
    if (text)
        wm_buffer_text(out, text);
    out->failed |= !text;
    cJSON_free(text);
    cJSON_Delete(tree->root);
    tree->root = NULL;
}

cJSON *wm_tree_add(wm_tree *tree, cJSON *parent, const char *name, cJSON *item)
{
    if (name ? cJSON_AddItemToObjectCS(parent, name, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    tree->failed = true;
    return NULL;
}

cJSON *wm_tree_object(wm_tree *tree, cJSON *parent, const char *name)
{
    return wm_tree_add(tree, parent, name, cJSON_CreateObject());
}

cJSON *wm_tree_list(wm_tree *tree, cJSON *parent, const char *name)
{
    return wm_tree_add(tree, parent, name, cJSON_CreateArray());
}

void wm_tree_text(wm_tree *tree, cJSON *parent, const char *name, const char *text)
{
    wm_tree_add(tree, parent, name, text ? cJSON_CreateStringReference(text) : cJSON_CreateNull());
}

/* As raw text, because cJSON's own printing loses bits. */
void wm_tree_number(wm_tree *tree, cJSON *parent, const char *name, double number)
{
    char text[WM_NUMBER_BYTES + 1] = "null";
    if (isfinite(number))
        *wm_number_write(text, number) = '\0';
    wm_tree_add(tree, parent, name, cJSON_CreateRaw(text));
}

void wm_tree_value(wm_tree *tree, cJSON *parent, const char *name, const wm_value *value)
{
    char text[WM_NUMBER_BYTES + 1];
    if (value->kind == WM_INTEGER) {
        *wm_integer_write(text, value->integer) = '\0';
        wm_tree_add(tree, parent, name, cJSON_CreateRaw(text));
    } else if (value->kind == WM_REAL) {
        wm_tree_number(tree, parent, name, value->real);
    } else if (value->kind == WM_BOOLEAN) {
        wm_tree_add(tree, parent, name, cJSON_CreateBool(value->boolean));
    } else if (value->kind == WM_TEXTS) {
        cJSON *list = wm_tree_list(tree, parent, name);
        for (size_t i = 0; i < value->texts.count; i++)
            wm_tree_text(tree, list, NULL, value->texts.items[i]);
    } else {
        wm_tree_text(tree, parent, name, value->kind == WM_TEXT ? value->text : NULL);
    }
}
