import re
from pathlib import Path

import matplotlib

from ssp import meta

MANUAL = (Path(__file__).parents[2] / "docs" / "meta.md").read_text(encoding="utf-8")


def test_examples_run_and_draw_the_manuals_pictures(tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), {"__name__": __name__})
    assert {path.name for path in tmp_path.iterdir()} == set(re.findall(r"\(images/(.*?)\)", MANUAL))


def test_every_estimator_is_listed():
    for name in meta.__all__:
        if match := re.fullmatch(r"(.+)(Regressor|Classifier)", name):
            assert f"`{name}`" in MANUAL or f"`{match[1]}*`" in MANUAL
