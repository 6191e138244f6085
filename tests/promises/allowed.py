"""The changes to a release's API that were made on purpose. CHANGELOG.md has their upgrade steps."""

API_CHANGES: dict[str, list[str]] = {
    "0.1.0": [
        # The cap stopped runs far from their answers.
        *(
            f"POST /v1/run/{problem} > body > {media} > as object > field max_iterations > default: is gone"
            for problem in ("cavity", "poisson")
            for media in ("application/json", "multipart/form-data")
        ),
        # Tables share the route of arrays. What was an array still is one.
        "GET /v1/jobs/{id}/result/{array}.{format} > reply 200 > application/json > type: "
        'was ["array of anything"], is ["array of anything", "object"]',
    ],
}
