"""Defines `bench cache`."""

from collections import Counter

import click

from fieldbench.toolchain import cache, cache_upkeep


@click.command("cache")
@click.argument("action", required=False, type=click.Choice(["clean"]), metavar="[clean]")
def command(action: str | None) -> None:
    """Show the cache's size, or empty it.

    `clean` is safe beside running commands: it leaves what they use. FIELDBENCH_CACHE names the
    folder, and FIELDBENCH_CACHE_MB the size that it keeps itself under.
    """
    root = cache.root()
    if action:
        removed, kept = cache_upkeep.clean(root)
        rest = f"; {_megabytes(kept)} is in use by running commands, and stays" if kept else ""
        click.echo(f"removed {_megabytes(removed)} from {root}{rest}", err=True)
        return
    sizes = Counter[str]()
    for entry in cache_upkeep.entries(root):
        sizes[cache_upkeep.KINDS[entry.kind]] += entry.size
    click.echo(f"{root}: {_megabytes(sizes.total())} of at most {_megabytes(cache_upkeep.limit())}")
    for content, size in sizes.most_common():
        click.echo(f"{_megabytes(size):>12}  {content}")


def _megabytes(size: int) -> str:
    return f"{size / cache_upkeep.MB:.1f} MB"
