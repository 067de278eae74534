"""A campaign's figures and report. A notebook shows either as it is."""

import base64
import html
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from fewruns.client.handle import CampaignHandle
from fewruns.errors import InvalidInput

_SUFFIXES = {".htm": "html", ".html": "html", ".png": "png", ".svg": "svg", ".pdf": "pdf", ".jpg": "jpg"}


@dataclass(frozen=True)
class Document:
    """A figure or a report, as the bytes of its file."""

    name: str
    format: str
    content: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> Path:
        target = Path(path)
        if _SUFFIXES.get(target.suffix.lower(), self.format) != self.format:
            raise InvalidInput(f"the {self.name} is in {self.format.upper()}, so {target} would not open")
        target.write_bytes(self.content)
        return target

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        if self.format == "png":
            return {"image/png": base64.b64encode(self.content).decode()}
        if self.format == "svg":
            return {"image/svg+xml": self.content.decode()}
        # A frame keeps the report's style sheet off the notebook.
        page = html.escape(self.content.decode())
        return {"text/html": f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 80vh; border: 0"></iframe>'}


class Reports(CampaignHandle):
    def figure(
        self, name: str = "indices", *, output: str | None = None, format: Literal["svg", "png"] = "svg"
    ) -> Document:
        """One figure of `output`, or of the first output.

        The names are indices, convergence, effects, pairs, validation, distribution, design, series, disk,
        disk-polar and disk-cartesian.
        """
        path = f"{self.path}/figures/{quote(f'{name}.{format}', safe='')}"
        return Document(f"{name} figure", format, self.connection.send("GET", path, params={"output": output}).content)

    def report(self, *, output: str | None = None) -> Document:
        """A self-contained HTML page with the figures, the tables and the method, for every output or just one."""
        answer = self.connection.send("GET", f"{self.path}/report", params={"output": output})
        return Document("report", "html", answer.content)
