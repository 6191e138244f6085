/* A request coming in: it is judged by its headers, then its body is gathered, and then its route begins. */
#pragma once

#include "server/http/request.h"

/* Returns whether to go on to the body. If not, the reply is ready. */
bool wm_intake_headers(wm_request *r);

/* Returns false when the connection is not worth keeping. */
bool wm_intake_piece(wm_request *r, wm_span piece);

/* The step to run when the body has ended. */
wm_step wm_intake_end;
