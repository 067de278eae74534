"""Read a campaign's spec from a file."""

import json
import tomllib
from pathlib import Path
from typing import Any

from fewruns.errors import InvalidInput


def read_spec(path: Path) -> Any:
    """The document in a `.json` file, or else in a TOML file. `CampaignSpec.parse` checks it."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        return json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid {'JSON' if path.suffix == '.json' else 'TOML'}: {error}") from None
