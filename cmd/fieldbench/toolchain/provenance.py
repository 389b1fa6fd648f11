"""Finds the commit that the measured source came from."""

from pathlib import Path

from fieldbench.toolchain import process


def commit_of(folder: Path) -> str:
    """Returns the folder's commit, with `-dirty` if a tracked file differs, or else ""."""
    git = ["git", "--no-optional-locks", "-C", str(folder)]
    head = process.run([*git, "rev-parse", "--verify", "--quiet", "HEAD"])
    if head.returncode or not process.run([*git, "ls-files", "."]).stdout:
        return ""
    changed = process.run([*git, "status", "--porcelain", "--untracked-files=no"]).stdout
    return head.stdout.strip() + ("-dirty" if changed else "")
