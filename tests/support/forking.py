"""Helper processes inherit open sockets, closures and `__main__`, so they must be forked."""

import multiprocessing
from contextlib import contextmanager

FORKING = multiprocessing.get_context("fork")


@contextmanager
def in_background(work, *arguments):
    process = FORKING.Process(target=work, args=arguments, daemon=True)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()
