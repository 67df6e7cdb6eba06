"""Keeping Ctrl-C able to end a wait."""

import signal


def heed_ctrl_c() -> None:
    """Call it before a long wait on the main thread.

    Importing Polars installs a handler after which the system resumes a wait on a lock, so Python never sees the key.
    """
    signal.siginterrupt(signal.SIGINT, True)
