"""GHS codes and pictograms."""

import re
from functools import cache

from fumehood.bundled import BUNDLED
from fumehood.settings import read_yaml

_SOURCE = "(Source: fumehood's model-written summary of the GHS; the label's own wording governs)"


@cache
def meanings() -> dict[str, str]:
    """Load the meaning of each code."""
    return read_yaml(BUNDLED / "tables" / "ghs.yaml")["meanings"]


def ghs(text: str) -> str:
    """Explain the codes in a text, or the pictogram that it describes."""
    codes = [re.sub(r"\s", "", code).upper() for code in re.findall(r"(?i)\b(?:GHS|EUH|H|P) ?\d{2,3}", text)]
    pictograms = {meaning.partition(":")[0]: code for code, meaning in meanings().items() if code.startswith("GHS")}
    named = [name for name in pictograms if name in text.casefold().replace(" a ", " ")]
    codes = codes or [pictograms[name] for name in sorted(named, key=len)[-1:]] or [text]
    found = [f"{code}: {meanings().get(code, 'unknown here; try the search tool')}." for code in codes]
    return f"{' '.join(found)} {_SOURCE}"
