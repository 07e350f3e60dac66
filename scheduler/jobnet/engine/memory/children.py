"""The `submit` jobs that go by a run, and those that have something to do."""

from collections.abc import Callable

from jobnet.engine.memory.active import Active
from jobnet.engine.memory.backlog import Backlog, Budget
from jobnet.engine.records import JobRun, Run

Follower = tuple[Active, JobRun]


def must_cancel(active: Active, job: JobRun, child: Run) -> bool:
    run = active.run
    return run.stops(active.plan.jobs[job.name]) and not (
        child.cancelled_twice if run.cancelled_twice else child.cancelling
    )


def must_suspend(parent: Run, child: Run) -> bool:
    return parent.suspended and not (child.suspended or parent.in_doubt or child.in_doubt)


class Children:
    tend_now: Callable[[Follower], None]
    """The engine sets it, since the rules that it follows lie above those that send jobs."""

    def __init__(self, budget: Budget) -> None:
        self.to_tend: Backlog[Follower] = Backlog(budget)
        """One may be there twice, or no longer have anything to do."""
        self.just_ended: Backlog[Follower] = Backlog(budget)
        """Those whose run has ended in this step. It is at hand until the step ends, and then costs two queries."""
        self._owners: dict[str, Follower] = {}
        """By the id of a live run, the job that made it."""
        self._others: dict[str, dict[JobRun, Active]] = {}
        """By the id of a live run, the jobs whose date it has taken."""
        self._rerun: dict[str, dict[str, Run]] = {}
        """By parent, the live children that are being rerun. No job goes by one that was rerun on its own."""

    @property
    def has_work(self) -> bool:
        return bool(self.to_tend.by_tenant or self.just_ended.by_tenant)

    def end_step(self) -> None:
        """The ends that are left over must not hold up the next step's."""
        for tenant, followers in self.just_ended.by_tenant.items():
            self.to_tend.of(tenant).extend(followers)
        self.just_ended.by_tenant.clear()

    def tend(self, active: Active, job: JobRun) -> None:
        self.to_tend.of(active.run.tenant).append((active, job))

    def follow(self, active: Active, job: JobRun) -> None:
        assert job.child
        active.following += 1
        if job.owns_child:
            self._owners[job.child] = active, job
        else:
            self._others.setdefault(job.child, {})[job] = active

    def unfollow(self, active: Active, job: JobRun) -> None:
        assert job.child
        active.following -= 1
        if job.owns_child:
            del self._owners[job.child]
        elif (others := self._others.get(job.child, {})).pop(job, None) and not others:
            del self._others[job.child]

    def owner(self, run: Run) -> Follower | None:
        return self._owners.get(run.id) if run.parent else None

    def held_up_at(self, run: Run) -> Follower | None:
        """The nearest job above the run that has yet to pass a cancel or a suspension on to its child."""
        while owner := self.owner(run):
            if must_cancel(*owner, run) or must_suspend(owner[0].run, run):
                return owner
            run = owner[0].run
        return None

    def pass_down(self, run: Run) -> bool:
        """Call before the run starts anything: among many children, a cancel or a suspension takes several steps.

        Returns whether one was on its way. It has then come a generation nearer, so ask again.
        """
        if owner := self.held_up_at(run):
            self.tend_now(owner)
        return bool(owner)

    def note_live(self, run: Run) -> None:
        if owner := self.owner(run):
            # Read from SQL, the job has its own copy of the id.
            del self._owners[run.id]
            owner[1].child, self._owners[run.id] = run.id, owner
        if run.parent and run.rerun:
            self._rerun.setdefault(run.parent, {})[run.id] = run

    def strays(self, parent: Run) -> list[Run]:
        """Its live children that none of its jobs goes by."""
        return [each for each in self._rerun.get(parent.id, {}).values() if each.id not in self._owners]

    def note_end(self, run: Run) -> None:
        if run.parent and (rerun := self._rerun.get(run.parent)) and rerun.pop(run.id, None) and not rerun:
            del self._rerun[run.parent]
        if owner := self.owner(run):
            self.just_ended.of(run.tenant).append(owner)
        for job, active in self._others.get(run.id, {}).items() if self._others else ():
            self.just_ended.of(run.tenant).append((active, job))
