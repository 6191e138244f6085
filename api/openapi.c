#include "api/openapi.h"

#include "api/formats/yaml.h"
#include "api/options.h"
#include "api/schema.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

__asm__(".pushsection .rodata\n"
        ".globl wm_openapi_file\n"
        "wm_openapi_file: .incbin \"" WM_OPENAPI_PATH "\"\n"
        ".byte 0\n"
        ".popsection");

typedef struct {
    wm_tree tree;
    wm_arena names;
} builder;

/* `before`, then the problem's name (in CamelCase if `camel`), then `after`. It lasts as long as the builder. */
static const char *name_for(builder *b, const char *before, const wm_problem *problem, bool camel, const char *after)
{
    char middle[64], whole[160];
    size_t size = 0;
    for (const char *at = problem->name; *at && size + 1 < sizeof middle; at++)
        if (!camel || *at != '-')
            middle[size++] = (char)(camel && (at == problem->name || at[-1] == '-') ? toupper(*at) : *at);
    snprintf(whole, sizeof whole, "%s%.*s%s", before, (int)size, middle, after);
    wm_error err;
    const char *kept = wm_arena_text(&b->names, wm_span_of(whole), &err);
    b->tree.failed |= !kept;
    return kept ? kept : "";
}

static void add_reference(builder *b, cJSON *parent, const char *name, const char *target)
{
    wm_tree_text(&b->tree, wm_tree_object(&b->tree, parent, name), "$ref", target);
}

/* A problem's fields may be in the body instead. So they are never required here, and have no default, which a
 * generated client would send as well as the body's value: a field given twice. */
static void add_query_parameters(builder *b, cJSON *list, const wm_field *fields, bool may_be_in_body)
{
    wm_tree *tree = &b->tree;
    for (const wm_field *field = fields; field->name; field++) {
        if (!wm_schema_shows(field))
            continue;
        cJSON *parameter = wm_tree_object(tree, list, NULL);
        wm_tree_text(tree, parameter, "name", field->name);
        wm_tree_text(tree, parameter, "in", "query");
        wm_tree_text(tree, parameter, "description", field->help);
        if ((field->flags & WM_REQUIRED) && !may_be_in_body)
            wm_tree_add(tree, parameter, "required", cJSON_CreateTrue());
        wm_field shown = *field;
        shown.preset.set &= !may_be_in_body;
        wm_schema_of_field(tree, wm_tree_object(tree, parameter, "schema"), &shown, WM_SCHEMA_QUERY);
    }
}

static void add_body(builder *b, cJSON *operation, const wm_problem *problem)
{
    wm_tree *tree = &b->tree;
    cJSON *content = wm_tree_object(tree, wm_tree_object(tree, operation, "requestBody"), "content");
    cJSON *json = wm_tree_object(tree, content, "application/json");
    add_reference(b, json, "schema", name_for(b, "#/components/schemas/", problem, true, "Input"));
    wm_tree_add(tree, json, "example", cJSON_CreateRaw(problem->example));
    add_reference(b, wm_tree_object(tree, content, "multipart/form-data"), "schema",
                  name_for(b, "#/components/schemas/", problem, true, "Form"));
    if (wm_fields_main(problem->inputs))
        add_reference(b, wm_tree_object(tree, content, "application/octet-stream"), "schema",
                      "#/components/schemas/File");
}

