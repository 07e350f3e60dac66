"""The Python API. Every client command is a method, which works on the database or over HTTP alike."""

from jobnet.client.clients import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]
