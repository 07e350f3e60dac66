"""A loopback port in front of a Redis socket, whose connections can be cut or left hanging."""

import asyncio
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, unix_socket):
        self._target = unix_socket
        self._broken = None
        self._links = {}
        """Each client's writer, and whether its bytes still get through."""
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._server = self._call(asyncio.start_server(self._serve, "127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/0"
        return self

    def __exit__(self, *_):
        self._call(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self):
        """Connections are reset, and so are new ones until `mend`."""
        self._call(self._break("cut"))

    def hang(self):
        """Connections swallow all bytes for ever, as when a firewall forgets them. So do new ones until `mend`."""
        self._call(self._break("hang"))

    def mend(self):
        self._broken = None

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _break(self, how):
        self._broken = how
        for client in self._links:
            self._links[client] = False
            if how == "cut":
                client.transport.abort()

    async def _close(self):
        self._server.close()
        await self._break("cut")
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    async def _serve(self, requests, client):
        self._links[client] = not self._broken
        with suppress(OSError):
            if self._broken != "cut":
                answers, server = await asyncio.open_unix_connection(self._target)
                back = asyncio.create_task(self._carry_back(answers, client))
                await self._carry(requests, server, client)
                server.close()
                await back
        del self._links[client]
        client.close()

    async def _carry_back(self, answers, client):
        await self._carry(answers, client, client)
        if self._links[client]:
            client.close()

    async def _carry(self, source, sink, client):
        with suppress(OSError):
            while data := await source.read(2**16):
                if self._links[client] and not sink.is_closing():
                    sink.write(data)