static void build_run_paths(builder *b)
{
    wm_tree *tree = &b->tree;
    for (const wm_problem *const *problem = wm_problems; *problem; problem++) {
        cJSON *path = wm_tree_object(tree, tree->root, name_for(b, "/v1/run/", *problem, false, ""));
        cJSON *post = wm_tree_object(tree, path, "post");
        wm_tree_text(tree, post, "operationId", name_for(b, "run", *problem, true, ""));
        wm_tree_text(tree, post, "summary", (*problem)->summary);
        wm_tree_text(tree, wm_tree_list(tree, post, "tags"), NULL, "run");

        cJSON *parameters = wm_tree_list(tree, post, "parameters");
        add_reference(b, parameters, NULL, "#/components/parameters/Prefer");
        add_reference(b, parameters, NULL, "#/components/parameters/IdempotencyKey");
        add_query_parameters(b, parameters, wm_run_option_fields, false);
        add_query_parameters(b, parameters, (*problem)->inputs, true);
        add_body(b, post, *problem);

        cJSON *responses = wm_tree_object(tree, post, "responses");
        add_reference(b, responses, "\"200\"", "#/components/responses/Finished");
        add_reference(b, responses, "\"202\"", "#/components/responses/Accepted");
        add_reference(b, responses, "default", "#/components/responses/Error");
    }
}

/* A generated client sends each `default` as if its user had given it, and a field that is given may exclude another.
 */
static void rename_defaults(wm_tree *tree, const cJSON *schema)
{
    cJSON *field = NULL;
    cJSON_ArrayForEach (field, cJSON_GetObjectItemCaseSensitive(schema, "properties")) {
        cJSON *preset = cJSON_DetachItemFromObjectCaseSensitive(field, "default");
        if (preset)
            wm_tree_add(tree, field, "x-default", preset);
    }
}

static void build_schemas(builder *b)
{
    wm_tree *tree = &b->tree;

    for (const wm_problem *const *each = wm_problems; *each; each++) {
        const wm_problem *problem = *each;
        cJSON *input = wm_tree_object(tree, tree->root, name_for(b, "", problem, true, "Input"));
        cJSON *form = wm_tree_object(tree, tree->root, name_for(b, "", problem, true, "Form"));
        wm_schema_of_fields(tree, input, problem->inputs, WM_SCHEMA_BODY);
        wm_schema_of_fields(tree, form, problem->inputs, WM_SCHEMA_FORM);
        rename_defaults(tree, input);
        rename_defaults(tree, form);
        wm_schema_of_fields(tree, wm_tree_object(tree, tree->root, name_for(b, "", problem, true, "Output")),
                            problem->outputs, WM_SCHEMA_OUTPUT);
    }
}

static const wm_field *options_named(wm_span name)
{
    return wm_span_is(name, "list options")    ? wm_list_option_fields
           : wm_span_is(name, "page options")  ? wm_page_option_fields
           : wm_span_is(name, "label options") ? wm_label_option_fields
                                               : wm_poll_option_fields;
}

static void write_part(wm_buffer *out, wm_span name, size_t indent)
{
    builder b = {.tree = wm_tree_open()};
    const cJSON *part = b.tree.root;
    if (wm_span_is(name, "run paths")) {
        build_run_paths(&b);
    } else if (wm_span_is(name, "problem schemas")) {
        build_schemas(&b);
    } else {
        cJSON *list = wm_tree_list(&b.tree, b.tree.root, "parameters");
        add_query_parameters(&b, list, options_named(name), false);
        part = list;
    }
    wm_yaml_write(out, part, indent);
    out->failed |= b.tree.failed;
    cJSON_Delete(b.tree.root);
    wm_arena_free(&b.names);
}

void wm_document_openapi(wm_buffer *out, const char *url)
{
    static const char begin[] = "# begin generated: ", end[] = "# end generated", server[] = "  - url: ";
    bool stale = false;
    for (wm_span rest = wm_span_of(wm_openapi_file); rest.size > 0;) {
        const wm_span line = wm_span_split(&rest, '\n'), text = wm_span_trim(line);
        stale &= !wm_span_starts(text, end);
        if (stale)
            continue;
        const bool moved = url && wm_span_starts(line, server);
        wm_buffer_append(out, line.data, moved ? strlen(server) : line.size);
        wm_buffer_text(out, moved ? url : "");
        wm_buffer_text(out, "\n");
        stale = wm_span_starts(text, begin);
        if (stale)
            write_part(out, wm_span_from(text, strlen(begin)), (size_t)(text.data - line.data));
    }
}
