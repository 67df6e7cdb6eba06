import subprocess
import sys

from tests.support.command import ROOT

WAITS = """
import signal, threading, time
import polars
from benchouse_pipeline.interrupts import heed_ctrl_c

def press():
    while True:
        time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

heed_ctrl_c()
try:
    threading.Thread(target=press, daemon=True).start()
    threading.Event().wait()
except KeyboardInterrupt:
    print("heard", flush=True)
"""


def test_ctrl_c_ends_an_endless_wait_after_polars_is_imported():
    assert subprocess.run([sys.executable, "-c", WAITS], cwd=ROOT, capture_output=True, timeout=60).stdout == b"heard\n"
