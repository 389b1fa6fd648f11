"""Reads a git repository, and never writes to its working tree, its index or its objects."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

from fieldbench.errors import InputError
from fieldbench.toolchain import process

_GITLINK = "160000"
_SETTINGS = ("core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false")


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        if not shutil.which("git"):
            raise InputError("git is not on PATH. Install it: sudo apt install git")
        done = cls(folder).attempt("rev-parse", "--show-toplevel")
        if done.returncode:
            raise InputError(
                f"{folder} is not in a git working tree ({_reason(done)}). "
                "Run this in a clone, or give two saved runs to `bench compare`."
            )
        return cls(Path(done.stdout.removesuffix("\n")).resolve())

    def attempt(self, *words: str, env: Mapping[str, str] | None = None) -> CompletedProcess[str]:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        return process.run(
            ["git", "--no-optional-locks", *settings, *words], cwd=self.root, env=env
        )

    def ask(self, *words: str, env: Mapping[str, str] | None = None) -> str:
        done = self.attempt(*words, env=env)
        if done.returncode:
            raise InputError(f"git {words[0]} failed in {self.root}: {_reason(done)}.")
        return done.stdout

    def find_commit(self, ref: str) -> str:
        """Returns the commit's full hash, or "" if this clone has no such commit."""
        words = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        done = self.attempt(*words)
        return "" if done.returncode else done.stdout.strip()

    def commit(self, ref: str) -> str:
        if found := self.find_commit(ref):
            return found
        raise InputError(f"--base {ref}: this clone has no such commit. {self._how_to_fetch(ref)}")

    def _how_to_fetch(self, ref: str) -> str:
        remotes = self.ask("remote").split()
        if not ref.startswith("-") and (known := next(self._remote_names(ref, remotes), "")):
            return f"Did you mean {known}?"
        if self.ask("rev-parse", "--is-shallow-repository").strip() != "true":
            return "Check the name, or run `git fetch`."
        return (
            f"It is shallow: run `git fetch {_refspec(ref, remotes)}`, "
            "or give actions/checkout `fetch-depth: 0`."
        )

    def _remote_names(self, ref: str, remotes: list[str]) -> Iterator[str]:
        return (f"{remote}/{ref}" for remote in remotes if self.find_commit(f"{remote}/{ref}"))

    def places(self, commits: set[str]) -> dict[str, int]:
        """Returns numbers that put ancestors first, or none if this clone lacks a commit."""
        if not all(re.fullmatch(r"[0-9a-f]{40,64}", commit) for commit in commits):
            return {}
        listed = self.attempt("rev-list", "--date-order", "--reverse", *commits, "--").stdout
        return {commit: place for place, commit in enumerate(listed.split())}

    def trailers(self, key: str, since: str) -> list[str]:
        """Returns the value of each line `KEY: value` in the commit messages after `since`."""
        messages = self.attempt("log", "--no-show-signature", "--format=%B", f"{since}..HEAD")
        return re.findall(rf"(?im)^{key}:[ \t]*(\S.*?)\s*$", messages.stdout)

    def working_files(self) -> Iterator[Path]:
        """Yields the files that `git add --all` would take, with each submodule's."""
        listed = self.ask("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for name in sorted(set(listed.split("\0")) - {""}):
            path = self.root / name
            if path.is_symlink() or path.is_file():
                yield path
            elif (path / ".git").exists():
                yield from Repository(path).working_files()

    def export(self, commit: str, target: Path) -> None:
        """Writes the commit's files as a checkout would.

        `git archive` would leave out submodules and export-ignore files.
        """
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": f"{scratch}/index"}
            self.ask("read-tree", commit, env=env)
            self.ask("checkout-index", "--all", f"--prefix={target}/", env=env)
        for name, pinned in self.submodules(commit):
            module = Repository(self.root / name)
            if not module.find_commit(pinned):
                raise InputError(
                    f"the base needs commit {pinned[:12]} of the submodule {name}. "
                    f"Run `git -C {name} fetch origin {pinned}`."
                )
            module.export(pinned, target / name)

    def submodules(self, commit: str) -> list[tuple[str, str]]:
        """Returns the path and commit of each that is checked out."""
        entries = self.ask("ls-tree", "-r", "-z", commit).split("\0")
        links = (entry.partition("\t") for entry in entries if entry.startswith(_GITLINK))
        return [(n, about.split()[2]) for about, _, n in links if (self.root / n / ".git").exists()]


def _refspec(ref: str, remotes: list[str]) -> str:
    """Returns the arguments with which `git fetch` brings this ref into a shallow clone."""
    remote, _, branch = ref.partition("/")
    if re.search(r"[~^]", ref):
        return "--unshallow"
    if remote in remotes and branch:
        return f"--depth=1 {remote} {branch}:refs/remotes/{ref}"
    source = "origin" if "origin" in remotes or not remotes else remotes[0]
    if re.fullmatch(r"[0-9a-f]{7,}", ref):
        return f"--depth=1 {source} {ref}" if len(ref) >= 40 else "--unshallow"
    return f"--depth=1 {source} {ref}:{ref}"


def _reason(done: CompletedProcess[str]) -> str:
    lines = done.stderr.strip().splitlines() or [f"status {done.returncode}"]
    return lines[0].removeprefix("fatal: ").rstrip(".")
