"""Logs as one JSON object a line. Pass fields as a dict: `log.info("fit", {"seconds": 1.2})`."""

import json
import logging
import warnings
from datetime import UTC, datetime

log = logging.getLogger("fewruns.server")


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **(record.args if isinstance(record.args, dict) else {}),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    # FastAPI silences this warning of its own making, but not for a model that is built on first use.
    warnings.filterwarnings("ignore", "The 'alias' attribute with value")
    log.setLevel(level.upper())
