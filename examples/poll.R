# Submits a job, polls it, and gives its result. It needs the packages curl and jsonlite.
#   source("poll.R")
#   result <- warpmill_run("aggregation", monomer = 1e-5, max_length = 200, k_n = 0.5, k_plus = 1000, t_end = 3000)
#   plot(result$times, result$mass[1, ])

# Tries again while the server is absent or busy, for five minutes.
warpmill_call <- function(path, headers = list(), body = NULL) {
  url <- paste0(sub("/$", "", Sys.getenv("WARPMILL_URL", "http://localhost:8080")), path)
  headers$Authorization <- paste("Bearer", Sys.getenv("WARPMILL_TOKEN"))
  give_up_at <- Sys.time() + 300
  repeat {
    handle <- curl::handle_setheaders(curl::new_handle(), .list = headers)
    if (!is.null(body)) curl::handle_setopt(handle, copypostfields = body)
    reply <- tryCatch(curl::curl_fetch_memory(url, handle), error = identity)
    absent <- inherits(reply, "error")
    if (!absent && !reply$status_code %in% c(429, 502, 503, 504)) {
      return(list(status = reply$status_code, body = jsonlite::parse_json(rawToChar(reply$content), TRUE)))
    }
    if (Sys.time() > give_up_at) stop(if (absent) reply else rawToChar(reply$content))
    retry_after <- if (!absent) strtoi(curl::parse_headers_list(reply$headers)[["retry-after"]], 10)
    Sys.sleep(max(1, retry_after, na.rm = TRUE))
  }
}

warpmill_run <- function(problem, ...) {
  # Without digits = NA, jsonlite keeps four decimal places: it would send a rate constant of 2e-5 as 0.
  # A data frame goes as a table with its columns' names; give a plain grid as a matrix.
  fields <- jsonlite::toJSON(list(...), auto_unbox = TRUE, digits = NA, null = "null", dataframe = "columns")

  # Under one key, a submission that is sent twice makes one job. sample() would repeat itself after set.seed().
  key <- paste(Sys.info()[["nodename"]], format(Sys.time(), "%F-%T-%OS6"), basename(tempfile()), sep = "-")
  reply <- warpmill_call(paste0("/v1/run/", problem, "?wait=0"), list("Idempotency-Key" = key), fields)

  # The server holds each poll until the job ends or the wait does; 409 means that it is not ready.
  job <- paste0("/v1/jobs/", reply$body$id)
  while (reply$status %in% c(202, 409)) {
    if (reply$status == 409) Sys.sleep(1)
    reply <- warpmill_call(paste0(job, "/result?wait=25"))
  }
  if (reply$status != 200) stop(reply$body$detail, call. = FALSE)

  found <- warpmill_call(paste0(job, "?inline=0"))$body$warnings
  for (i in seq_len(NROW(found))) warning(found$detail[i], " [", found$code[i], "]", call. = FALSE)
  reply$body
}
