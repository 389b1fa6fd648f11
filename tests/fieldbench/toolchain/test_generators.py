"""The harness assumes no name among a generator's variants."""

import pytest

import fieldbench


@pytest.mark.parametrize("impl", ["broken", "broken/*", "b*/fast*"])
def test_a_generator_that_cannot_list_its_presets_is_a_finding(tmp_path, impl):
    folder = tmp_path / "broken"
    folder.mkdir()
    (folder / "adapter.toml").write_text('library = "broken"\ngenerator = true\n')
    (folder / "__main__.py").write_text('raise SystemExit("out of ideas")\n')
    [row] = fieldbench.check("m31", "mul", with_=folder, impl=impl).itertuples()
    assert (row.impl, row.status) == ("broken/*", "crashed")
    assert row.reason == "the generator failed: out of ideas"


def test_a_preset_cannot_be_given_a_second_meaning(tmp_path):
    (tmp_path / "adapter.toml").write_text(
        'library = "fieldgen"\n[variants.tuned]\ncommand = ["true"]\n'
    )
    with pytest.raises(fieldbench.InputError, match="fieldgen/tuned is already the name"):
        fieldbench.check("m31", "mul", with_=tmp_path, impl="fieldgen")
