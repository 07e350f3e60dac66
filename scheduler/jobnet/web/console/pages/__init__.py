"""The console's pages."""

from jobnet.web.console.pages import audit, jobnets, nodes, overview, report, run, runs, timelines

ROUTERS = [each.router for each in (overview, timelines, jobnets, runs, run, nodes, audit, report)]
