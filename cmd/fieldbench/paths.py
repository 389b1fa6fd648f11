"""Locates the bundled files, in a checkout and in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_INSTALLED = (PACKAGE / "bundled").is_dir()

ROOT = PACKAGE / "bundled" if _INSTALLED else PACKAGE.parents[1]
CONFIGS = ROOT / "configs"
WORKER = ROOT / "cmd" / "worker"
STEWARD = ROOT / "cmd" / "steward"
CUDA_WORKER = ROOT / "cmd" / "cuda"
GENERATOR = (PACKAGE.parent if _INSTALLED else ROOT / "impls") / "fieldgen"


def bundled_adapters() -> list[Path]:
    manifests = [*ROOT.glob("impls/*/adapter.toml"), *ROOT.glob("adapters/*/adapter.toml")]
    return [GENERATOR, *sorted({manifest.parent for manifest in manifests} - {GENERATOR})]
