import pytest

from fieldbench.catalog import figures
from fieldbench.catalog.config import Catalog


@pytest.fixture
def define(tmp_path):
    """Returns the agenda of a config's table `t`, or else of its claim `c`."""

    def agenda(text):
        path = tmp_path / "fieldbench.toml"
        path.write_text(text, encoding="utf-8")
        if "[claims.c]" in text:
            return figures.claims_agenda(Catalog(path), ["c"])
        return figures.agenda(Catalog(path), ["t"])

    return agenda
