#include "api/tables/esri.h"

#include "api/tables/csv_scanner.h"

#include <math.h>

typedef struct {
    double rows, columns, no_data, cell_size;
    size_t last_line;
} header;

bool wm_esri_detect(wm_span text)
{
    const wm_span word = {text.data, text.size > 5 ? 5 : 0};
    return (wm_span_is(word, "ncols") || wm_span_is(word, "nrows")) && (text.data[5] == ' ' || text.data[5] == '\t');
}

/* Leaves the scanner at the first row of values. */
static wm_status read_header(const wm_table_reader *reader, wm_csv_scanner *s, header *h, wm_error *err)
{
    *h = (header){.no_data = -9999, .cell_size = NAN}; /* the format's default */
    while (wm_csv_next_row(s)) {
        wm_csv_scanner line = *s;
        wm_text_cell key = {0}, value = {.value = NAN};
        wm_csv_next_cell(&line, &key);
        if (key.kind != WM_CELL_WORD)
            break;
        wm_csv_next_cell(&line, &value);
        h->columns = wm_span_is(key.text, "ncols") ? value.value : h->columns;
        h->rows = wm_span_is(key.text, "nrows") ? value.value : h->rows;
        h->no_data = wm_span_is(key.text, "nodata_value") ? value.value : h->no_data;
        h->cell_size = wm_span_is(key.text, "cellsize") ? value.value : h->cell_size;
        h->last_line = s->line;
    }
    if (!(h->rows >= 1 && h->columns >= 1) || h->rows != floor(h->rows) || h->columns != floor(h->columns))
        return wm_table_refuse(reader, err, "is an ESRI ASCII grid whose ncols and nrows are not both counts");
    if (2 * h->rows * h->columns > (double)(s->end - s->at) + 1)
        return wm_table_refuse(reader, err, "is an ESRI ASCII grid of %.0f by %.0f, but is too short for that", h->rows,
                               h->columns);
    return WM_OK;
}

/* The format lets a row of the raster run over several lines. */
static wm_status read_values(const wm_table_reader *reader, wm_csv_scanner *s, const header *h, wm_array *array,
                             wm_error *err)
{
    const size_t count = wm_array_count(array);
    size_t taken = 0;
    do {
        for (wm_text_cell cell; wm_csv_next_cell(s, &cell); taken++) {
            /* Programs print a float32's NODATA_value with more digits in one place than in another. */
            const bool no_data =
                cell.value == h->no_data || (fabs(h->no_data) > 1e30 && fabs(cell.value / h->no_data - 1) < 1e-5);
            if (cell.kind != WM_CELL_NUMBER || no_data)
                return wm_table_refuse(
                    reader, err, "row %zu, column %zu is \"%.*s\", %s", s->line, s->column, WM_QUOTE(cell.text),
                    no_data ? "the NODATA_value of this ESRI ASCII grid; fill in the missing cells, or crop them off"
                            : "not a finite number");
            if (taken < count)
                ((double *)array->data)[taken] = cell.value;
        }
    } while (wm_csv_next_row(s));
    if (taken != count)
        return wm_table_refuse(reader, err, "is an ESRI ASCII grid of %s, but has %zu values",
                               wm_array_shape_phrase(array).text, taken);
    return WM_OK;
}

wm_status wm_esri_read(const wm_table_reader *reader, wm_span text, wm_error *err)
{
    wm_csv_scanner s = wm_csv_scan(text, ' ', reader->poller);
    s.decimal.mark = (char)(reader->decimal ? reader->decimal : '.');
    header h;
    WM_TRY(read_header(reader, &s, &h, err));
    wm_array array = {WM_FLOAT64, 2, {(size_t)h.rows, (size_t)h.columns}, NULL};
    WM_TRY(wm_array_alloc(&array, reader->arena, err));
    WM_TRY(read_values(reader, &s, &h, &array, err));
    reader->reading->value = wm_array_value(array);
    return wm_table_set_aside(reader, err,
                              "rows 1 to %zu, the header of an ESRI ASCII grid; its cellsize, %g, is not used",
                              h.last_line, h.cell_size);
}
