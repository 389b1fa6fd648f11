"""Runs each subject as a Slurm job, in each of the chosen partitions."""
