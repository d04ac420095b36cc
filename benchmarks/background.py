"""Helper processes of the benchmarks. They inherit open sockets and closures, so they must be forked."""

import multiprocessing

FORKING = multiprocessing.get_context("fork")
