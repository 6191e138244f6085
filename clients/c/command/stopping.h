/* The commands `cancel` and `delete`. */
#pragma once

#include "invocation.h"

warpmill_status cancel_jobs(invocation *call);
warpmill_status delete_jobs_or_data(invocation *call);
