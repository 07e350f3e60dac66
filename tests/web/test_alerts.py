import pytest

from jobnet import Client
from jobnet.service.alerts import AlertSender
from jobnet.store import tables
from jobnet.timing.instants import DAY
from tests.harness.cluster import gate
from tests.harness.waiting import until
from tests.web.mailbox import Mailbox
from tests.web.webhook import Webhook


@pytest.fixture
def hook():
    with Webhook() as made:
        yield made


class Post:
    """A sender on a clock that the test moves."""

    def __init__(self, client):
        self.client = client
        self.sender = AlertSender(client.backend.database, "https://jobs.example.com/")

    def alert(self, count=1, jobnet="books", channel="ops", what="error"):
        row = {"tenant": "acme", "channel": channel, "jobnet": jobnet, "run_id": "r1", "what": what, "at": 0}
        with self.client.backend.database.write() as connection:
            connection.execute(tables.alerts.insert(), [row | {"detail": "It broke."}] * count)

    def at(self, *seconds):
        for now in seconds:
            self.sender.deliver(now)
            self.sender.wait()

    @property
    def unsent(self):
        return self.client.status().unsent_alerts


@pytest.fixture
def post(database_url, hook):
    with Client("acme", database_url=database_url) as client:
        client.channel_set("ops", hook.url)
        yield Post(client)


def test_a_refused_alert_is_retried_ever_more_slowly_and_sent_once(post, hook, caplog):
    hook.status = 500
    post.alert()
    calls = []
    for now in range(8):
        post.at(now)
        calls.append(hook.calls)
    assert calls == [1, 2, 2, 3, 3, 3, 3, 4]
    hook.status = 200
    post.at(15, 16, 1000)
    assert [message["message"].splitlines() for message in hook.messages] == [
        ["acme/books failed. It broke.", "https://jobs.example.com/t/acme/runs/r1"]
    ]
    assert post.unsent == 0
    assert "kept for later" in caplog.text and "hook-credential" not in caplog.text


def test_a_storm_becomes_a_digest_a_minute_and_then_calm_returns(post, hook):
    for now in range(130):
        post.alert()
        post.at(now)
    post.at(135)
    assert hook.titles() == ["acme/books failed"] * 5 + ["acme: 11 alerts", "acme: 60 alerts", "acme: 54 alerts"]
    post.alert()
    post.at(300)
    assert hook.titles()[8:] == ["acme/books failed"]


def test_a_digest_accounts_for_every_alert(post, hook):
    post.alert(1000)
    for number in range(20):
        post.alert(jobnet=f"j{number}")
    post.at(0, 0)
    assert hook.titles() == ["acme: 1020 alerts"]
    lines = hook.messages[0]["message"].splitlines()
    assert lines[0] == "acme/books failed (1000x). It broke. https://jobs.example.com/t/acme/runs/r1"
    assert lines[15:] == ["And 6 more: https://jobs.example.com/t/acme/"]
    assert post.unsent == 0


def test_an_alert_waits_for_its_channel_to_be_bound(post, hook):
    post.alert(channel="new")
    post.at(*range(0, 3000, 300))
    assert (hook.calls, post.unsent) == (0, 1)
    post.client.channel_set("new", hook.url)
    post.at(2701)
    assert (hook.calls, post.unsent) == (1, 0)


def test_a_channel_that_hangs_holds_up_no_other(post, hook):
    with Webhook() as stuck:
        stuck.answering.clear()
        post.client.channel_set("first", stuck.url)
        post.alert(channel="first")
        post.sender.deliver(0)
        until(lambda: stuck.calls)
        post.alert()
        post.sender.deliver(1)
        until(lambda: hook.messages)
        stuck.answering.set()
        post.sender.wait()
        assert (stuck.calls, post.unsent) == (1, 0)


@pytest.fixture
def mailbox(post):
    with Mailbox() as made:
        made.dead.add("gone")
        post.client.channel_set("ops", made.url("first", "gone", "last"))
        for now, jobnet in enumerate(("books", "sales")):
            post.alert(jobnet=jobnet)
            post.at(now)
        post.at(10, 100, 1000)
        yield made


