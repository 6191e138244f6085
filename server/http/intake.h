/* A request coming in: its headers are checked, then its body is gathered, and then its route begins. */
#pragma once

#include "server/http/request.h"

/* Returns whether to go on to the body. If not, the reply is ready. */
bool wm_intake_headers(wm_request *r);

/* Returns false if the connection should be closed, because too much of a refused body has been discarded. It leaves in
 * `piece` what it has not taken; the connection is then suspended. */
bool wm_intake_piece(wm_request *r, wm_span *piece);

/* The step to run when the body has ended. */
wm_request_step wm_intake_end;
