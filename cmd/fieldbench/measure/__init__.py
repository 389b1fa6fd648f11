"""The worker client, the check, and the schedule of timed samples."""
