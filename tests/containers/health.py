"""These checks ask the containers themselves, and end the round if they fail."""

from tests.containers.commands import Failed, say
from tests.harness.waiting import until

CONNECT = "import socket, sys; s = socket.socket(); s.settimeout(3); print(s.connect_ex((sys.argv[1], 5432)))"


def check_health(stack):
    running, everything = stack.containers(), stack.podman("ps", "--all", "--format={{.Names}}").split()
    if stopped := set(everything) - {each.name for each in running}:
        raise Failed(f"These containers are not running: {', '.join(sorted(stopped))}.")
    for each in running:
        until(lambda name=each.name: stack.is_healthy(name), what=f"{each.name} is healthy", every=1)
    say(f"All {len(running)} containers pass their health checks.")


def check_networks(stack):
    """The compose file says that jobs cannot reach the database. The web server shows that the probe could."""
    address = stack.address(stack.containers("postgres")[0])
    for service, should in {"web": True, "worker": False}.items():
        if (stack.podman("exec", stack.containers(service)[0].name, "python", "-c", CONNECT, address) == "0") != should:
            raise Failed(f"A container of {service} {'cannot' if should else 'can'} reach the database.")
    say("The web server reaches the database, and a worker does not.")
