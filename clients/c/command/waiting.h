/* The command `wait`, for several jobs or for a label. */
#pragma once

#include "invocation.h"

/* Returns WARPMILL_OK only if all succeeded. Otherwise an unknown id counts before a job that failed, and that before
 * one that has not ended. */
warpmill_status wait_for_several(invocation *call);
