"""The items, notes and tables that come with fumehood."""

from pathlib import Path

BUNDLED = Path(__file__).parent


def bundled_sources() -> dict[str, Path]:
    """List the bundled files by the names that params.yaml gives them."""
    files = [path for path in sorted(BUNDLED.iterdir()) if path.is_file() and path.suffix != ".py"]
    return {f"bundled/{path.stem}": path for path in files}
