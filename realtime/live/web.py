"""Serves the dashboard and its two WebSockets, from a thread of its own."""

import asyncio
import json
import os
import socket
import threading
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import cv2
from aiohttp import WSMsgType, web

from ...facs import AU_NAMES, OutputError
from ...facs.charts import plotly_script
from ..results import FrameResult
from ..table import JsonLines
from .address import Address
from .channel import Channel
from .run import LiveRun
from .web_guard import Guard

_HERE = Path(__file__).parent
_MAX_WAITING = 512
"""Rows for one reader, past which its oldest are dropped."""
_MAX_READERS = 64
_VIEW_EVERY_S = 1 / 15
_PREVIEW_PX = 800
_CLOSING_S = 0.5


class Dashboard:
    def __init__(self, run: LiveRun, address: Address) -> None:
        self._run, self._layout = run, JsonLines(run.analyzer.aus)
        self._guard = Guard(address)
        try:
            self._socket = socket.create_server(address.resolved, family=address.family)
        except OSError as error:
            raise OutputError(
                f"Cannot serve the page on port {address.resolved[1]} of {address.host}: "
                f"{os.strerror(error.errno or 0)}. Give another --web-address."
            ) from error
        self.url = self._guard.url(self._socket.getsockname()[1])
        self._loop = asyncio.new_event_loop()
        self._ending = asyncio.Event()
        self._readers: dict[asyncio.Event, deque[str]] = {}
        self._sockets: set[web.WebSocketResponse] = set()
        self._notice = ""
        self._thread = threading.Thread(
            target=self._loop.run_until_complete,
            args=(self._serve(),),
            name="facsline-web",
            daemon=True,
        )
        run.listeners.append(lambda text: setattr(self, "_notice", text))
        for channel in run.channels.values():
            channel.series.keeps_pictures = True

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._loop.call_soon_threadsafe(self._ending.set)
        self._thread.join(4 * _CLOSING_S)

    def __call__(self, result: FrameResult) -> None:
        if self._readers:
            self._loop.call_soon_threadsafe(self._offer, self._layout.lines(result))

    def _offer(self, lines: list[str]) -> None:
        for ready, waiting in self._readers.items():
            waiting.extend(lines)
            ready.set()

    async def _serve(self) -> None:
        app = web.Application(middlewares=[self._guard.check])
        app.on_response_prepare.append(self._guard.add_headers)
        files = {"/": _HERE / "page.html", "/page.js": _HERE / "page.js"}
        for route, path in (files | {"/plotly.js": plotly_script()}).items():
            app.router.add_get(route, _file(path))
        app.router.add_get("/readings", self._readings)
        app.router.add_get("/view", self._view)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=_CLOSING_S)
        await runner.setup()
        await web.SockSite(runner, self._socket).start()
        await self._ending.wait()
        with suppress(TimeoutError):
            closings = asyncio.gather(*(each.close() for each in self._sockets))
            await asyncio.wait_for(closings, _CLOSING_S)
        await runner.cleanup()

    async def _readings(self, request: web.Request) -> web.WebSocketResponse:
        ready, waiting = asyncio.Event(), deque[str](maxlen=_MAX_WAITING)

        async def send(reader: web.WebSocketResponse) -> None:
            await ready.wait()
            ready.clear()
            while waiting:
                await reader.send_str(waiting.popleft())

        self._readers[ready] = waiting
        try:
            return await self._converse(request, send, lambda message: None)
        finally:
            del self._readers[ready]

    async def _view(self, request: web.Request) -> web.WebSocketResponse:
        """The page asks for each view once it has drawn the last, so none can queue up."""
        channels, wanted = list(self._run.channels.values()), asyncio.Queue[Channel](1)

        def obey(message: str) -> None:
            with suppress(ValueError, LookupError, TypeError, asyncio.QueueFull):
                asked = json.loads(message)
                channel = channels[asked["source"]]
                match asked["do"]:
                    case "show":
                        wanted.put_nowait(channel)
                    case "calibrate":
                        self._run.take_neutral(channel)
                    case "mark":
                        self._run.mark(str(asked["label"]))

        async def send(page: web.WebSocketResponse) -> None:
            channel = await wanted.get()
            await page.send_bytes(self._snapshot(channel))
            await asyncio.sleep(_VIEW_EVERY_S)

        return await self._converse(request, send, obey)

    async def _converse(
        self,
        request: web.Request,
        send: Callable[[web.WebSocketResponse], Awaitable[None]],
        receive: Callable[[str], None],
    ) -> web.WebSocketResponse:
        if len(self._sockets) >= _MAX_READERS:
            raise web.HTTPServiceUnavailable(text=f"The limit is {_MAX_READERS} connections.")
        peer = web.WebSocketResponse(compress=False, max_msg_size=2**12, timeout=_CLOSING_S)
        await peer.prepare(request)

        async def keep_sending() -> None:
            with suppress(ConnectionError):
                while True:
                    await send(peer)

        self._sockets.add(peer)
        sending = asyncio.create_task(keep_sending())
        try:
            async for message in peer:
                if message.type is WSMsgType.TEXT:
                    receive(message.data)
        finally:
            sending.cancel()
            self._sockets.discard(peer)
        return peer

    def _snapshot(self, shown: Channel) -> bytes:
        """A line of JSON, and then the JPEG of the frame that its faces were found in."""
        state: dict[str, object] = {
            "aus": {au: AU_NAMES.get(au, "") for au in self._run.analyzer.aus},
            "sources": [
                {"name": name, "state": each.feed.state, "pace": each.pace}
                for name, each in self._run.channels.items()
            ],
            "problem": shown.feed.problem,
            "notice": self._notice,
            "marks": [e["unix_time_s"] for e in self._run.events if e["kind"] == "mark"][-50:],
            "faces": [],
        }
        jpeg = b""
        if (result := shown.current) and (picture := result.picture):
            state["width"] = picture.width
            state["faces"] = [json.loads(line) for line in self._layout.lines(result)]
            jpeg = cv2.imencode(".jpg", picture.whole(_PREVIEW_PX)[..., ::-1])[1].tobytes()
        return json.dumps(state).encode() + b"\n" + jpeg


def _file(path: Path) -> Callable[[web.Request], Awaitable[web.FileResponse]]:
    async def serve(request: web.Request) -> web.FileResponse:
        return web.FileResponse(path)

    return serve
