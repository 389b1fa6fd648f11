"""Writes the adapter folders in Go and Rust that `bench new --language` gives."""

from pathlib import Path

from fieldbench import paths
from fieldbench.catalog.manifest import MANIFEST
from fieldbench.catalog.subjects import Subject
from fieldbench.errors import InputError
from fieldbench.starters import TEMPLATES, identifier

_LINK = "fieldbench-worker"  # as in each build-own.sh
_FAMILIES = ("prime", "binary")  # that have a starter
# For each language: the file that describes its package, its source file, and what git ignores.
_LAYOUTS = {
    "go": ("go.mod", "main.go", (_LINK,)),
    "rust": ("Cargo.toml", "src/lib.rs", (_LINK, "target")),
}


def folder_files(folder: Path, subject: Subject, language: str) -> dict[Path, str]:
    """Returns the text of each file of the starter."""
    _require_starter(subject, language)
    project, source, ignored = _LAYOUTS[language]
    library = identifier(folder.resolve().name)
    templates = {
        MANIFEST: MANIFEST,
        project: project,
        source: ("curve" if subject.curve else "field") + Path(source).suffix,
    }
    texts = {
        folder / name: TEMPLATES.get_template(f"{language}/{template}.j2").render(
            library=library,
            package=f"adapter-{library.lower()}",  # The library itself may have the plain name.
            subject=subject,
            facts=subject.description(),
        )
        for name, template in templates.items()
    }
    return texts | {folder / ".gitignore": "".join(f"/{name}\n" for name in ignored)}


def worker_link(folder: Path, language: str) -> tuple[Path, Path]:
    """Returns the link through which the folder finds the worker's package, and its target."""
    return folder / _LINK, paths.WORKER.with_name(f"worker-{language}")


def _require_starter(subject: Subject, language: str) -> None:
    curve, family = subject.curve, subject.field.family
    if (curve.form, family) != ("weierstrass", "prime") if curve else family not in _FAMILIES:
        example = "--curve P-256" if curve else "--field p256"
        raise InputError(
            f"the starters in {language.title()} are for prime and binary fields and Weierstrass "
            f"curves. Start from {example}, and then name {subject.name} in {MANIFEST}."
        )
