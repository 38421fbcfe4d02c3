"""Video that FFmpeg opens: what files, streams and cameras share."""

import threading
import time
from abc import abstractmethod
from collections.abc import Generator, Iterator

import av
from av.container import InputContainer
from av.stream import Disposition

from ...facs import DamagedInputError, InputError, OutageError
from .decoder import Decoder, Gap
from .packets import read_packets
from .source import Frame, Source

OPEN_OPTIONS = {"fflags": "-genpts"}
"""The timestamps that PyAV would have FFmpeg invent are out of order for H.264 in an AVI."""

_GAPS_LISTED = 3
_POLL_S = 0.003
_UNDECODABLE_S = 20
"""Longer than a camera takes from one keyframe to the next."""


class Video(Source):
    _silence_s = 10.0
    """How long a live source may send nothing."""

    @abstractmethod
    def _open(self) -> InputContainer: ...

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        """For a recording, raises `DamagedInputError` at the end if any part was left out."""
        with self._open() as container:
            stream = self._video_stream(container)
            decoder = Decoder(stream, self.is_live, self._count_bad_packet)
            if self.is_live:
                yield from decoder.decode(self._live_packets(container, stream, decoder, stop))
            else:
                length_s = (container.duration or 0) / av.time_base
                estimate = stream.frames or round(length_s * float(stream.average_rate or 0))
                self.frames_from_header = estimate if estimate > 0 else None
                yield from decoder.decode(read_packets(container, stream, self.path))
        if not (decoder.delivered or stop.is_set()):
            raise (OutageError if self.is_live else InputError)(
                f"{self.name} has no frame that can be decoded. Check it in a video player."
            )
        if decoder.gaps:
            raise DamagedInputError(
                f"{self.name} is damaged {_describe(decoder.gaps)}. The other "
                f"{decoder.delivered} frames were read. Copy the file again from its source."
            )

    def _count_bad_packet(self) -> None:
        self.bad_packets += 1

    def _video_stream(self, container: InputContainer) -> av.VideoStream:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.disposition & Disposition.attached_pic:
            raise InputError(f"{self.name} has no video track. Give one with a picture.")
        if not stream.codec_context:
            raise InputError(f"{self.name} uses an unknown video codec. Convert it to H.264.")
        self.check_size(stream.codec_context.width, stream.codec_context.height)
        return stream

    def _live_packets(
        self,
        container: InputContainer,
        stream: av.VideoStream,
        decoder: Decoder,
        stop: threading.Event,
    ) -> Iterator[av.Packet[av.VideoStream]]:
        delivered, deadline = 0, time.monotonic() + _UNDECODABLE_S
        packets = container.demux(stream)
        while not stop.is_set():
            asked_s = time.monotonic()
            try:
                packet = next(packets, None)
            except BlockingIOError:
                # A Mac's camera does not wait for its next frame.
                stop.wait(_POLL_S)
                packets = container.demux(stream)
                continue
            except av.FFmpegError:
                break
            if packet is None:
                return
            # When FFmpeg gives up waiting, it first hands over the stale frame that it still held.
            if time.monotonic() - asked_s >= self._silence_s:
                break
            if decoder.delivered > delivered:
                delivered, deadline = decoder.delivered, asked_s + _UNDECODABLE_S
            elif asked_s > deadline:
                raise OutageError(f"{self.name} sends video that cannot be decoded.")
            if packet.size:
                yield packet
        else:
            return
        # Raised out here so that it is not chained to FFmpeg's error, which quotes the whole URL.
        raise OutageError(f"{self.name} stopped sending video.")


def _describe(gaps: list[Gap]) -> str:
    places = [
        f"from frame {gap.first_frame} ({gap.after_s:.2f} s) to "
        + ("its end" if gap.until_s is None else f"{gap.until_s:.2f} s")
        for gap in gaps[:_GAPS_LISTED]
    ]
    if len(gaps) > _GAPS_LISTED:
        places.append(f"in {len(gaps) - _GAPS_LISTED} more places")
    return " and ".join(places)
