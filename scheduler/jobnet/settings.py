"""Settings, from `JOBNET_*` environment variables."""

import hashlib
import os
import re
import stat
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from jobnet.errors import BadInput, Denied, JobnetError, Unreachable
from jobnet.job_tokens import NO_ACCESS
from jobnet.timing.instants import MINUTE, SECOND, Duration, parse_duration
from jobnet_worker.protocol.address import Address

_SOCKET_PATH_BYTES = 100


@dataclass(frozen=True)
class SignOnSettings:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    groups_claim: str


def _is_private(url: str) -> bool:
    """Says whether an address is a plain one, and whether what is sent to it is safe from others on the network."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or re.search(r"[^!-~]|[@?#]", url):
            return False
        if parts.scheme == "http":
            return parts.hostname == "localhost" or ip_address(parts.hostname).is_loopback
        return parts.scheme == "https"
    return False


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="JOBNET_", env_ignore_empty=True, hide_input_in_errors=True)

    database_url: str | None = Field(None, repr=False)
    redis_url: str | None = Field(None, repr=False)
    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("jobnet"))
    namespace: str = "jobnet"
    tenant: str = "default"
    url: str | None = None
    token: str | None = Field(None, repr=False)
    web_url: str = "http://127.0.0.1:8750"
    """Where people reach the console, for links in alerts and for the way back from a sign-on."""
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = Field(None, repr=False)
    oidc_groups_claim: str = "groups"
    metrics_jobnets: str = "*"
    on_cluster: bool = False
    """A worker that has a cluster's URLs keeps them from its jobs, and gives them this instead."""
    secrets_dir: Path | None = None
    node_lease: Duration = 5 * MINUTE
    node_forget: Duration = 10 * MINUTE
    shrink_after: Duration = 30 * SECOND
    log_format: Literal["plain", "json"] = "plain"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("node_lease", "node_forget", "shrink_after", mode="before")
    @classmethod
    def _duration(cls, value: Any) -> Any:
        return parse_duration(value) if isinstance(value, str) else value

    @field_validator("log_format", "log_level", mode="before")
    @classmethod
    def _any_case(cls, value: str) -> str:
        return value.lower()

    @field_validator("node_lease")
    @classmethod
    def _outlasts_heartbeats(cls, value: Duration) -> Duration:
        if value < 2 * SECOND:
            raise ValueError("it must be at least 2s")
        return value

    @field_validator("namespace")
    @classmethod
    def _plain_word(cls, value: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,63}", value):
            raise ValueError("it takes up to 64 letters, digits, '.', '_' and '-'")
        return value

    @field_validator("metrics_jobnets")
    @classmethod
    def _patterns(cls, value: str) -> str:
        if not all("/" in each or each.strip() == "*" for each in value.split(",")):
            raise ValueError("it must look like TENANT/JOBNET,TENANT/JOBNET, where * stands for any text")
        return value

    @field_validator("home", "secrets_dir")
    @classmethod
    def _absolute(cls, value: Path | None) -> Path | None:
        return value and value.expanduser().absolute()

    def make_home(self) -> Path:
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise JobnetError(f"Cannot make JOBNET_HOME, {self.home}: {error.strerror}.") from None
        return self.home

    def database(self) -> str:
        if self.on_cluster and not self.database_url:
            raise Denied(NO_ACCESS)
        return self.database_url or f"sqlite:///{self.make_home() / 'jobnet.db'}"

    def redis(self) -> Address:
        try:
            return Address(self.redis_url or f"unix://{self.redis_socket()}", self.namespace)
        except ValueError as error:
            raise BadInput(str(error)) from None

    def redis_socket(self) -> Path:
        """Where the embedded Redis listens: in a private folder whose path is short and plain enough for a URL."""
        folder = self.make_home().resolve() / "run"
        if len(bytes(folder / "redis.sock")) > _SOCKET_PATH_BYTES or not re.fullmatch(
            r"[\w./-]+", str(folder), re.ASCII
        ):
            shared = "/tmp" if os.path.isdir("/tmp") else tempfile.gettempdir()
            folder = Path(shared, f"jobnet-{os.geteuid()}-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}")
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
            raise JobnetError(f"{folder} must be a folder that only this user can open, since Redis listens in it.")
        return folder / "redis.sock"

    def sign_on(self) -> SignOnSettings | None:
        """Returns None if single sign-on is not asked for. Only what serves the console checks these settings."""
        if not any(name.startswith("oidc_") for name in self.model_fields_set):
            return None
        needed = "oidc_issuer", "oidc_client_id", "oidc_client_secret", "web_url"
        missing = [f"JOBNET_{name.upper()}" for name in needed if name not in self.model_fields_set]
        if missing or not (self.oidc_issuer and self.oidc_client_id and self.oidc_client_secret):
            raise BadInput(f"Single sign-on is set up only in part: it also needs {' and '.join(missing)}.")
        for name, url in (("JOBNET_OIDC_ISSUER", self.oidc_issuer), ("JOBNET_WEB_URL", self.web_url)):
            if not _is_private(url):
                raise BadInput(f"For single sign-on, {name} must look like https://HOST. Only loopback may use http.")
        return SignOnSettings(self.oidc_issuer, self.oidc_client_id, self.oidc_client_secret, self.oidc_groups_claim)

    def node_folder(self, node: str) -> Path:
        return self.make_home() / "nodes" / self.namespace / node


def load_settings(**given: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise BadInput(f"JOBNET_{str(first['loc'][0]).upper()} is wrong: {cause}.") from None


def redis_unreachable(address: Address, error: Exception) -> Unreachable:
    return Unreachable(address.failure(error))
