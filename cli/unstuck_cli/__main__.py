"""Starts the `unstuck` command."""

import atexit
import gc


def start() -> None:
    # Imports make a million objects that all stay. Searching them for garbage took a third of a short command's time.
    gc.set_threshold(50_000, 10, 10)
    atexit.register(gc.freeze)
    from unstuck_cli.main import main

    main()


if __name__ == "__main__":
    start()
