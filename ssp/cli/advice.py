"""What a person at a terminal is told of the most accurate model."""

import logging
import sys

logger = logging.getLogger(__name__)

# About ten proteins, which the larger model does while one waits.
_SMALL_JOB_RESIDUES = 5_000
_ADVICE = (
    "Tip: -m esm2-650m gets the state of 86% of residues right, where this model gets 75% (on the test set CB513). "
    "It needs a 2.6 GB download and about 300 times the time."
)


def suggest_larger_model(residues: int) -> None:
    """For a job that ran on the default model without asking for it."""
    if residues <= _SMALL_JOB_RESIDUES and sys.stdout.isatty() and sys.stderr.isatty():
        import shutil
        import textwrap

        logger.info(textwrap.fill(_ADVICE, shutil.get_terminal_size().columns, break_on_hyphens=False))
