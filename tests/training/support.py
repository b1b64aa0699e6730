"""Settings and helpers that the training tests share."""

import contextlib
import logging

import pytest

BRIEF = {"training.epochs": 3, "training.min_batches": 4}
BRIEF_TEXT = BRIEF | {"text.training.epochs": 3, "text.training.min_batches": 4}


@contextlib.contextmanager
def interrupt_at(caplog, prefix):
    """Raise and expect KeyboardInterrupt when a log message starts with `prefix`."""

    def filter_record(record):
        if record.getMessage().startswith(prefix):
            raise KeyboardInterrupt
        return True

    log = logging.getLogger("cubeparse")
    caplog.set_level(logging.DEBUG, "cubeparse")
    log.addFilter(filter_record)
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        log.removeFilter(filter_record)
