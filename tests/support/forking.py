"""Helper processes inherit open sockets, closures and `__main__`, so they must be forked."""

import multiprocessing

FORKING = multiprocessing.get_context("fork")
