"""The server's settings. Each also reads the environment variable FEWRUNS_<NAME>."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from fewruns.discovery import kept_admin_token


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FEWRUNS_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    database: str = Field("fewruns.db", repr=False)
    token: SecretStr = Field(default_factory=lambda: SecretStr(kept_admin_token()), min_length=1)
    allowed_hosts: Annotated[list[str], NoDecode] = []
    tls_cert: Path | None = None
    tls_key: Path | None = None
    fit_processes: int = Field(default_factory=lambda: min(max(os.cpu_count() or 1, 3), 8), ge=2)
    fit_timeout: float = Field(600, gt=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: object) -> object:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @model_validator(mode="after")
    def _key_has_certificate(self) -> Self:
        if self.tls_key and not self.tls_cert:
            raise ValueError("a TLS key needs its certificate")
        return self
