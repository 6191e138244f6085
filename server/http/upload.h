/* A body that goes to the store as it arrives. The event loop fills one buffer while the heavy pool writes the other.
 * When both are full the connection is suspended, so the client waits for the disk. */
#pragma once

#include "server/http/request.h"
#include "server/store/data.h"

enum { WM_UPLOAD_BATCH_BYTES = 2 * WM_DATA_PIECE_BYTES, WM_UPLOAD_MEMORY_BYTES = 2 * WM_UPLOAD_BATCH_BYTES };

/* These three are for the event loop. With `names`, the file is to be known by its SHA-256. Taking moves `piece` past
 * what it has taken; if any is left, the connection is suspended, and that must be offered again. Closing may come at
 * any point, and removes a file that has not been kept. */
wm_status wm_upload_open(wm_request *r, bool names);
wm_status wm_upload_take(wm_request *r, wm_span *piece);
void wm_upload_close(wm_request *r);

/* Whether any of the body has left `r->body`. */
bool wm_upload_has_begun(const wm_request *r);

/* Whether it is text with no line end, and not JSON, which needs none. */
bool wm_upload_lacks_line_ends(const wm_request *r);

/* Once the body has ended, on the pool that suits its size: writes the rest. The file then has its owner, and its id if
 * it is named. */
wm_status wm_upload_finish(wm_request *r, wm_data_writer **writer);
