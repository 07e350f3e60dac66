"""Each function takes one safeguard out of the running process, to show that the checks can fail.

`patch` is `setattr`, or pytest's `monkeypatch.setattr` to have it undone. Call them before a leader or worker is made.
"""

from math import inf

from msgspec.structs import replace

from jobnet.engine.core import Engine
from jobnet.service.lookout import Lookout
from jobnet.store.leader_store import LeaderStore
from jobnet.store.standstill import Past
from jobnet_worker.protocol import leader_side, worker_side


def without_epoch_check(patch=setattr):
    """A leader's transaction goes ahead although another has taken over."""
    take_over = LeaderStore.__init__

    def take_over_for_good(self, *arguments):
        take_over(self, *arguments)
        assert self._check_epoch.whereclause is not None
        self._check_epoch = self._check_epoch._generate()
        self._check_epoch._where_criteria = ()

    patch(LeaderStore, "__init__", take_over_for_good)


def without_claim_check(patch=setattr):
    """A worker gets any order that it finds, whatever Redis's mark, and the order's incarnation, lock and age."""
    lines = worker_side.CLAIM.splitlines()
    kept = [line for line in lines if not line.startswith(("if tonumber(", "if lock ~="))]
    assert len(kept) == len(lines) - 2
    patch(worker_side, "CLAIM", "\n".join(kept))
    claim = worker_side.WorkerSide.claim
    patch(worker_side.WorkerSide, "claim", lambda *given: (order := claim(*given)) and replace(order, lapses_at=inf))


def without_lock_rebuild(patch=setattr):
    """A new leader does not write the locks of active runs back to Redis."""
    assert callable(Engine.locks)
    patch(Engine, "locks", lambda self: {})


def without_recall_check(patch=setattr):
    """An order that the leader takes back counts as never started, even if it was claimed."""
    check = "redis.call('SISMEMBER', taken, attempt) == 0"
    assert check in leader_side._WRITE
    patch(leader_side, "_WRITE", leader_side._WRITE.replace(check, "true"))


def without_lookout(patch=setattr):
    """No scheduler sees that its database has gone back."""
    assert callable(Lookout._judge) and callable(Past.lost_since)
    patch(Lookout, "_judge", lambda *_: None)
    patch(Past, "lost_since", lambda *_: None)


MUTATIONS = {
    "epoch-check": without_epoch_check,
    "claim-check": without_claim_check,
    "recall-check": without_recall_check,
    "lock-rebuild": without_lock_rebuild,
    "lookout": without_lookout,
}
