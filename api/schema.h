/* Field tables as JSON Schema, and the catalogue of problems that is made of them. */
#pragma once

#include "api/tree.h"
#include "compute/run/problem.h"

/* A field that takes an href is marked `x-href`. The schemas of openapi.yaml also have its schema Href as a form of the
 * field. The catalogue's do not, since clients tell from a field's types whether a text is a value or a file's name. */
typedef enum {
    WM_SCHEMA_INPUT,  /* a JSON request body, in the catalogue */
    WM_SCHEMA_BODY,   /* the same, in openapi.yaml */
    WM_SCHEMA_FORM,   /* a multipart body, where arrays are files */
    WM_SCHEMA_QUERY,  /* a query string, where a list is one number, and an array is an href */
    WM_SCHEMA_OUTPUT, /* a result */
} wm_schema_use;

bool wm_schema_shows(const wm_field *field);

/* Each fills the object `schema`. */
void wm_schema_of_field(wm_tree *tree, cJSON *schema, const wm_field *field, wm_schema_use use);
void wm_schema_of_fields(wm_tree *tree, cJSON *schema, const wm_field *fields, wm_schema_use use);

void wm_document_problems(wm_buffer *out);
void wm_document_problem(wm_buffer *out, const wm_problem *problem);
