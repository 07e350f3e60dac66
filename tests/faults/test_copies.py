"""Staging copies of a database never lead in production's place, and reach none of its people."""

from contextlib import ExitStack

from tests.conftest import needs_installing
from tests.faults.scenes import starts
from tests.faults.standstills import JOBNETS, STANDS_STILL, submit_unheard, terms
from tests.harness.backups import back_up, restore
from tests.harness.cluster import Cluster
from tests.harness.servers import PostgresServer, RedisServer
from tests.harness.waiting import until
from tests.web.webhook import Webhook


def test_copies_stand_still_on_productions_redis_and_go_on_as_copies_on_their_own(tmp_path, redis_server):
    with needs_installing(), PostgresServer() as postgres, Webhook() as hook, ExitStack() as stack:
        url = postgres.new_database(superuser=False)
        production = stack.enter_context(Cluster(tmp_path, url, redis_server.url))

        def staging(name, url, redis=redis_server):
            (tmp_path / name).mkdir()
            made = Cluster(tmp_path / name, url, redis.url, namespace=production.settings["namespace"])
            return stack.enter_context(made)

        def passes():
            """Two, so that the first is over."""
            for _ in range(2):
                last = production.client.status().leader_seen_at
                until(lambda last=last: production.client.status().leader_seen_at > last, what="production has a pass")

        production.apply(JOBNETS)
        production.client.token_create("admin")
        leader = production.start("scheduler")
        worker = production.worker("a")
        production.run("broken")
        # With no node, production is as idle as can be: nothing that it stores from here on is work.
        production.stop(worker)
        until(lambda: production.node_states() == {"a": "down"})
        delayed = production.client.submit("work", delay="1h")
        passes()
        dump = back_up(url, tmp_path / "dump")
        files = stack.enter_context(postgres.copy())
        copies = [
            staging("dumped", restore(postgres.new_database(), dump, "--no-owner")),
            staging("physical", url.replace(str(postgres.folder), str(files.folder))),
        ]
        passes()

        production.stop(leader)
        rivals = [copy.start("scheduler") for copy in copies]
        for rival in rivals:
            until(lambda rival=rival: terms(rival) or STANDS_STILL in rival.log.read_text(), what="it has decided")
        assert not terms(*rivals)
        own_redis = stack.enter_context(RedisServer())
        apart = staging("apart", restore(postgres.new_database(), dump, "--no-owner"), own_redis)
        scheduler, worker = apart.start("scheduler"), apart.start("worker", "--node=a")
        production.start("scheduler")
        production.worker("a")
        for copy in copies:
            submit_unheard(copy, hook)
        assert "is a copy" in copies[1].cli("recover").stdout
        assert "another database is leading" in copies[1].cli("recover", "--resume", code=2).stderr
        assert "A scheduler is leading" in production.cli("recover", "--as-copy", code=2).stderr
        real = production.run("work")
        assert starts(production) == [real.id] and not terms(*rivals) and not hook.calls

        apart.said(scheduler, STANDS_STILL)
        unwanted = submit_unheard(apart, hook)
        assert not terms(scheduler)
        apart.cli("recover", "--as-copy")
        apart.said(scheduler, "Leading")
        assert {apart.client.show(run.id).state for run in (delayed, unwanted)} == {"cancelled"}
        assert apart.client.channel_list() == [] == apart.client.token_list() and apart.client.tenants()[0].paused
        apart.cli("tenant", "resume", "default")
        own = apart.run("work")
        assert starts(apart) == [own.id] and not hook.calls and production.client.status().healthy
