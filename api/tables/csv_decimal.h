/* A CSV file's decimal mark, from the option `decimal` or else from the numbers. A number such as 1,200 is ambiguous,
 * and does not decide it. */
#pragma once

#include "api/tables/csv_layout.h"

/* Sets the mark of `layout->data`. `is_number` says for each of the table's columns whether it is read as numbers.
 * `below_thousand` says that the field allows no number with thousands. */
wm_status wm_csv_choose_decimal(const wm_table_reader *reader, wm_csv_layout *layout, const bool *is_number,
                                bool below_thousand, wm_error *err);

/* Refuses a file with no header in which each row may be one number, cut up by its own commas. */
wm_status wm_csv_check_split_numbers(const wm_table_reader *reader, const wm_csv_layout *layout, wm_error *err);
