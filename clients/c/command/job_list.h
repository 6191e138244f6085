/* The command `jobs`. */
#pragma once

#include "invocation.h"

warpmill_status list_jobs(invocation *call);
