"""The timers, and the schedules of their samples."""
