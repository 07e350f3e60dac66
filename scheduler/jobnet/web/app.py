"""The ASGI application."""

from fastapi import FastAPI
from fastapi.responses import PlainTextResponse

from jobnet.client import Client


def create_app(client: Client) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None)
    app.state.client = client

    @app.get("/healthz", include_in_schema=False)
    async def healthz() -> PlainTextResponse:
        return PlainTextResponse("ok\n")

    return app
