"""End-to-end speed, as ratios beside the fastest peer in the same run. See docs/reference/performance.md."""
