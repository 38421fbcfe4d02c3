"""Reads a file's video packets, and notices the losses that FFmpeg's demuxers pass over."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer

from .truncation import is_cut_short

_MAX_FRAMING_BYTES = 1024
"""More than the headers that lie between two packets of a Matroska file."""
_AVI_CHUNK_HEADER_BYTES = 8

type Packets = Iterator[av.Packet[av.VideoStream] | None]


def usual_frame_s(stream: av.VideoStream) -> float:
    return 1 / float(stream.guessed_rate or 25)


def read_packets(container: InputContainer, stream: av.VideoStream, path: Path | None) -> Packets:
    """Yield each packet of `stream`, and None wherever some are missing."""
    packets = _demux(container, stream)
    if container.format.name == "avi":
        packets = _retime_avi(packets, stream)
    held, lost = None, False
    for packet in packets:
        if packet is None:
            lost = True
            continue
        # A hole that swallows whole packets has usually begun inside the one before them.
        if lost or held is not None:
            yield None if lost else held
        held, lost = packet, False
    if held is not None:
        yield held
    if lost or (path and is_cut_short(path, stream)):
        yield None


def _retime_avi(packets: Packets, stream: av.VideoStream) -> Packets:
    """An AVI's packets are timed by counting them, so after a loss only its index has the time."""
    times = {entry.pos + _AVI_CHUNK_HEADER_BYTES: entry.timestamp for entry in stream.index_entries}
    lost = 0
    for packet in packets:
        if packet is not None and packet.dts is not None:
            if packet.pos in times and times[packet.pos] > packet.dts + lost:
                lost = times[packet.pos] - packet.dts
                yield None
            packet.dts += lost
            packet.pts = None if packet.pts is None else packet.pts + lost
        yield packet


def _demux(container: InputContainer, stream: av.VideoStream) -> Packets:
    # On damage, the Matroska demuxer jumps to the next cluster without an error.
    watch_bytes = "matroska" in container.format.name
    frame_s = usual_frame_s(stream)
    video_end_s = 0.0
    end_byte: int | None = None
    skipped_bytes = ends_in_part = False
    try:
        for packet in container.demux():
            if not packet.size or packet.stream is None:
                continue
            ends_in_part = packet.is_corrupt
            if watch_bytes and packet.pos is not None:
                skipped_bytes |= packet.pos > (end_byte or packet.pos) + _MAX_FRAMING_BYTES
                size = packet.size + sum(extra.data_size for extra in packet.iter_sidedata())
                # Packets laced into one block share its position.
                end_byte = max(packet.pos, end_byte or 0) + size
            if packet.stream_index == stream.index:
                start_s = (packet.pts or 0) * float(stream.time_base)
                if skipped_bytes and start_s > video_end_s + frame_s / 2:
                    yield None
                skipped_bytes = False
                video_end_s = max(video_end_s, start_s + frame_s)
                yield cast("av.Packet[av.VideoStream]", packet)
    except av.FFmpegError:
        ends_in_part = True
    if ends_in_part:
        yield None
