"""Text in the forms in which it is compared."""

import re
import unicodedata
from typing import Any

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\r")) | {0x2019: "'", 0x2018: "'"}


def normalised(text: str) -> str:
    """Fold full-width and curly forms to plain ones, and drop invisible characters."""
    return unicodedata.normalize("NFKC", text).translate(_INVISIBLE)


def term(name: Any) -> str:
    """Reduce a label to snake case, so that labels match whatever their case and spacing."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name)).casefold()).strip("_")
