"""A substance's GHS classification from PubChem."""

import os
import re
from urllib.parse import quote

from fumehood.backends.limits import RateLimiter
from fumehood.files.parquet import to_text
from fumehood.retrieval.search import SearchFailedError
from fumehood.retrieval.web import fetch_json


async def classification(name: str, pace: RateLimiter) -> str:
    """Fetch a substance's GHS hazard statements."""
    base = os.environ.get("PUBCHEM_URL", "https://pubchem.ncbi.nlm.nih.gov/rest")
    found = await fetch_json("PubChem", pace, "GET", f"{base}/pug/compound/name/cids/JSON?name={quote(name, safe='')}")
    try:
        cid = found and int(found["IdentifierList"]["CID"][0])
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise SearchFailedError("PubChem's reply names no compound") from error
    url = f"{base}/pug_view/data/compound/{cid}/JSON?heading=GHS+Classification"
    record = await fetch_json("PubChem", pace, "GET", url) if cid else None
    # Several depositors give the same code, some with their share in brackets.
    statements = dict(re.findall(r'"(H\d{3}[\w+]*)[^":]{0,20}: ([^"\[]+?) ?(?:\[|")', to_text(record)))
    if not statements:
        return f"Unknown: PubChem has no GHS hazard statements for {name!r}. That does not mean safe. (Source: PubChem)"
    return "; ".join(f"{code}: {text}" for code, text in statements.items()) + f". (Source: PubChem, CID {cid})"
