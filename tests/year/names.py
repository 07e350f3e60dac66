"""Hides renames. A story, its record and the judge know each jobnet and trigger by its first name alone.

So every check holds across a rename as if there were none. A later name is the first with a suffix, such as `x-r2`.
"""

import re
from random import Random

from tests.year.record import plain


def first_name(text):
    return re.sub(r"-r\d+\b", "", text)


class Names:
    """One tenant's. A key is a jobnet's first name, and that of a trigger or None."""

    def __init__(self, present=(), former=()):
        self.present = dict(present)
        self.former = dict(former)
        """What each `was` says, while it stays."""

    def of(self, jobnet, trigger=None):
        return self.present.get((jobnet, trigger), trigger or jobnet)

    def either(self, random, jobnet, trigger=None):
        present = self.of(jobnet, trigger)
        return random.choice([present, self.former.get((jobnet, trigger), present)])

    def renamed(self, key, name):
        return Names(self.present | {key: name}, self.former | {key: self.of(*key)})

    def forgetting(self, is_dropped):
        return Names(self.present, {key: name for key, name in self.former.items() if not is_dropped(*key)})

    def written(self, jobnets, random):
        """The jobnets as they are applied. They refer to one another by either name."""

        def referring(keys):
            if isinstance(keys, list):
                return [referring(each) for each in keys]
            if not isinstance(keys, dict):
                return keys
            naming = ("jobnet", "include", "submit")
            return {k: self.either(random, v) if k in naming else referring(v) for k, v in keys.items()}

        def was(jobnet, trigger=None):
            return {"was": self.former[jobnet, trigger]} if (jobnet, trigger) in self.former else {}

        def definition(jobnet, keys):
            triggers = {
                self.of(jobnet, name): each | was(jobnet, name) for name, each in keys.get("triggers", {}).items()
            }
            return keys | was(jobnet) | ({"triggers": triggers} if triggers else {})

        return {self.of(name): definition(name, referring(keys)) for name, keys in jobnets.items()}


class Interpreter:
    """A client that asks by either name, and answers with first names. It notes each answer that has a former one."""

    def __init__(self, client, record, cluster):
        self.direct, self.names, self._record, self._cluster = client, Names(), record, cluster

    def __getattr__(self, verb):
        method = getattr(self.direct, verb)

        def call(*arguments, **keys):
            if not self.names.present:
                return method(*arguments, **keys)
            random, jobnet = Random(f"{self._cluster.now} {verb}"), arguments[0] if arguments else keys.get("jobnet")
            if isinstance(jobnet, str):
                name = self.names.either(random, jobnet)
                arguments, keys = ((name, *arguments[1:]), keys) if arguments else ((), keys | {"jobnet": name})
                keys |= {"trigger": self.names.either(random, jobnet, keys["trigger"])} if "trigger" in keys else {}
            return plain(method(*arguments, **keys), lambda each: self._read(verb, each))

        return call

    def _read(self, verb, value):
        if isinstance(value, str):
            return first_name(value) if "-r" in value else value
        if getattr(value, "tenant", self._record.tenant) == self._record.tenant and getattr(value, "jobnet", None):
            jobnet, trigger = first_name(value.jobnet), getattr(value, "trigger", None)
            for given, key in ((value.jobnet, None), (trigger, trigger and first_name(trigger))):
                if given and given != self.names.of(jobnet, key):
                    self._record.misnamed.append((self._cluster.now, verb, given, self.names.of(jobnet, key)))
        return value
