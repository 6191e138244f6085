/* The columns of the table of jobs, in the order in which statements bind and read them. */
#pragma once

enum {
    COLUMN_NUMBER,
    COLUMN_ID,
    COLUMN_OWNER,
    COLUMN_PROBLEM,
    COLUMN_INPUT,
    COLUMN_PRIORITY,
    COLUMN_WANTED_DEVICE,
    COLUMN_TIMEOUT,
    COLUMN_CREATED,
    COLUMN_HOST_BYTES,
    COLUMN_DEVICE_BYTES,
    COLUMN_STORED_BYTES,
    COLUMN_CPU_S,
    COLUMN_CPU_PREFERRED,
    COLUMN_KEY,
    COLUMN_FINGERPRINT,
    COLUMN_STATUS,
    COLUMN_ATTEMPTS,
    COLUMN_DEVICE,
    COLUMN_STARTED,
    COLUMN_FINISHED,
    COLUMN_RUN_S,
    COLUMN_PROGRESS,
    COLUMN_DURABLE,
    COLUMN_ERROR_CODE,
    COLUMN_ERROR_FIELD,
    COLUMN_ERROR_DETAIL,
    COLUMN_PAYLOAD_BYTES,
    COLUMN_PAYLOAD_HASH,
    COLUMN_PAYLOAD_FILE,
    COLUMN_EXPIRES,
    COLUMN_RUNS_ALONE,
    COLUMN_CHECKPOINT_FILE,
    COLUMN_CHECKPOINT_BYTES,
    COLUMN_CHECKPOINT_HASH,
    COLUMN_CHECKPOINT_PROGRESS,
    COLUMN_CHECKPOINT_RUN_S,
    COLUMN_CHECKPOINT_ATTEMPTS,
    COLUMN_LABEL,
    COLUMN_KEEP_S,
    COLUMN_INPUT_FORM,
};

#define WM_COLUMNS                                                                                                  \
    "number, id, owner, problem, input, priority, wanted_device, timeout_s, created_us, host_bytes, device_bytes, " \
    "stored_bytes, cpu_s, cpu_preferred, idempotency_key, fingerprint, status, attempts, device, started_us, "      \
    "finished_us, run_s, progress, durable, error_code, error_field, error_detail, payload_bytes, payload_hash, "   \
    "payload_file, expires_us, runs_alone, checkpoint_file, checkpoint_bytes, checkpoint_hash, "                    \
    "checkpoint_progress, checkpoint_run_s, checkpoint_attempts, label, keep_s, input_form"
#define WM_COLUMN_VALUES                                                                                               \
    "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?" \
    ", ?, ?, ?"
