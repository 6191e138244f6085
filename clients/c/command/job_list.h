/* The command `jobs`, which gathers as many pages as it was asked for. */
#pragma once

#include "invocation.h"

warpmill_status list_jobs(invocation *call);
