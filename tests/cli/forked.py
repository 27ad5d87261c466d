"""Runs the real command in a fork of this warm process."""

import os
import signal
import sys
import traceback

from ssp.cli import main


def run(command, prepare=lambda: None):
    """Standard error and the exit status."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        status = 99
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(100)
            for number in (signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)
            os.dup2(writing, 2)
            sys.stdout, sys.stderr = os.fdopen(1, "w", closefd=False), os.fdopen(2, "w", 1, closefd=False)
            sys.argv = ["ssp", *command.split()]
            prepare()
            main()
        except SystemExit as ending:
            status = ending.code or 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    os.close(writing)
    with os.fdopen(reading) as errors:
        return errors.read(), os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