BOTH = ["acme/books failed", "acme/sales failed"]


def test_a_dead_recipient_holds_up_no_other_and_catches_up(post, mailbox, caplog):
    assert (mailbox.subjects, post.unsent) == ({"first": BOTH, "last": BOTH}, 2)
    post.at(2000)
    assert "recipient 2 of 3 refused" in caplog.text
    mailbox.dead.clear()
    post.at(3000, 4000)
    assert (mailbox.subjects, post.unsent) == ({"first": BOTH, "gone": BOTH, "last": BOTH}, 0)


@pytest.mark.parametrize("end", ["a day passes", "it is taken off"])
def test_alerts_for_a_dead_recipient_are_not_kept_for_ever(post, mailbox, end):
    if end == "a day passes":
        with post.client.backend.database.write() as connection:
            connection.execute(tables.alerts.update().values(at=tables.alerts.c.at - DAY))
    else:
        post.client.channel_set("ops", mailbox.url("first", "last"))
    post.at(2000)
    assert (mailbox.subjects, post.unsent) == ({"first": BOTH, "last": BOTH}, 0)


def test_of_two_urls_in_one_channel_the_one_that_fails_repeats_nothing_for_the_other(post, hook):
    with Webhook() as broken:
        broken.status = 500
        post.client.channel_set("ops", f"{broken.url}, {hook.url}")
        post.alert()
        post.at(0, 10, 100)
        broken.status = 200
        post.at(1000)
        assert (hook.titles(), broken.titles(), post.unsent) == (BOTH[:1], BOTH[:1], 0)


def test_an_alert_has_the_type_of_what_happened_and_a_digest_the_worst(post, hook):
    types = {"error": "failure", "missed": "failure", "finished": "success", "recovered": "success"}
    types |= dict.fromkeys(("late", "held", "warning", "skipped", "cancelled"), "warning")
    for minute, what in enumerate(types):
        post.alert(what=what)
        post.at(minute * 61)
    post.alert(9, what="finished")
    post.alert()
    post.at(1000, 1000)
    assert [message["type"] for message in hook.messages] == [*types.values(), "failure"]


def test_alerts_outlive_the_scheduler_and_never_hold_it_up(cluster, hook):
    cluster.env["JOBNET_WEB_URL"] = "https://jobs.example.com"
    notify = {"to": ["ops"], "when": ["error", "missed", "late"]}
    cluster.apply(
        {
            "broken": {"notify": notify, "jobs": {"load": {"run": "exit 3"}}},
            "slow": {"notify": notify, "late": {"end": "1s"}, "jobs": {"main": {"run": gate()}}},
            "fine": {"notify": notify, "jobs": {"main": {"run": "true"}}},
        }
    )
    cluster.client.channel_set("ops", hook.url)
    first = cluster.scheduler()
    cluster.worker("a")
    hook.status = 500
    hook.answering.clear()
    broken = cluster.run("broken")
    until(lambda: hook.calls)
    assert cluster.run("fine").state == "finished"
    first.kill()
    first.wait()

    hook.status = 200
    hook.answering.set()
    second = cluster.scheduler()
    until(lambda: hook.messages)
    message = hook.messages[0]["message"]
    assert "load" in message and "code 3" in message
    assert message.endswith(f"https://jobs.example.com/t/default/runs/{broken.id}")

    slow = cluster.client.submit("slow")
    until(lambda: len(hook.messages) == 2)
    assert cluster.client.show(slow.id).ended_at is None
    assert "due to end by" in hook.messages[1]["message"]
    cluster.open()
    assert cluster.client.wait(slow.id, 60).state == "finished"

    trigger = {"every": "1s", "count": 1, "start_within": "1s"}
    nowhere = {"notify": notify, "agent": "absent", "triggers": {"t": trigger}, "jobs": {"main": {"run": "true"}}}
    cluster.apply({"nowhere": nowhere})
    until(lambda: len(hook.messages) >= 3)
    assert hook.titles()[:3] == ["default/broken failed", "default/slow is late", "default/nowhere was missed"]
    assert "Reason: " in hook.messages[2]["message"]
    assert "hook-credential" not in first.log.read_text() + second.log.read_text()
