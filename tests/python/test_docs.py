import inspect
import re
from pathlib import Path

import pytest

import libpar

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/python.md").read_text()
SNIPPETS = re.findall(r"```python\n(.*?)```", PAGE + (ROOT / "README.md").read_text(), re.DOTALL)


def test_the_snippets_run():
    names = {}
    for snippet in SNIPPETS:
        exec(snippet, names)
    assert len(SNIPPETS) >= 3


@pytest.mark.parametrize("name", libpar.__all__)
def test_each_name_is_documented(name):
    assert inspect.getdoc(getattr(libpar, name))
    assert re.search(rf"`(libpar\.)?{name}\b", PAGE)
