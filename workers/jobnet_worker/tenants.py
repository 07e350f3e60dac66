"""Which tenants a worker with secrets may serve: no two as one user, since each could read the other's secrets."""

import os
import pwd
from collections.abc import Iterable

from jobnet_worker.node import NodeConfig


class TenantsShareAUser(Exception):
    """The worker must not start."""


class TenantGuard:
    def __init__(self, config: NodeConfig) -> None:
        self._config = config
        self.trusted: list[str] | None = None
        """Those that it serves; None if this rule sets no limit."""
        self.decided = True
        """False until it knows the cluster's tenants."""
        if config.secrets is None or config.trust_tenants:
            return
        if config.tenants:
            self._refuse_if_shared(config.tenants)
        else:
            self.trusted, self.decided = [], False

    def learn(self, tenants: list[str]) -> None:
        """Those that are there at the start must all fit. One that is made later is left out if it does not."""
        if self.trusted is None:
            return
        if not self.decided:
            self.trusted = sorted({*tenants, *self._config.users})
            self._refuse_if_shared(self.trusted)
            self.decided = True
        for tenant in sorted(set(tenants).difference(self.trusted)):
            if not self._sharing([*self.trusted, tenant]):
                self.trusted = [*self.trusted, tenant]

    def _sharing(self, tenants: Iterable[str]) -> list[str]:
        """Some of these that are not kept apart. The worker's own user can read every tenant's secrets."""
        by_user: dict[int, list[str]] = {}
        everyone = sorted(set(tenants))
        for tenant in everyone:
            name = self._config.user_of(tenant)
            by_user.setdefault(pwd.getpwnam(name).pw_uid if name else os.geteuid(), []).append(tenant)
        if os.geteuid() in by_user and len(everyone) > 1:
            return everyone
        return next((together for together in by_user.values() if len(together) > 1), [])

    def _refuse_if_shared(self, tenants: Iterable[str]) -> None:
        if sharing := self._sharing(tenants):
            names = ", ".join(sharing[:5]) + (f" and {len(sharing) - 5} more" if len(sharing) > 5 else "")
            raise TenantsShareAUser(
                f"This worker has secrets, and the jobs of its tenants ({names}) could read one another's. Serve one "
                "tenant with --tenant, give each a user of its own with --run-as TENANT=USER, or allow it with "
                "--trust-tenants."
            )
