"""The one table of what clients can do. `Client`, `AsyncClient`, the API and its schema all come from it."""

from typing import Any

from jobnet.client.operation import Operation
from jobnet.client.operations import (
    audit,
    backfills,
    channels,
    deadlines,
    definitions,
    forecasts,
    grants,
    jobnets,
    nodes,
    overrides,
    pauses,
    pruning,
    recovery,
    reports,
    run_commands,
    runs,
    schedules,
    status,
    submissions,
    tenants,
    tokens,
    versions,
    waivers,
    why,
)


class Methods:
    """A method that has the name of its module comes last in its group, since it hides the module."""

    apply = definitions.apply
    apply_documents = definitions.apply_documents
    definition = definitions.definition
    export = definitions.export
    delete = definitions.delete
    calendars = definitions.calendars

    history = versions.history
    diff = versions.diff
    rollback = versions.rollback

    list = jobnets.list_
    jobnet = jobnets.jobnet
    next = jobnets.next_

    pause = pauses.pause
    resume = pauses.resume
    pause_tagged = pauses.pause_tagged
    resume_tagged = pauses.resume_tagged
    tenant_pause = pauses.tenant_pause
    tenant_resume = pauses.tenant_resume

    override = overrides.override
    overrides = overrides.overrides

    schedule = schedules.schedule
    schedule_set = schedules.schedule_set
    unschedule = schedules.unschedule
    schedules = schedules.schedules

    submit = submissions.submit
    submit_many = submissions.submit_many
    batch = submissions.batch
    signal = submissions.signal

    backfill = backfills.backfill

    show = runs.show
    show_by_key = runs.show_by_key
    wait = runs.wait
    logs = runs.logs
    runs = runs.runs

    cancel = run_commands.cancel
    cancel_by_key = run_commands.cancel_by_key
    cancel_many = run_commands.cancel_many
    suspend = run_commands.suspend
    continue_ = run_commands.continue_
    continue_many = run_commands.continue_many
    done_many = run_commands.done_many
    release = run_commands.release
    mark = run_commands.mark
    rerun = run_commands.rerun
    rerun_many = run_commands.rerun_many
    rerun_plan = run_commands.rerun_plan

    waive = waivers.waive
    done = waivers.done

    why = why.why

    forecast = forecasts.forecast
    outlook = forecasts.outlook

    impact = deadlines.impact
    size = deadlines.size
    deadlines = deadlines.deadlines

    node_set = nodes.node_set
    node_drain = nodes.node_drain
    node_resume = nodes.node_resume
    node_reload = nodes.node_reload
    nodes = nodes.nodes

    tenant_set = tenants.tenant_set
    tenants = tenants.tenants

    recover = recovery.recover
    status = status.status

    token_create = tokens.token_create
    token_list = tokens.token_list
    token_revoke = tokens.token_revoke

    grant_set = grants.grant_set
    grant_list = grants.grant_list
    grant_delete = grants.grant_delete

    channel_set = channels.channel_set
    channel_list = channels.channel_list
    channel_delete = channels.channel_delete

    report = reports.report
    audit = audit.audit

    prune = pruning.prune
    prune_audit = pruning.prune_audit


OPERATIONS: dict[str, Operation[..., Any]] = {
    name: each for name, each in vars(Methods).items() if isinstance(each, Operation)
}
"""The methods that have a route."""
