"""Runs a program only for as long as its starter lives: `python tether.py PROGRAM ARGUMENT...`.

The starter holds this script's standard input. However the starter ends, even by SIGKILL, the system closes that
pipe, and the script ends the program with all its children. It imports nothing of the package.
"""

from __future__ import annotations

import os
import signal
import subprocess  # nosec B404: it starts the program that the engine names, with no shell
import sys
import threading


def main(command: list[str]) -> None:
    # nosec below: the command is the engine's own, never a model's or a user's text.
    program = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)  # nosec B603

    def end(*_: object) -> None:
        if sys.platform == "win32":
            taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run([taskkill, "/T", "/F", "/PID", str(program.pid)], capture_output=True)  # nosec B603
            return
        try:
            os.killpg(program.pid, signal.SIGKILL)
        except OSError:
            return  # nothing is left of it

    def watch() -> None:
        os.read(0, 1)
        end()

    signal.signal(signal.SIGTERM, end)
    threading.Thread(target=watch, daemon=True).start()
    status = program.wait()
    end()  # children that outlived it
    os._exit(status if status >= 0 else 1)


if __name__ == "__main__":
    main(sys.argv[1:])
