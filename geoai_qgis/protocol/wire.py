"""Messages between processes: one JSON object a line, of a bounded size."""

from __future__ import annotations

import contextlib
import json
import os
import threading
from typing import IO, Any

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import tr

MEGABYTE = 1 << 20
MOST_MESSAGE_BYTES = 64 * MEGABYTE

Message = dict[str, Any]


class BadMessage(GeoAIError):
    """A message is too large, or is no JSON object. After receiving one, the stream cannot be trusted."""


class Wire:
    """Both directions of a pair of pipes. Any thread may send; one thread receives."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes], most_bytes: int = MOST_MESSAGE_BYTES) -> None:
        self._reader, self._writer, self._most_bytes = reader, writer, most_bytes
        self._sending = threading.Lock()
        self.received_bytes = 0

    @classmethod
    def take_standard_streams(cls) -> Wire:
        """Keep stdin and stdout for messages, so that nothing printed and no child process can disturb them."""
        wire = cls(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        return wire

    def send(self, message: Message) -> bool:
        """False when the other side has gone."""
        line = json.dumps(message, separators=(",", ":")).encode("ascii") + b"\n"
        if len(line) > self._most_bytes:
            raise self._too_large()
        with self._sending:
            try:
                self._writer.write(line)
                self._writer.flush()
            except (OSError, ValueError):
                return False
        return True

    def receive(self) -> Message | None:
        """The next message, or None when the other side has gone, also in the middle of one."""
        try:
            line = self._reader.readline(self._most_bytes + 1)
        except (OSError, ValueError):
            return None
        self.received_bytes += len(line)
        if len(line) > self._most_bytes:
            raise self._too_large()
        if not line.endswith(b"\n"):
            return None
        with contextlib.suppress(ValueError, RecursionError):
            message = json.loads(line)
            if isinstance(message, dict):
                return message
        raise BadMessage(tr("A message between GeoAI's processes was damaged. Try again."))

    def stop_sending(self) -> None:
        with contextlib.suppress(OSError):
            self._writer.close()

    def stop_receiving(self) -> None:
        """Call this on the receiving thread: closing a stream waits for a read that is under way."""
        self._reader.close()

    def _too_large(self) -> BadMessage:
        return BadMessage(
            tr(
                "A message between GeoAI's processes is over the limit of {size} MB. "
                "Start a new chat, or ask for a table in place of a long list.",
                size=self._most_bytes // MEGABYTE,
            )
        )
