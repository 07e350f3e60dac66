"""The console's pages."""

from jobnet.web.console.pages import (
    audit,
    jobnet_map,
    jobnets,
    nodes,
    overview,
    report,
    run,
    runs,
    schedules,
    timelines,
    tonight,
    versions,
)

_PAGES = (overview, tonight, timelines, jobnet_map, jobnets, versions, schedules, runs, run, nodes, audit, report)
ROUTERS = [each.router for each in _PAGES]
