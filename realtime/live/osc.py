"""Sends readings as Open Sound Control bundles over UDP, which never waits for a reader."""

import socket
from collections import defaultdict
from collections.abc import Callable, Sequence

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder

from ..results import FrameResult, Status
from ..table import Cell, Table
from .address import Address


class Osc:
    """A bundle for each face, of the messages `/facsline/SOURCE/SEAT/COLUMN`.

    A patch listens to fixed addresses, and face IDs keep rising. So a face takes the lowest free
    seat, and keeps it while it is in view.
    """

    def __init__(
        self, to: Address, sources: Sequence[str], aus: Sequence[str], tell: Callable[[str], None]
    ) -> None:
        self._to, self._sources, self._tell = to, sources, tell
        self._table = Table(aus, live=False)
        self._seats: defaultdict[str, list[Cell]] = defaultdict(lambda: [None])
        self._socket = socket.socket(to.family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._failed = False

    def close(self) -> None:
        self._socket.close()

    def __call__(self, result: FrameResult) -> None:
        rows = {row["face_id"]: row for row in self._table.records(result) if result.faces}
        before = self._seats[result.source]
        seats = [face_id if face_id in rows else None for face_id in before]
        for face_id in rows:
            if face_id not in seats:
                seats += [] if None in seats else [None]
                seats[seats.index(None)] = face_id
        self._seats[result.source] = seats
        empty: dict[str, Cell] = {"frame": result.frame, "status": Status.NO_FACE.value}
        for seat, face_id in enumerate(seats):
            prefix = f"/facsline/{self._sources.index(result.source)}/{seat}"
            self._send(prefix, rows.get(face_id, empty))

    def _send(self, prefix: str, row: dict[str, Cell]) -> None:
        bundle = OscBundleBuilder(IMMEDIATELY)
        for name, cell in row.items():
            if cell is not None:
                message = OscMessageBuilder(f"{prefix}/{name}")
                message.add_arg(cell)
                bundle.add_content(message.build())
        try:
            self._socket.sendto(bundle.build().dgram, self._to.resolved)
        except OSError as error:
            if not self._failed:
                self._tell(f"OSC cannot reach {self._to.host}: {error.strerror}. Still trying.")
            self._failed = True
